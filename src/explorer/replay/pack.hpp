// A pack: one file with a schedule, its program, and every file that the program read. docs/explorer.md has the format.
#pragma once

#include "explorer/replay/replay_file.hpp"

namespace fastlock::explorer {

struct Pack {
  Replay replay;
  std::string program;
  std::shared_ptr<HostFiles> files;
};

bool is_pack(std::string_view start_of_file);
// Both throw Error. Neither touches the host.
std::string format_pack(const Replay& replay, std::string_view program, HostFiles& files);
Pack parse_pack(std::string_view bytes);

// Lines that name all that goes into it.
std::string describe_pack(const Replay& replay, std::size_t program_size);

}  // namespace fastlock::explorer
