// Writes the shared library that has the native methods of harness/Explorer.java, so that no cross compiler is needed.
#pragma once

#include <string>

#include "explorer/isa/isa.hpp"

namespace fastlock::explorer::jcstress {

// It is an agent for -agentpath, which a VM loads sooner than a JNI library, and without a warning.
std::string native_library(const Isa& isa);

}  // namespace fastlock::explorer::jcstress
