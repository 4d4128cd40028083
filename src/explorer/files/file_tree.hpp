// The files as one schedule has them: those of a source, with the program's changes laid over them in memory.
#pragma once

#include <vector>

#include "explorer/core/shared.hpp"
#include "explorer/files/host_files.hpp"

namespace fastlock::explorer {

// Ends a system call with this errno.
struct CallError {
  int number;
};
inline void require(bool holds, int error) {
  if (!holds) throw CallError{error};
}

using InodeId = std::uint32_t;
constexpr InodeId no_inode = 0;
constexpr InodeId root_inode = 1;

struct Inode {
  FileFacts facts{};
  std::string origin{};  // The source's path for it. Empty if the program made it.
  InodeId parent = root_inode;
  std::string name{};
  unsigned links = 1;
  std::optional<Shared<std::string>> written{};  // A file's bytes, once they are no longer the source's.
  std::map<std::string, InodeId> children{};     // Those met so far. One that has been removed is no_inode.
};

// Failures throw CallError.
class FileTree {
 public:
  const Inode& operator[](InodeId id) const { return inodes_[id]; }
  Inode& operator[](InodeId id) { return inodes_[id]; }
  std::size_t names() const { return inodes_.size(); }
  std::size_t written_bytes() const { return written_bytes_; }

  // A name in a directory, and what has it now.
  struct Place {
    InodeId directory;
    std::string name;
    InodeId inode;
  };
  // `follow` says whether a link at the end of the path is followed.
  Place resolve(FileSource& source, InodeId start, std::string_view path, bool follow);
  InodeId child(FileSource& source, InodeId directory, const std::string& name);
  Strings entries(FileSource& source, InodeId directory) const;
  std::string path_of(InodeId id) const;

  InodeId create(const Place& place, FileFacts facts);
  InodeId create_unnamed(FileFacts facts);
  void link(const Place& place, InodeId inode);
  void remove(FileSource& source, const Place& place, bool is_directory);
  void rename(FileSource& source, const Place& from, const Place& to);

  std::string_view contents(FileSource& source, InodeId file) const;
  void resize(FileSource& source, InodeId file, std::uint64_t size);
  void write(FileSource& source, InodeId file, std::uint64_t offset, std::string_view bytes);

 private:
  Place walk(FileSource& source, InodeId start, std::string_view path, bool follow, unsigned& links);
  InodeId add(Inode inode);

  std::vector<Inode> inodes_{{}, {.facts = {FileKind::directory}, .origin = "/"}};
  std::size_t written_bytes_ = 0;
};

}  // namespace fastlock::explorer
