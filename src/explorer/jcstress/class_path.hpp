// The folders and jars of a class path, as one tree of files. The VM then needs no code to open a jar, which is slow
// in the explorer, and a replay can hold the classes that it loaded.
#pragma once

#include <set>

#include "explorer/files/host_files.hpp"

namespace fastlock::explorer::jcstress {

// Several jobs may share one. A name has no leading slash, as in "some/Test.class". Reading throws Error.
class ClassPath final : public FileSource {
 public:
  // Its entries are separated by colons, and one that ends in a star stands for the jars in a folder. Throws Error.
  explicit ClassPath(const std::string& text);
  ~ClassPath() override;

  void add(const std::string& name, std::string&& bytes);  // It comes before the entries.
  std::optional<std::string> read(const std::string& name);
  std::set<std::string> class_names() const;  // Without ".class".

  FileFacts facts(const std::string& path) override;
  Strings entries(const std::string& directory) override;
  std::string_view contents(const std::string& file) override;

 private:
  class Jar;
  struct Entry {
    fs::path folder;
    std::unique_ptr<Jar> jar;
  };

  void add_entry(const fs::path& path);

  std::vector<Entry> entries_;
  std::recursive_mutex mutex_;
  std::map<std::string, std::string> known_;  // The files that were added, and those that a program has looked up.
};

}  // namespace fastlock::explorer::jcstress
