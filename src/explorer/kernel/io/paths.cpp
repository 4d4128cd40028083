// The system calls that open, make, change and remove files by name. All changes stay in memory.
#include <fcntl.h>
#include <linux/fs.h>

#include <cerrno>

#include "explorer/kernel/io/descriptors.hpp"
#include "explorer/kernel/io/system_files.hpp"
#include "explorer/kernel/mappings.hpp"

namespace fastlock::explorer {
namespace {

constexpr std::uint64_t unnamed_file = 020000000;  // O_TMPFILE, without its O_DIRECTORY.
constexpr std::uint32_t tree_lock = 510;

// For a change to the names.
FileTree& locked_tree(Kernel& kernel) {
  if (kernel.state.tree->names() >= limits::file_names) reach_limit(concat(limits::file_names, " files"));
  kernel.pass_through_lock(tree_lock);
  return kernel.state.tree.edit();
}

FileFacts new_facts(Kernel& kernel, FileKind kind, std::uint64_t mode) {
  return {kind, static_cast<unsigned>(mode) & 0777 & ~kernel.process().umask, 0,
          (kernel.now() + wall_clock_offset) / one_second};
}

OpenFile opened(Kernel& kernel, InodeId id, std::uint64_t flags) {
  const Inode& inode = (*kernel.state.tree)[id];
  const int kept = static_cast<int>(flags) & (O_ACCMODE | O_APPEND);
  const bool writes = (flags & O_ACCMODE) != O_RDONLY;
  require(inode.facts.kind != FileKind::link, ELOOP);
  require(inode.facts.kind == FileKind::directory || !(flags & kernel.isa.abi.open_directory), ENOTDIR);
  require(inode.facts.kind != FileKind::directory || !(writes || (flags & O_CREAT)), EISDIR);
  if (inode.facts.kind == FileKind::directory) return {OpenFile::Directory{id}, kept};
  if (const auto device = device_at(inode.origin)) return {*device, kept};
  std::optional<std::string> text = SystemFiles(kernel).made_up_text(inode.origin);
  if (!text && writes && (flags & O_TRUNC)) resize_file(kernel, id, 0);
  return {OpenFile::Regular{id, 0, std::move(text)}, kept};
}

// A link in /proc/self/fd leads to the open file itself, which may have no name.
std::optional<std::uint64_t> descriptor_named(Kernel& kernel, const FileTree::Place& place) {
  const bool is_open = place.inode != no_inode &&
                       (*kernel.state.tree)[place.directory].origin == concat("/proc/", kernel.process_id(), "/fd");
  return is_open ? parse_integer(place.name) : std::nullopt;
}

CallResult open_again(Kernel& kernel, std::uint64_t descriptor, std::uint64_t flags) {
  const OpenFile& file = open_file(kernel, descriptor);
  const auto* regular = file.as<OpenFile::Regular>();
  const auto* directory = file.as<OpenFile::Directory>();
  if (regular || directory)
    return {add_descriptor(kernel, opened(kernel, regular ? regular->inode : directory->inode, flags), flags)};
  const auto* stream = file.as<OpenFile::Stream>();
  require(file.as<OpenFile::Device>() || (stream && stream->socket_type == 0), ENXIO);
  if (stream && ((flags ^ static_cast<unsigned>(file.flags)) & (O_ACCMODE | O_NONBLOCK)))
    unsupported("opening a pipe again in another mode");
  return {duplicate(kernel, file_of(kernel, descriptor), flags)};
}

CallResult open_path(Kernel& kernel, std::uint64_t at, Address path, std::uint64_t flags, std::uint64_t mode) {
  if (contains(kernel.read_text(path), "fd/")) {
    if (const auto descriptor = descriptor_named(kernel, place_of(kernel, at, path, false)))
      return open_again(kernel, *descriptor, flags);
  }
  const bool must_be_new = (flags & O_CREAT) && (flags & O_EXCL);
  const FileTree::Place place = place_of(kernel, at, path, !must_be_new && !(flags & kernel.isa.abi.open_no_follow));
  require(place.inode != no_inode || (flags & O_CREAT), ENOENT);
  const bool creates = place.inode == no_inode || must_be_new;
  if (!creates && !(flags & unnamed_file)) return {add_descriptor(kernel, opened(kernel, place.inode, flags), flags)};
  const FileFacts facts = new_facts(kernel, FileKind::file, mode);
  const InodeId inode = creates ? locked_tree(kernel).create(place, facts) : locked_tree(kernel).create_unnamed(facts);
  return {add_descriptor(kernel, opened(kernel, inode, flags & (O_ACCMODE | O_APPEND)), flags)};
}

CallResult make_directory(Kernel& kernel, std::uint64_t at, Address path, std::uint64_t mode) {
  const FileTree::Place place = place_of(kernel, at, path, false);
  locked_tree(kernel).create(place, new_facts(kernel, FileKind::directory, mode));
  return {};
}

CallResult make_symbolic_link(Kernel& kernel, Address target, std::uint64_t at, Address path) {
  FileFacts facts = new_facts(kernel, FileKind::link, 0777);
  facts.target = kernel.read_text(target);
  require(!facts.target.empty(), ENOENT);
  const FileTree::Place place = place_of(kernel, at, path, false);
  locked_tree(kernel).create(place, facts);
  return {};
}

CallResult make_hard_link(Kernel& kernel, const Arguments& arguments) {
  const InodeId inode = inode_at(kernel, arguments[0], arguments[1], (arguments[4] & AT_SYMLINK_FOLLOW) != 0);
  require((*kernel.state.tree)[inode].facts.kind != FileKind::directory, EPERM);
  const FileTree::Place place = place_of(kernel, arguments[2], arguments[3], false);
  locked_tree(kernel).link(place, inode);
  return {};
}

CallResult remove_path(Kernel& kernel, std::uint64_t at, Address path, bool is_directory) {
  SystemFiles source(kernel);
  const FileTree::Place place = place_of(kernel, at, path, false);
  locked_tree(kernel).remove(source, place, is_directory);
  return {};
}

CallResult rename_path(Kernel& kernel, const Arguments& arguments) {
  require((arguments[4] & low_bytes(4) & ~std::uint64_t{RENAME_NOREPLACE}) == 0, EINVAL);
  const FileTree::Place from = place_of(kernel, arguments[0], arguments[1], false);
  const FileTree::Place to = place_of(kernel, arguments[2], arguments[3], false);
  require(to.inode == no_inode || !(arguments[4] & RENAME_NOREPLACE), EEXIST);
  SystemFiles source(kernel);
  locked_tree(kernel).rename(source, from, to);
  return {};
}

CallResult enter_directory(Kernel& kernel, InodeId inode) {
  require((*kernel.state.tree)[inode].facts.kind == FileKind::directory, ENOTDIR);
  kernel.process().directory = inode;
  return {};
}

CallResult change_mode(Kernel& kernel, InodeId inode, std::uint64_t mode) {
  kernel.state.tree.edit()[inode].facts.mode = static_cast<unsigned>(mode) & 0777;
  return {};
}

InodeId writable_inode(Kernel& kernel, std::uint64_t descriptor) {
  require((open_file(kernel, descriptor).flags & O_ACCMODE) != O_RDONLY, EINVAL);
  return edit_as<OpenFile::Regular>(kernel, descriptor, EINVAL).inode;
}

CallResult change_size(Kernel& kernel, InodeId inode, std::uint64_t size) {
  require(size <= INT64_MAX, EINVAL);
  require((*kernel.state.tree)[inode].facts.kind == FileKind::file, EISDIR);
  resize_file(kernel, inode, size);
  return {};
}

CallResult allocate(Kernel& kernel, const Arguments& arguments) {
  const InodeId inode = writable_inode(kernel, arguments[0]);
  require(static_cast<int>(arguments[1]) == 0, EOPNOTSUPP);
  return change_size(kernel, inode, std::max((*kernel.state.tree)[inode].facts.size, arguments[2] + arguments[3]));
}

CallResult change_times(Kernel& kernel, const Arguments& arguments) {
  constexpr std::uint64_t now = (1 << 30) - 1;
  const InodeId inode = arguments[1] == 0
                            ? edit_as<OpenFile::Regular>(kernel, arguments[0], EPERM).inode
                            : inode_at(kernel, arguments[0], arguments[1], !(arguments[3] & AT_SYMLINK_NOFOLLOW));
  const auto [seconds, nanoseconds] =
      arguments[2] == 0 ? Words{0, now} : kernel.get<Words>(arguments[2] + sizeof(Words));
  std::uint64_t& modified = kernel.state.tree.edit()[inode].facts.modified;
  if (nanoseconds < one_second) modified = seconds;
  if (nanoseconds == now) modified = new_facts(kernel, FileKind::file, 0).modified;
  return {};
}

}  // namespace

FileTree::Place place_of(Kernel& kernel, std::uint64_t at, Address path, bool follow) {
  const std::string name = kernel.read_text(path);
  require(name.size() < page::size, ENAMETOOLONG);
  const bool from_descriptor = static_cast<int>(at) != AT_FDCWD && !name.starts_with('/');
  const InodeId start =
      from_descriptor ? edit_as<OpenFile::Directory>(kernel, at, ENOTDIR).inode : kernel.process().directory;
  SystemFiles source(kernel);
  FileTree::Place place = kernel.state.tree.edit().resolve(source, start, name, follow);
  // A thread that finds a name made, moved or removed also sees what the thread that did so had stored before.
  const FileTree& tree = *kernel.state.tree;
  if (tree[place.directory].children.contains(place.name) &&
      tree[place.inode].origin != path_in(tree[place.directory].origin, place.name))
    kernel.pass_through_lock(tree_lock);
  return place;
}

InodeId inode_at(Kernel& kernel, std::uint64_t at, Address path, bool follow) {
  const InodeId inode = place_of(kernel, at, path, follow).inode;
  require(inode != no_inode, ENOENT);
  return inode;
}

void make_room_for_file(Kernel& kernel, InodeId inode, std::uint64_t size) {
  const Inode& file = (*kernel.state.tree)[inode];
  const std::uint64_t others = kernel.state.tree->written_bytes() - (file.written ? file.facts.size : 0);
  if (size > kernel.launch.memory_limit - std::min<std::uint64_t>(others, kernel.launch.memory_limit))
    reach_limit(concat(kernel.launch.memory_limit / limits::mebibyte, " MiB of written files"));
}

void resize_file(Kernel& kernel, InodeId inode, std::uint64_t size) {
  make_room_for_file(kernel, inode, size);
  update_file_from_mappings(kernel, inode);
  SystemFiles source(kernel);
  kernel.state.tree.edit().resize(source, inode, size);
  kernel.state.tree.edit()[inode].facts.modified = new_facts(kernel, FileKind::file, 0).modified;
  update_mappings_from_file(kernel, inode);
}

CallTable path_calls() {
  using enum CallHandler::Ordering;
  using Args = const Arguments&;
  constexpr std::uint64_t here = working_directory;
  return {
      {"open", point, [](Kernel& k, Args a) { return open_path(k, here, a[0], a[1], a[2]); }},
      {"openat", point, [](Kernel& k, Args a) { return open_path(k, a[0], a[1], a[2], a[3]); }},
      {"creat", point, [](Kernel& k, Args a) { return open_path(k, here, a[0], O_CREAT | O_WRONLY | O_TRUNC, a[1]); }},
      {"memfd_create", loads,
       [](Kernel& k, Args a) {
         const InodeId inode = locked_tree(k).create_unnamed(new_facts(k, FileKind::file, 0777));
         return CallResult{add_descriptor(k, {OpenFile::Regular{inode}, O_RDWR}, (a[1] & MFD_CLOEXEC) ? O_CLOEXEC : 0)};
       }},
      {"mkdir", point, [](Kernel& k, Args a) { return make_directory(k, here, a[0], a[1]); }},
      {"mkdirat", point, [](Kernel& k, Args a) { return make_directory(k, a[0], a[1], a[2]); }},
      {"symlink", point, [](Kernel& k, Args a) { return make_symbolic_link(k, a[0], here, a[1]); }},
      {"symlinkat", point, [](Kernel& k, Args a) { return make_symbolic_link(k, a[0], a[1], a[2]); }},
      {"link", point, [](Kernel& k, Args a) { return make_hard_link(k, {here, a[0], here, a[1]}); }},
      {"linkat", point, make_hard_link},
      {"unlink", point, [](Kernel& k, Args a) { return remove_path(k, here, a[0], false); }},
      {"rmdir", point, [](Kernel& k, Args a) { return remove_path(k, here, a[0], true); }},
      {"unlinkat", point, [](Kernel& k, Args a) { return remove_path(k, a[0], a[1], (a[2] & AT_REMOVEDIR) != 0); }},
      {"rename", point, [](Kernel& k, Args a) { return rename_path(k, {here, a[0], here, a[1]}); }},
      {"renameat", point, [](Kernel& k, Args a) { return rename_path(k, {a[0], a[1], a[2], a[3]}); }},
      {"renameat2", point, rename_path},
      {"chdir", loads, [](Kernel& k, Args a) { return enter_directory(k, inode_at(k, here, a[0], true)); }},
      {"fchdir", loads,
       [](Kernel& k, Args a) { return enter_directory(k, edit_as<OpenFile::Directory>(k, a[0], ENOTDIR).inode); }},
      {"chmod", loads, [](Kernel& k, Args a) { return change_mode(k, inode_at(k, here, a[0], true), a[1]); }},
      {"fchmodat", loads, [](Kernel& k, Args a) { return change_mode(k, inode_at(k, a[0], a[1], true), a[2]); }},
      {"fchmod", loads,
       [](Kernel& k, Args a) { return change_mode(k, edit_as<OpenFile::Regular>(k, a[0], EPERM).inode, a[1]); }},
      {"truncate", point, [](Kernel& k, Args a) { return change_size(k, inode_at(k, here, a[0], true), a[1]); }},
      {"ftruncate", point, [](Kernel& k, Args a) { return change_size(k, writable_inode(k, a[0]), a[1]); }},
      {"fallocate", point, allocate},
      {"utimensat", loads, change_times},
      {"umask", loads,
       [](Kernel& k, Args a) {
         return returning(std::exchange(k.process().umask, static_cast<unsigned>(a[0]) & 0777));
       }},
      {"getxattr lgetxattr fgetxattr setxattr lsetxattr fsetxattr listxattr llistxattr flistxattr", loads,
       [](Kernel&, Args) { return CallResult{-EOPNOTSUPP}; }},
  };
}

}  // namespace fastlock::explorer
