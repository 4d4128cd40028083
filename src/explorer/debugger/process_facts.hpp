// What gdb would learn of a real process from Linux and from libthread_db.
#pragma once

#include "explorer/debugger/playback.hpp"

namespace fastlock::explorer::debugger {

std::string program_path(const Playback& playback);  // As the program sees it.
// The program, or a file that it read. No other file of the host can be had.
std::optional<std::string_view> file_contents(const Playback& playback, const std::string& path);
std::string auxiliary_vector(Playback& playback);

// The thread's block of thread-local variables for the module with this link_map, or with 0 for the program.
std::optional<Address> thread_locals(Playback& playback, ThreadId thread, Address link_map);

}  // namespace fastlock::explorer::debugger
