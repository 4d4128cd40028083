// Ties a replay to the files that its program read.
#include "explorer/replay/saved_files.hpp"

#include "explorer/program/symbols.hpp"

namespace fastlock::explorer {

// A path that is not saved is missing.
SavedFiles saved_files_of(const HostFiles& files) {
  SavedFiles saved;
  for (const auto& [path, record] : files.records()) {
    if (record.facts.kind == FileKind::missing) continue;
    SavedFile& file = saved[path] = {.facts = record.facts, .entries = record.entries};
    if (!record.contents) continue;
    file.host_path = record.host_path;
    if (record.host_path.empty()) {
      file.contents.emplace(*record.contents);
    } else {
      file.sha256 = sha256(*record.contents);
    }
  }
  return saved;
}

std::shared_ptr<HostFiles> restore_files(
    const SavedFiles& saved, const std::function<std::string(const std::string& path, const SavedFile&)>& contents_of) {
  std::map<std::string, FileRecord> records;
  for (const auto& [path, file] : saved) {
    FileRecord& record = records[path] = {file.facts, file.host_path, std::nullopt, file.entries};
    if (file.contents) record.contents = *file.contents;
    if (!file.sha256.empty()) record.contents = contents_of(path, file);
  }
  return std::make_shared<HostFiles>(std::move(records));
}

std::shared_ptr<HostFiles> find_saved_files(const Replay& replay, const FilePlaces& now) {
  return restore_files(replay.files, [&](const std::string&, const SavedFile& file) {
    const fs::path then = file.host_path;
    const bool moved_with_sysroot =
        !now.sysroot.empty() && !then.lexically_relative(replay.sysroot).string().starts_with("..");
    const fs::path expected = moved_with_sysroot ? now.sysroot / then.lexically_relative(replay.sysroot) : then;
    std::error_code absent;
    for (const fs::path& place :
         {expected, now.program.parent_path() / then.lexically_relative(fs::path(replay.path).parent_path()),
          now.replay_file.parent_path() / then.filename()}) {
      if (!fs::is_regular_file(place, absent) || fs::file_size(place, absent) != file.facts.size) continue;
      if (std::string bytes = read_file(place, limits::program_file); sha256(bytes) == file.sha256) return bytes;
    }
    throw Error(concat("the program read ", shell_word(printable(expected.string())), ", which ",
                       fs::exists(expected, absent) ? "has changed" : "is no longer there",
                       " since the schedule was saved"));
  });
}

}  // namespace fastlock::explorer
