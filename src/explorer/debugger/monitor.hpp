// The commands that follow gdb's `monitor`. They name what gdb cannot: Java's methods and fields.
#pragma once

#include "explorer/debugger/playback.hpp"

namespace fastlock::explorer::debugger {

// What to print, for the moment that the playback is at.
std::string run_monitor_command(Playback& playback, ThreadId thread, std::string_view command);

}  // namespace fastlock::explorer::debugger
