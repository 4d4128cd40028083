// Copies the matrix out of a build tree, into a tree that works wherever it is moved.
#include "runner/tools/installed_tree.hpp"

#include "base/error.hpp"
#include "runner/matrix/ctest_file.hpp"
#include "runner/matrix/explore_tests.hpp"
#include "runner/matrix/launcher.hpp"
#include "runner/matrix/test_files.hpp"
#include "runner/run/verdict_script.hpp"

namespace fastlock::runner {
namespace {

std::string movable_entry(Test test, const Tree& tree) {
  remove_launcher(test);
  const auto program = program_position(test, tree);
  if (!program) throw Error(concat("the program of ", test.name, " is missing: build everything before installing"));
  auto& launcher = test.command.arguments[0];
  if (explored_program(test)) {
    launcher = tree.root / fs::path("bin/fastlock").lexically_relative(installed_tree_path);
  } else if (*program > 0) {
    launcher = fs::path(launcher).filename();  // CTest may have looked the emulator up on this PATH.
  }
  if (!test.proof.empty())
    test.command.arguments.insert(test.command.arguments.begin(), {"sh", tree.root / "verdict.sh", "run", test.proof});
  test.command.directory.clear();
  test.properties["LABELS"] = {test.target, test.mode, test.suite};
  const auto root = cmake_quoted(tree.root.string() + "/");
  return replace_all(ctest_entry(test), root.substr(1, root.size() - 2), "${root}/");
}

}  // namespace

void write_installed_tree(const Tree& tree, const fs::path& directory) {
  const auto tests = list_tests(tree);
  std::string entries = "get_filename_component(root \"${CMAKE_CURRENT_LIST_DIR}\" ABSOLUTE)\n";
  for (const auto& test : tests) entries += movable_entry(test, tree);
  fs::remove_all(directory / "targets");  // The programs of an earlier installation.
  for (const auto& test : tests) copy_files_used(test, tree, directory);
  write_file(directory / "CTestTestfile.cmake", entries);
  write_file(directory / "verdict.sh", verdict_script);
  write_file(directory / "matrix.json", installed_manifest(tree));
  for (const auto& target : tree.targets) {
    const auto file = fs::path(target.directory) / "commit.txt";
    if (target.configured && fs::exists(tree.root / file)) write_file(directory / file, read_file(tree.root / file));
  }
  if (!tree.gdb_extension.empty()) write_file(directory / tree.gdb_extension.filename(), read_file(tree.gdb_extension));
}

}  // namespace fastlock::runner
