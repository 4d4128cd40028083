// Ties a replay to the files that its program read.
#pragma once

#include "explorer/replay/replay_file.hpp"

namespace fastlock::explorer {

SavedFiles saved_files_of(const HostFiles& files);

// Answers as the host did then, and never looks at it. `contents_of` is asked for each file that was read, and throws
// Error if it cannot give bytes with the saved hash.
std::shared_ptr<HostFiles> restore_files(
    const SavedFiles& saved, const std::function<std::string(const std::string& path, const SavedFile&)>& contents_of);

// From the host. A file may have moved with the sysroot or with the program, or lie beside the replay file.
struct FilePlaces {
  fs::path replay_file;
  fs::path program;
  fs::path sysroot;  // Empty if it has not moved.
};
std::shared_ptr<HostFiles> find_saved_files(const Replay& replay, const FilePlaces& now);

}  // namespace fastlock::explorer
