// fastlock: a Java-style object monitor in one header word. This is the one header for a C++ program to include.
#pragma once

#include "fiber.hpp"          // IWYU pragma: export
#include "header.hpp"         // IWYU pragma: export
#include "runtime.hpp"        // IWYU pragma: export
#include "state.hpp"          // IWYU pragma: export
#include "thread_dump.hpp"    // IWYU pragma: export
#include "thread_handle.hpp"  // IWYU pragma: export
