// The host's files that a program may read, under the names by which it sees them. Nothing here writes.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "base/files.hpp"
#include "base/text.hpp"

namespace fastlock::explorer {

enum class FileKind : std::uint8_t {
  missing,
  outside,  // The host has it, but not in a folder that the program may read.
  refused,  // A device, a FIFO or a socket; or it is too large, or may not be read.
  file,
  directory,
  link,
  device,  // One of the explorer's own.
};

struct FileFacts {
  FileKind kind = FileKind::missing;
  unsigned mode = 0755;
  std::uint64_t size = 0;
  std::uint64_t modified = 0;  // In seconds. Python trusts its compiled files only if this is right.
  std::string target{};        // Of a link.

  bool operator==(const FileFacts&) const = default;
};

// Every path is absolute and has no link, `.` or `..` in it, except that its last part may be a link.
class FileSource {
 public:
  virtual ~FileSource() = default;
  virtual FileFacts facts(const std::string& path) = 0;
  virtual Strings entries(const std::string& directory) = 0;
  virtual std::string_view contents(const std::string& file) = 0;
};

// Copies share the bytes.
class FileBytes {
 public:
  FileBytes(std::string bytes);  // NOLINT(google-explicit-constructor)
  // A large file is mapped, so that only the parts that are used take memory. Throws Error.
  static FileBytes of_file(const fs::path& file, std::uint64_t size);
  operator std::string_view() const { return bytes_; }  // NOLINT(google-explicit-constructor)

 private:
  FileBytes() = default;

  std::shared_ptr<const void> owner_;
  std::string_view bytes_;
};

// What was learnt of one path.
struct FileRecord {
  FileFacts facts{};
  std::string host_path{};              // Of a file that was read, unless it is a mounted one,
  std::optional<FileBytes> contents{};  // and its bytes.
  std::optional<Strings> entries{};     // Of a directory that was listed.
};

// Several jobs share one. It asks the host about a path only once, so every schedule gets the same answer.
class HostFiles final : public FileSource {
 public:
  // With these answers and no others. It never looks at the host.
  explicit HostFiles(std::map<std::string, FileRecord> records = {}) : records_(std::move(records)) {}
  // The root has the sysroot's files, and each shared folder is at the path that it has on the host.
  HostFiles(const fs::path& sysroot, const std::vector<fs::path>& shared);

  // Puts files that the host does not have in a folder of the root. `source` must outlive this.
  void mount(std::string folder, FileSource& source);

  // Where the program sees a host path that is in one of those.
  std::string guest_path(const fs::path& host) const;

  FileFacts facts(const std::string& path) override;
  Strings entries(const std::string& directory) override;
  std::string_view contents(const std::string& file) override;  // Throws Error if it can no longer be read.

  // For use while no job runs.
  const std::map<std::string, FileRecord>& records() const { return records_; }

 private:
  FileRecord& record(const std::string& path);
  FileRecord look_on_host(const std::string& path);
  std::optional<std::string> path_in_mount(const std::string& path) const;
  bool leads_to_share(const std::string& path) const;

  std::mutex mutex_;
  std::map<std::string, FileRecord> records_;
  fs::path sysroot_;
  std::string mount_point_;
  FileSource* mounted_ = nullptr;
  std::map<std::string, fs::path> shared_;
  // The host's directories behind each of the program's, first the one that wins. No link is among their parts, which
  // is why no path can lead out of them.
  std::map<std::string, std::vector<fs::path>> behind_;
};

inline std::string path_in(const std::string& directory, std::string_view name) {
  return concat(directory, directory == "/" ? "" : "/", name);
}

}  // namespace fastlock::explorer
