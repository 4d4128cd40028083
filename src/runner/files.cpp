// Whole files, scratch directories and programs on PATH.
#include "runner/files.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "runner/error.hpp"

namespace fastlock::runner {
namespace {

[[noreturn]] void fail(const std::string& action, const fs::path& file) {
  throw Error("cannot " + action + " " + file.string() + ": " + std::generic_category().message(errno));
}

bool is_program(const fs::path& file) { return access(file.c_str(), X_OK) == 0 && fs::is_regular_file(file); }

}  // namespace

std::string read_file(const fs::path& file) {
  if (access(file.c_str(), R_OK) != 0) fail("read", file);
  if (!fs::is_regular_file(file)) throw Error(file.string() + " is not a regular file");
  if (fs::file_size(file) > (512U << 20U)) throw Error(file.string() + " is larger than the limit of 512 MiB");
  std::ostringstream contents;
  contents << std::ifstream(file, std::ios::binary).rdbuf();
  return std::move(contents).str();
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

ScratchDirectory::ScratchDirectory() {
  auto pattern = fs::absolute(fs::temp_directory_path() / "fastlock-XXXXXX").string();
  if (!mkdtemp(pattern.data())) fail("create", pattern);
  path_ = pattern;
}

ScratchDirectory::~ScratchDirectory() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace fastlock::runner
