// The files as one schedule has them.
#include "explorer/files/file_tree.hpp"

#include <cerrno>
#include <set>

namespace fastlock::explorer {
namespace {

constexpr unsigned most_links = 40;
constexpr std::size_t longest_name = 255;

bool is_dots(const std::string& name) { return name == "." || name == ".."; }

}  // namespace

InodeId FileTree::add(Inode inode) {
  inodes_.push_back(std::move(inode));
  return static_cast<InodeId>(inodes_.size() - 1);
}

InodeId FileTree::child(FileSource& source, InodeId directory, const std::string& name) {
  require(inodes_[directory].facts.kind == FileKind::directory, ENOTDIR);
  require(name.size() <= longest_name, ENAMETOOLONG);
  if (is_dots(name)) return name == "." ? directory : inodes_[directory].parent;
  const std::string& origin = inodes_[directory].origin;
  const auto known = inodes_[directory].children.find(name);
  const bool was_met = known != inodes_[directory].children.end();
  if (was_met && !origin.starts_with("/proc/"))
    return known->second;  // Those come and go with threads and descriptors.
  if (origin.empty()) return no_inode;

  std::string path = path_in(origin, name);
  FileFacts facts = source.facts(path);
  require(facts.kind != FileKind::refused, EACCES);
  if (facts.kind == FileKind::missing || facts.kind == FileKind::outside) return no_inode;
  if (was_met && known->second != no_inode) {
    inodes_[known->second].facts = std::move(facts);
    return known->second;
  }
  const InodeId id = add({std::move(facts), std::move(path), directory, name});
  return inodes_[directory].children[name] = id;
}

FileTree::Place FileTree::resolve(FileSource& source, InodeId start, std::string_view path, bool follow) {
  unsigned links = 0;
  return walk(source, start, path, follow, links);
}

FileTree::Place FileTree::walk(FileSource& source, InodeId start, std::string_view path, bool follow, unsigned& links) {
  require(!path.empty(), ENOENT);
  if (path.starts_with('/')) start = root_inode;
  Place place{start, ".", start};
  std::vector<std::string_view> parts = split(path, '/');
  std::erase(parts, "");
  for (std::size_t i = 0; i < parts.size(); ++i) {
    require(place.inode != no_inode, ENOENT);
    place = {place.inode, std::string(parts[i]), child(source, place.inode, std::string(parts[i]))};
    if (inodes_[place.inode].facts.kind != FileKind::link || (i + 1 == parts.size() && !follow && !path.ends_with('/')))
      continue;
    require(++links <= most_links, ELOOP);
    place = walk(source, place.directory, std::string(inodes_[place.inode].facts.target), true, links);
  }
  require(!path.ends_with('/') || place.inode == no_inode || inodes_[place.inode].facts.kind == FileKind::directory,
          ENOTDIR);
  return place;
}

Strings FileTree::entries(FileSource& source, InodeId directory) const {
  const Inode& inode = inodes_[directory];
  const Strings original = inode.origin.empty() ? Strings() : source.entries(inode.origin);
  std::set<std::string> names(original.begin(), original.end());
  for (const auto& [name, id] : inode.children) {
    if (id == no_inode) names.erase(name);
    if (id != no_inode && !inode.origin.starts_with("/proc/")) names.insert(name);
  }
  return {names.begin(), names.end()};
}

std::string FileTree::path_of(InodeId id) const {
  return id == root_inode ? "/" : path_in(path_of(inodes_[id].parent), inodes_[id].name);
}

InodeId FileTree::create_unnamed(FileFacts facts) {
  Inode inode{.facts = std::move(facts), .name = "(unnamed)", .links = 0};
  if (inode.facts.kind == FileKind::file) inode.written.emplace();
  return add(std::move(inode));
}

InodeId FileTree::create(const Place& place, FileFacts facts) {
  require(place.inode == no_inode, EEXIST);
  const InodeId id = create_unnamed(std::move(facts));
  link(place, id);
  return id;
}

void FileTree::link(const Place& place, InodeId inode) {
  require(place.inode == no_inode, EEXIST);
  require(inodes_[place.directory].links != 0, ENOENT);
  inodes_[place.directory].children[place.name] = inode;
  inodes_[inode].parent = place.directory;
  inodes_[inode].name = place.name;
  ++inodes_[inode].links;
}

void FileTree::remove(FileSource& source, const Place& place, bool is_directory) {
  require(place.inode != no_inode, ENOENT);
  require((inodes_[place.inode].facts.kind == FileKind::directory) == is_directory, is_directory ? ENOTDIR : EISDIR);
  require(!is_dots(place.name), EINVAL);
  require(!is_directory || entries(source, place.inode).empty(), ENOTEMPTY);
  inodes_[place.directory].children[place.name] = no_inode;
  --inodes_[place.inode].links;
}

void FileTree::rename(FileSource& source, const Place& from, const Place& to) {
  require(from.inode != no_inode && inodes_[to.directory].links != 0, ENOENT);
  require(!is_dots(from.name) && !is_dots(to.name), EBUSY);
  if (from.inode == to.inode) return;
  for (InodeId above = to.directory; above != root_inode; above = inodes_[above].parent)
    require(above != from.inode, EINVAL);
  if (to.inode != no_inode) remove(source, to, inodes_[from.inode].facts.kind == FileKind::directory);
  link({to.directory, to.name, no_inode}, from.inode);
  inodes_[from.directory].children[from.name] = no_inode;
  --inodes_[from.inode].links;
}

std::string_view FileTree::contents(FileSource& source, InodeId file) const {
  const Inode& inode = inodes_[file];
  return inode.written ? std::string_view(**inode.written) : source.contents(inode.origin);
}

void FileTree::resize(FileSource& source, InodeId file, std::uint64_t size) {
  Inode& inode = inodes_[file];
  if (inode.written) {
    written_bytes_ -= (*inode.written)->size();
  } else {
    inode.written.emplace().edit() = size == 0 ? "" : source.contents(inode.origin).substr(0, size);
  }
  inode.written->edit().resize(size);
  inode.facts.size = size;
  written_bytes_ += size;
}

void FileTree::write(FileSource& source, InodeId file, std::uint64_t offset, std::string_view bytes) {
  resize(source, file, std::max<std::uint64_t>(contents(source, file).size(), offset + bytes.size()));
  if (auto& written = inodes_[file].written) written->edit().replace(offset, bytes.size(), bytes);
}

}  // namespace fastlock::explorer
