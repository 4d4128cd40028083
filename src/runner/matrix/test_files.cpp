// Which files of the build tree a test uses.
#include "runner/matrix/test_files.hpp"

#include <elf.h>

#include <fstream>

#include "base/elf_segments.hpp"
#include "runner/matrix/explore_tests.hpp"

namespace fastlock::runner {

bool needs_dynamic_loader(const fs::path& program) {
  std::string start(4096, '\0');  // Linkers put the program headers in the first page.
  std::ifstream(program, std::ios::binary).read(start.data(), std::ssize(start));
  return std::ranges::count(elf_segments(start), PT_INTERP, &ElfSegment::type) != 0;
}

std::optional<std::size_t> program_position(const Test& test, const Tree& tree) {
  const auto& arguments = test.command.arguments;
  for (auto position = explored_program(test).value_or(0); position < arguments.size(); ++position) {
    if (arguments[position].starts_with(tree.root.string() + "/") && find_program(arguments[position])) return position;
  }
  return std::nullopt;
}

std::vector<fs::path> files_used(const Test& test, const Tree& tree) {
  const auto root = tree.root.string() + "/";
  std::vector<fs::path> files;
  const auto command = explored_program(test) ? guest_of(test) : test.command;
  for (const auto* words : {&command.arguments, &command.environment}) {
    for (const auto& word : *words) {
      const auto start = word.find(root);  // It may follow "NAME=" or "--option=".
      if (start == std::string::npos || !fs::is_regular_file(word.substr(start))) continue;
      files.push_back(fs::path(word.substr(start + root.size())).lexically_normal());
    }
  }
  if (files.empty() || !needs_dynamic_loader(tree.root / files[0])) return files;
  for (const auto& neighbour : fs::directory_iterator((tree.root / files[0]).parent_path())) {
    if (neighbour.path().extension() == ".so") files.push_back(neighbour.path().lexically_relative(tree.root));
  }
  return files;
}

void copy_files_used(const Test& test, const Tree& tree, const fs::path& directory) {
  for (const auto& file : files_used(test, tree)) {
    const auto copy = directory / file;
    if (fs::exists(copy)) continue;
    fs::create_directories(copy.parent_path());
    const fs::path part = copy.string() + ".part";  // A copy that was cut off must not pass for the program.
    fs::copy_file(tree.root / file, part, fs::copy_options::overwrite_existing);
    fs::rename(part, copy);
  }
}

}  // namespace fastlock::runner
