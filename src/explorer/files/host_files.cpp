// The host's files that a program may read, under the names by which it sees them.
#include "explorer/files/host_files.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <set>
#include <utility>

#include "explorer/core/basics.hpp"

namespace fastlock::explorer {
namespace {

bool is_within(const fs::path& path, const fs::path& directory) {
  return std::ranges::mismatch(directory, path).in1 == directory.end();
}

// The host's own are never shown, since they would make schedules differ.
bool is_kernels(const std::string& path) { return path == "/proc" || path == "/sys" || path == "/dev"; }

// Programs look for many files in these, and do without them.
bool is_systems(const fs::path& path) {
  static const Strings folders{"bin", "dev", "etc", "lib", "lib64", "proc", "run", "sbin", "sys", "usr", "var"};
  return contains(folders, path.relative_path().begin()->string());
}

FileFacts facts_on_host(const fs::path& path) {
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0) return {errno == EACCES ? FileKind::refused : FileKind::missing};
  FileFacts facts{FileKind::refused, status.st_mode & 0777, 0,
                  static_cast<std::uint64_t>(std::max<time_t>(0, status.st_mtime))};
  std::error_code gone;
  if (S_ISDIR(status.st_mode)) {
    facts.kind = FileKind::directory;
  } else if (S_ISLNK(status.st_mode)) {
    facts.kind = FileKind::link;
    facts.target = fs::read_symlink(path, gone);
  } else if (S_ISREG(status.st_mode) && std::cmp_less_equal(status.st_size, limits::program_file) &&
             access(path.c_str(), R_OK) == 0) {
    facts.kind = FileKind::file;
    facts.size = static_cast<std::uint64_t>(status.st_size);
  }
  return facts;
}

}  // namespace

FileBytes::FileBytes(std::string bytes) {
  const auto own = std::make_shared<const std::string>(std::move(bytes));
  bytes_ = *own;
  owner_ = own;
}

// A smaller one is copied, so that a build which rewrites it does not change a running search.
FileBytes FileBytes::of_file(const fs::path& file, std::uint64_t size) {
  constexpr std::uint64_t large = 100 * limits::mebibyte;
  if (size < large) return read_file(file, limits::program_file);
  const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC);
  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  close(descriptor);
  if (start == MAP_FAILED) throw Error(concat("cannot read ", shell_word(printable(file.string()))));
  FileBytes mapped;
  mapped.owner_ = std::shared_ptr<void>(start, [size](void* address) { munmap(address, size); });
  mapped.bytes_ = {static_cast<const char*>(start), size};
  return mapped;
}

HostFiles::HostFiles(const fs::path& sysroot, const std::vector<fs::path>& shared)
    : sysroot_(fs::weakly_canonical(fs::absolute(sysroot))) {
  behind_["/"] = {sysroot_};
  for (const fs::path& folder : shared) {
    const fs::path real = fs::canonical(folder);
    if (is_within(real, "/proc") || is_within(real, "/sys") || real == "/dev") continue;
    if (real == "/") behind_["/"].push_back(real);
    if (!is_within(real, sysroot_) || is_within(real, "/dev")) shared_[real] = real;
  }
  // The user may know a folder by a path with a link in it.
  for (const fs::path& folder : shared) {
    const fs::path named = (fs::absolute(folder) / "").lexically_normal().parent_path();
    const auto holds = [&](const auto& share) { return is_within(named, share.second); };
    std::error_code missing;
    if (sysroot_ != "/" && shared_.contains(fs::canonical(folder)) && std::ranges::none_of(shared_, holds) &&
        fs::equivalent(named, folder, missing)) {
      shared_[named] = fs::canonical(folder);
    }
  }
}

std::string HostFiles::guest_path(const fs::path& host) const {
  fs::path real = fs::absolute(host);
  real = fs::is_directory(real) ? fs::canonical(real) : fs::canonical(real.parent_path()) / real.filename();
  if (!is_within(real, sysroot_)) return real;
  return real == sysroot_ ? "/" : "/" + real.lexically_relative(sysroot_).string();
}

void HostFiles::mount(std::string folder, FileSource& source) {
  mount_point_ = std::move(folder);
  mounted_ = &source;
}

std::optional<std::string> HostFiles::path_in_mount(const std::string& path) const {
  if (!mounted_ || !is_within(path, mount_point_)) return std::nullopt;
  return path == mount_point_ ? "/" : path.substr(mount_point_.size());
}

bool HostFiles::leads_to_share(const std::string& path) const {
  return std::ranges::any_of(shared_, [&](const auto& share) { return is_within(share.first, path); });
}

FileRecord& HostFiles::record(const std::string& path) {
  const auto found = records_.find(path);
  if (found != records_.end()) return found->second;
  return records_[path] = look_on_host(path);
}

FileRecord HostFiles::look_on_host(const std::string& path) {
  if (path == "/") return {{FileKind::directory}};
  if (sysroot_.empty()) return {};
  if (const auto inner = path_in_mount(path)) return {mounted_->facts(*inner)};
  const std::string parent = fs::path(path).parent_path();
  record(parent);
  std::vector<fs::path> places;
  if (const auto share = shared_.find(path); share != shared_.end()) places.push_back(share->second);
  for (const fs::path& directory : is_kernels(path) ? std::vector<fs::path>() : behind_[parent])
    places.push_back(directory / fs::path(path).filename());

  FileRecord found;
  if (leads_to_share(path) || path == "/tmp") found.facts.kind = FileKind::directory;
  for (const fs::path& place : places) {
    const FileFacts facts = facts_on_host(place);
    if (found.facts.kind == FileKind::missing) found = {facts, place};
    if (found.facts.kind == FileKind::directory && facts.kind == FileKind::directory) behind_[path].push_back(place);
  }
  if (found.facts.kind == FileKind::missing && !is_systems(path) && facts_on_host(path).kind != FileKind::missing)
    found.facts.kind = FileKind::outside;
  return found;
}

FileFacts HostFiles::facts(const std::string& path) {
  const std::lock_guard held(mutex_);
  return record(path).facts;
}

Strings HostFiles::entries(const std::string& directory) {
  const std::lock_guard held(mutex_);
  std::optional<Strings>& known = record(directory).entries;
  if (known) return *known;
  if (const auto inner = path_in_mount(directory)) return known.emplace(mounted_->entries(*inner));
  std::set<std::string> names;
  for (const fs::path& place : behind_[directory]) {
    std::error_code unreadable;
    for (fs::directory_iterator each(place, unreadable); each != fs::directory_iterator(); each.increment(unreadable))
      names.insert(each->path().filename());
  }
  for (const auto& [path, real] : shared_) {
    if (path != directory && is_within(path, directory))
      names.insert(*fs::path(path).lexically_relative(directory).begin());
  }
  return known.emplace(names.begin(), names.end());
}

std::string_view HostFiles::contents(const std::string& file) {
  const std::lock_guard held(mutex_);
  FileRecord& known = record(file);
  if (known.contents) return *known.contents;
  if (sysroot_.empty()) throw Error(concat("the program reads ", shell_word(printable(file)), ", which was not saved"));
  if (const auto inner = path_in_mount(file)) return known.contents.emplace(std::string(mounted_->contents(*inner)));
  return known.contents.emplace(FileBytes::of_file(known.host_path, known.facts.size));
}

}  // namespace fastlock::explorer
