// Each architecture's registers, as gdb wants them described and sent.
#pragma once

#include "explorer/debugger/playback.hpp"

namespace fastlock::explorer::debugger {

std::string target_description(const Isa& isa);
// In hexadecimal, in the description's order. One whose value is unknown has an x for each digit.
std::string registers_in_hex(Playback& playback, ThreadId thread);

}  // namespace fastlock::explorer::debugger
