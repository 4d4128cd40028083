// Replaces this process with gdb, connected to a second one that serves a replay.
#pragma once

#include "base/text.hpp"

namespace fastlock::explorer {

// `replay_arguments` are those of `fastlock replay`, without --serve.
[[noreturn]] void open_gdb(const Strings& replay_arguments, const Strings& gdb_arguments);

}  // namespace fastlock::explorer
