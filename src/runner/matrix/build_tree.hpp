// What a build tree says about itself: its targets in matrix.json, and its tests through CTest.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "base/text.hpp"
#include "runner/matrix/suites.hpp"
#include "runner/process/process.hpp"

namespace fastlock::runner {

struct Target {
  std::string name;
  std::string cpu;
  std::string sanitizers;
  bool is_default = false;
  bool configured = false;
  std::string compiler;
  std::string compiler_package;
  Strings emulator;  // Empty if the target runs natively.
  std::string compiler_version;
  std::string directory{};  // Of its build, under the tree.
  std::string atomics{};
  Strings modes{};          // Its rows in the matrix.
  Strings explored{};       // Those that have the suite `explore`.
  bool explorable = false;  // Whether the explorer can run its programs.
  Strings suites{};         // Its columns in the matrix.

  bool explores(const std::string& mode) const { return contains(explored, mode); }
};

struct Tree {
  fs::path root;
  std::string ctest;
  Strings modes;
  Strings suites;
  std::vector<Target> targets;
  fs::path gdb_extension;
  Strings harness{};       // The source directories of what is in a scenario's program beside the lock.
  bool installed = false;  // An installed tree needs no compiler.
  std::map<std::string, Strings> suites_of_mode{};  // For the modes that lack some.
  std::string explorer_lacks{};  // The libraries for want of which it is not built. Then no target is explored.

  bool has_suite(const std::string& mode, const std::string& suite) const {
    return !suites_of_mode.contains(mode) || contains(suites_of_mode.at(mode), suite);
  }

  // Throws Error if there is no such target.
  const Target& target(const std::string& name) const;
  Strings target_names() const;
  Strings configured_targets() const;
};

// A test's name, its cell in the matrix, and what shows that it has passed.
struct TestId {
  std::string name;
  std::string target;
  std::string mode;     // Empty in the one test of an unbuilt target, which stands for all of its cells.
  std::string suite;    // Likewise.
  std::string proof{};  // Text that it prints only when it has passed. Without that, exit status 0 is no pass.

  bool is_in(const std::string& a_mode, const std::string& a_suite) const {
    return is_unbuilt_target() || (mode == a_mode && suite == a_suite);
  }
  bool is_unbuilt_target() const { return mode.empty(); }
  std::string case_name() const { return name.substr(name.rfind('.') + 1); }
};

inline std::string row_name(const std::string& target, const std::string& mode) { return target + "." + mode; }

struct Test : TestId {
  Command command;  // Without arguments if CTest cannot find the program.
  Seconds time_limit{600};
  std::map<std::string, Strings> properties;  // The other CTest properties.

  // A control passes by showing the failure that it names.
  bool is_control() const { return properties.contains("PASS_REGULAR_EXPRESSION"); }
  // Also tells the program, whose watchdog prints a thread dump shortly before the limit.
  void set_time_limit(Seconds limit);
};

constexpr std::string_view installed_tree_path = "libexec/fastlock";  // Under the prefix.

Tree read_tree(const fs::path& root);
// The tree that this program belongs to.
Tree find_tree();

// The text of matrix.json for an installed copy of the tree.
std::string installed_manifest(const Tree& tree);

// Every test of these targets, or else of the matrix, in CTest's order. Throws Error if one does not belong to exactly
// one cell.
std::vector<Test> list_tests(const Tree& tree, const Strings& targets = {});

// Any test that CTest knows. A host test has no target. Throws Error unless the pattern stands for exactly one.
Test find_test(const Tree& tree, const std::string& pattern);

}  // namespace fastlock::runner
