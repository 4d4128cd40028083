// The folders and jars of a class path, as one tree of files.
#include "explorer/jcstress/class_path.hpp"

#include <minizip/unzip.h>

#include "explorer/core/basics.hpp"

namespace fastlock::explorer::jcstress {
namespace {

// The next part of each name that starts with the prefix.
template <typename Value>
void add_names_under(const std::map<std::string, Value>& files, const std::string& prefix,
                     std::set<std::string>& names) {
  for (auto each = files.lower_bound(prefix); each != files.end() && each->first.starts_with(prefix); ++each)
    names.insert(each->first.substr(prefix.size(), each->first.find('/', prefix.size()) - prefix.size()));
}

template <typename Value>
bool has_name_under(const std::map<std::string, Value>& files, const std::string& prefix) {
  const auto first = files.lower_bound(prefix);
  return first != files.end() && first->first.starts_with(prefix);
}

std::string prefix_of(const std::string& directory) { return directory == "/" ? "" : directory.substr(1) + "/"; }

}  // namespace

class ClassPath::Jar {
 public:
  explicit Jar(const fs::path& path)
      : name_(shell_word(printable(path.string()))), zip_(unzOpen64(path.c_str()), unzClose) {
    if (!zip_) throw Error(concat("the class path has ", name_, ", which is neither a folder nor a jar"));
    std::string name(UINT16_MAX, '\0');
    int status = unzGoToFirstFile(zip_.get());
    for (; status == UNZ_OK; status = unzGoToNextFile(zip_.get())) {
      unz_file_info64 facts{};
      unzGetCurrentFileInfo64(zip_.get(), &facts, name.data(), name.size(), nullptr, 0, nullptr, 0);
      File file{.size = facts.uncompressed_size};
      unzGetFilePos64(zip_.get(), &file.position);
      const std::string own = name.substr(0, facts.size_filename);
      if (!own.ends_with('/')) files_.emplace(own, file);
    }
    if (status != UNZ_END_OF_LIST_OF_FILE) throw Error(concat("the jar ", name_, " is empty or damaged"));
  }

  std::optional<std::string> read(const std::string& name) {
    const auto found = files_.find(name);
    if (found == files_.end()) return std::nullopt;
    const std::string subject = concat(printable(name), " in ", name_);
    if (found->second.size > limits::class_file) throw Error(concat(subject, " is larger than the limit of 16 MiB"));
    std::string bytes(found->second.size, '\0');
    if (unzGoToFilePos64(zip_.get(), &found->second.position) != UNZ_OK || unzOpenCurrentFile(zip_.get()) != UNZ_OK ||
        std::cmp_not_equal(unzReadCurrentFile(zip_.get(), bytes.data(), static_cast<unsigned>(bytes.size())),
                           bytes.size()) ||
        unzCloseCurrentFile(zip_.get()) != UNZ_OK)
      throw Error(concat(subject, " is damaged"));
    return bytes;
  }

  struct File {
    unz64_file_pos position{};
    std::uint64_t size = 0;
  };
  const std::map<std::string, File>& files() const { return files_; }

 private:
  std::string name_;
  std::unique_ptr<void, int (*)(unzFile)> zip_;
  std::map<std::string, File> files_;
};

ClassPath::ClassPath(const std::string& text) {
  for (const std::string_view part : split(text, ':')) {
    const fs::path path = part.empty() ? "." : part;
    if (path.filename() != "*") {
      add_entry(path);
      continue;
    }
    std::set<fs::path> jars;
    std::error_code missing;
    for (const fs::path& each : fs::directory_iterator("." / path.parent_path(), missing)) {
      if (lower_case(each.extension().string()) == ".jar") jars.insert(each);
    }
    if (jars.empty()) throw Error(concat("the class path has ", shell_word(printable(part)), ", which matches no jar"));
    for (const fs::path& jar : jars) add_entry(jar);
  }
}

ClassPath::~ClassPath() = default;

void ClassPath::add_entry(const fs::path& path) {
  std::error_code missing;
  if (fs::is_directory(path, missing)) {
    entries_.push_back({path, nullptr});
  } else if (fs::is_regular_file(path, missing)) {
    entries_.push_back({{}, std::make_unique<Jar>(path)});
  } else {
    throw Error(concat("the class path has ", shell_word(printable(path.string())), ", which is no folder or file"));
  }
}

void ClassPath::add(const std::string& name, std::string&& bytes) {
  const std::lock_guard held(mutex_);
  known_.try_emplace(name, std::move(bytes));
}

std::optional<std::string> ClassPath::read(const std::string& name) {
  const std::lock_guard held(mutex_);
  if (const auto found = known_.find(name); found != known_.end()) return found->second;
  for (const Entry& entry : entries_) {
    std::error_code missing;
    if (!entry.jar && fs::is_regular_file(entry.folder / name, missing))
      return read_file(entry.folder / name, limits::class_file);
    if (auto bytes = entry.jar ? entry.jar->read(name) : std::nullopt) return bytes;
  }
  return std::nullopt;
}

std::set<std::string> ClassPath::class_names() const {
  std::set<std::string> names;
  const auto note = [&](std::string_view name) {
    constexpr std::string_view suffix = ".class";
    if (name.ends_with(suffix) && !name.starts_with("META-INF/"))
      names.emplace(name.substr(0, name.size() - suffix.size()));
  };
  for (const Entry& entry : entries_) {
    if (entry.jar) {
      for (const auto& [name, file] : entry.jar->files()) note(name);
      continue;
    }
    for (const fs::path& file :
         fs::recursive_directory_iterator(entry.folder, fs::directory_options::skip_permission_denied))
      note(file.lexically_relative(entry.folder).string());
  }
  return names;
}

FileFacts ClassPath::facts(const std::string& path) {
  const std::lock_guard held(mutex_);
  if (std::optional<std::string> bytes = read(path.substr(1)))
    return {FileKind::file, 0644, known_.try_emplace(path.substr(1), std::move(*bytes)).first->second.size()};
  const std::string prefix = prefix_of(path);
  const auto has_folder = [&](const Entry& entry) {
    std::error_code missing;
    return entry.jar ? has_name_under(entry.jar->files(), prefix) : fs::is_directory(entry.folder / prefix, missing);
  };
  return {has_name_under(known_, prefix) || std::ranges::any_of(entries_, has_folder) ? FileKind::directory
                                                                                      : FileKind::missing};
}

// The added files are left out, since they depend on which tests were chosen.
Strings ClassPath::entries(const std::string& directory) {
  std::set<std::string> names;
  for (const Entry& entry : entries_) {
    if (entry.jar) {
      add_names_under(entry.jar->files(), prefix_of(directory), names);
      continue;
    }
    std::error_code missing;
    for (const fs::path& each : fs::directory_iterator(entry.folder / prefix_of(directory), missing))
      names.insert(each.filename());
  }
  return {names.begin(), names.end()};
}

std::string_view ClassPath::contents(const std::string& file) {
  const std::lock_guard held(mutex_);
  return known_.at(file.substr(1));
}

}  // namespace fastlock::explorer::jcstress
