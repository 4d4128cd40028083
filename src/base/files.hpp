// Whole files, scratch directories and programs on PATH.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace fastlock::inline base {

namespace fs = std::filesystem;

// Throws Error, naming the path, unless it is a readable regular file of at most `limit` bytes.
std::string read_file(const fs::path& file, std::size_t limit = 512U << 20U);
// Creates the file's directory if need be. A reader sees the old contents or the new, even if the writer is killed.
void write_file(const fs::path& file, std::string_view contents);

fs::path this_program();
// Looks the name up as a shell does.
std::optional<fs::path> find_program(const std::string& name);
// gdb-multiarch, or else gdb.
std::optional<fs::path> find_debugger();

// A new directory under TMPDIR, removed with its contents at the end of the scope.
class ScratchDirectory {
 public:
  ScratchDirectory();
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;
  ~ScratchDirectory();

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

}  // namespace fastlock::inline base
