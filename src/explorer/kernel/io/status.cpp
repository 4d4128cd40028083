// The system calls that describe files and list directories.
#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>

#include "explorer/kernel/io/descriptors.hpp"
#include "explorer/kernel/io/system_files.hpp"

namespace fastlock::explorer {
namespace {

struct FileStatus {
  std::uint64_t number = 0;
  std::uint64_t mode = 0;
  std::uint64_t links = 1;
  std::uint64_t size = 0;
  std::uint64_t modified = 0;
};

unsigned type_bits(FileKind kind) {
  if (kind == FileKind::directory) return S_IFDIR;
  if (kind == FileKind::link) return S_IFLNK;
  return kind == FileKind::device ? S_IFCHR : S_IFREG;
}

FileStatus status_of_inode(Kernel& kernel, InodeId id) {
  const Inode& inode = (*kernel.state.tree)[id];
  const FileFacts& facts = inode.facts;
  return {id, type_bits(facts.kind) | facts.mode, inode.links,
          facts.kind == FileKind::link ? facts.target.size() : facts.size, facts.modified};
}

// Standard output counts as a pipe.
FileStatus status_of_descriptor(Kernel& kernel, std::uint64_t descriptor) {
  if (static_cast<int>(descriptor) == AT_FDCWD) return status_of_inode(kernel, kernel.process().directory);
  const OpenFile& file = open_file(kernel, descriptor);
  if (const auto* regular = file.as<OpenFile::Regular>()) return status_of_inode(kernel, regular->inode);
  if (const auto* directory = file.as<OpenFile::Directory>()) return status_of_inode(kernel, directory->inode);
  unsigned type = 0;
  if (const auto* device = file.as<OpenFile::Device>()) type = *device == OpenFile::Device::output ? S_IFIFO : S_IFCHR;
  if (const auto* stream = file.as<OpenFile::Stream>()) type = stream->socket_type == 0 ? S_IFIFO : S_IFSOCK;
  return {limits::file_names + file_of(kernel, descriptor), type | 0600};
}

// The two layouts of struct stat differ in their third to fifth words, and in their length.
CallResult put_status(Kernel& kernel, Address address, const FileStatus& status) {
  constexpr std::uint64_t device = 1;
  constexpr std::uint64_t user = user_id;
  const std::uint64_t time = status.modified;
  std::array<std::uint64_t, 18> words{device,
                                      status.number,
                                      status.mode | status.links << 32,
                                      user | user << 32,
                                      0,
                                      0,
                                      status.size,
                                      page::size,
                                      (status.size + 511) / 512,
                                      time,
                                      0,
                                      time,
                                      0,
                                      time};
  if (!kernel.isa.abi.has_generic_stat)
    std::ranges::copy(std::array{status.links, status.mode | user << 32, user}, &words[2]);
  kernel.copy_out(address, words.data(), kernel.isa.abi.has_generic_stat ? 128 : sizeof words);
  return {.idle = true};
}

CallResult describe_path(Kernel& kernel, std::uint64_t at, Address path, Address status, std::uint64_t flags) {
  if ((flags & AT_EMPTY_PATH) && (path == 0 || kernel.get<char>(path) == '\0'))
    return put_status(kernel, status, status_of_descriptor(kernel, at));
  return put_status(kernel, status,
                    status_of_inode(kernel, inode_at(kernel, at, path, !(flags & AT_SYMLINK_NOFOLLOW))));
}

// Every file may be read and written.
CallResult check_access(Kernel& kernel, std::uint64_t at, Address path, std::uint64_t mode) {
  const InodeId inode = inode_at(kernel, at, path, true);
  require(!(mode & X_OK) || ((*kernel.state.tree)[inode].facts.mode & 0111), EACCES);
  return {.idle = true};
}

CallResult read_link(Kernel& kernel, std::uint64_t at, Address path, Address buffer, std::uint64_t size) {
  const InodeId inode = inode_at(kernel, at, path, false);
  const FileFacts& facts = (*kernel.state.tree)[inode].facts;
  require(facts.kind == FileKind::link && static_cast<int>(size) > 0, EINVAL);
  const std::string target = facts.target.substr(0, static_cast<std::uint32_t>(size));
  kernel.copy_out(buffer, target.data(), target.size());
  return returning(target.size());
}

CallResult name_working_directory(Kernel& kernel, const Arguments& arguments) {
  const std::string path = kernel.state.tree->path_of(kernel.process().directory);
  require(arguments[1] > path.size(), ERANGE);
  kernel.copy_out(arguments[0], path.c_str(), path.size() + 1);
  return returning(path.size() + 1);
}

// A caller must cope with entries of unknown type. Looking each one up would tie a replay to files that it never used.
CallResult list_directory(Kernel& kernel, const Arguments& arguments) {
  auto& directory = edit_as<OpenFile::Directory>(kernel, arguments[0], ENOTDIR);
  SystemFiles source(kernel);
  if (directory.offset == 0) {
    directory.names = kernel.state.tree->entries(source, directory.inode);
    directory.names.insert(directory.names.begin(), {".", ".."});
  }
  std::string records;
  for (; directory.offset < directory.names.size(); ++directory.offset) {
    const std::string& name = directory.names[directory.offset];
    const std::size_t size = (offsetof(dirent64, d_name) + name.size() + 8) / 8 * 8;
    if (records.size() + size > static_cast<std::uint32_t>(arguments[2])) break;
    const auto& known = (*kernel.state.tree)[directory.inode].children;
    dirent64 entry{};
    entry.d_ino =
        known.contains(name) && known.at(name) != no_inode ? known.at(name) : 2 * limits::file_names + directory.offset;
    entry.d_off = static_cast<std::int64_t>(directory.offset + 1);
    entry.d_reclen = static_cast<unsigned short>(size);
    entry.d_type = DT_UNKNOWN;
    name.copy(entry.d_name, sizeof entry.d_name - 1);
    records.append(reinterpret_cast<const char*>(&entry), size);
  }
  require(!records.empty() || directory.offset >= directory.names.size(), EINVAL);
  kernel.copy_out(arguments[1], records.data(), records.size());
  return returning(records.size());
}

CallResult describe_file_system(Kernel& kernel, Address address) {
  constexpr std::uint64_t tmpfs = 0x01021994;
  constexpr std::uint64_t blocks = memory_size / page::size;
  kernel.put(address, std::array<std::uint64_t, 15>{tmpfs, page::size, blocks, blocks, blocks, limits::file_names,
                                                    limits::file_names, 0, NAME_MAX, page::size});
  return {};
}

}  // namespace

CallTable status_calls() {
  using enum CallHandler::Ordering;
  using Args = const Arguments&;
  constexpr std::uint64_t here = working_directory;
  return {
      {"stat", loads, [](Kernel& k, Args a) { return describe_path(k, here, a[0], a[1], 0); }},
      {"lstat", loads, [](Kernel& k, Args a) { return describe_path(k, here, a[0], a[1], AT_SYMLINK_NOFOLLOW); }},
      {"newfstatat", loads, [](Kernel& k, Args a) { return describe_path(k, a[0], a[1], a[2], a[3]); }},
      {"fstat", loads, [](Kernel& k, Args a) { return put_status(k, a[1], status_of_descriptor(k, a[0])); }},
      {"access", loads, [](Kernel& k, Args a) { return check_access(k, here, a[0], a[1]); }},
      {"faccessat", loads, [](Kernel& k, Args a) { return check_access(k, a[0], a[1], a[2]); }},
      {"readlink", loads, [](Kernel& k, Args a) { return read_link(k, here, a[0], a[1], a[2]); }},
      {"readlinkat", loads, [](Kernel& k, Args a) { return read_link(k, a[0], a[1], a[2], a[3]); }},
      {"getcwd", loads, name_working_directory},
      {"getdents64", loads, list_directory},
      {"statfs", loads,
       [](Kernel& k, Args a) {
         inode_at(k, here, a[0], true);
         return describe_file_system(k, a[1]);
       }},
      {"fstatfs", loads,
       [](Kernel& k, Args a) {
         file_of(k, a[0]);
         return describe_file_system(k, a[1]);
       }},
  };
}

}  // namespace fastlock::explorer
