// Whole files, scratch directories and programs on PATH.
#include "base/files.hpp"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "base/error.hpp"
#include "base/text.hpp"

namespace fastlock::inline base {
namespace {

[[noreturn]] void fail(std::string_view action, const fs::path& file,
                       const std::string& why = std::generic_category().message(errno)) {
  throw Error(concat("cannot ", action, " ", shell_word(file.string()), ": ", why));
}

bool is_program(const fs::path& file) { return access(file.c_str(), X_OK) == 0 && fs::is_regular_file(file); }

}  // namespace

std::string read_file(const fs::path& file, std::size_t limit) {
  std::error_code error;
  const auto size = fs::file_size(file, error);
  if (error == std::errc::not_supported) fail("read", file, "it is not a regular file");
  if (error) fail("read", file, error.message());
  const auto check_size = [&](std::uintmax_t bytes) {
    if (bytes > limit) fail("read", file, concat("it is larger than the limit of ", limit >> 20U, " MiB"));
  };
  check_size(size);

  // The size is only a hint: a file in /proc has none, and a log may be growing.
  std::string contents;
  contents.reserve(size);
  std::ifstream stream(file, std::ios::binary);
  for (std::array<char, 65536> block; stream;) {
    stream.read(block.data(), block.size());
    contents.append(block.data(), static_cast<std::size_t>(stream.gcount()));
    check_size(contents.size());
  }
  if (!stream.eof()) fail("read", file);
  return contents;
}

void write_file(const fs::path& file, std::string_view contents) {
  fs::create_directories(fs::absolute(file).parent_path());
  const fs::path draft = file.string() + ".part";
  std::ofstream stream(draft, std::ios::binary);
  stream << contents;
  stream.close();
  if (!stream) fail("write", file);
  fs::rename(draft, file);
}

fs::path this_program() { return fs::read_symlink("/proc/self/exe"); }

std::optional<fs::path> find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) return is_program(name) ? std::optional(fs::absolute(name)) : std::nullopt;
  const char* path = std::getenv("PATH");
  std::istringstream directories(path ? path : "/usr/bin:/bin");
  for (std::string directory; std::getline(directories, directory, ':');) {
    if (const auto file = fs::path(directory) / name; is_program(file)) return fs::absolute(file);
  }
  return std::nullopt;
}

std::optional<fs::path> find_debugger() {
  const auto multiarch = find_program("gdb-multiarch");
  return multiarch ? multiarch : find_program("gdb");
}

ScratchDirectory::ScratchDirectory() {
  auto pattern = fs::absolute(fs::temp_directory_path() / "fastlock-XXXXXX").string();
  if (!mkdtemp(pattern.data())) fail("create", pattern);
  path_ = pattern;
}

ScratchDirectory::~ScratchDirectory() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace fastlock::inline base
