// A small build tree, with a real copy of the command and real CTest files, for end-to-end tests.
#pragma once

#include <gtest/gtest.h>

#include <string>

#include "base/files.hpp"
#include "runner/process/process.hpp"
#include "runner/results/results_file.hpp"

namespace fastlock::cli {

using runner::Captured;

// Targets: `near` runs natively, and `near-far` under a stand-in emulator. `absent` is a default that is not
// configured. Modes: `light` and `heavy`. Suites: `hash` and `wait`. The tree's path holds a blank, a quote and a
// dollar sign.
class SampleTree : public ::testing::Test {
 protected:
  SampleTree();

  // Adds <target>.<mode>.<suite>.<case>, labelled to match its name, which runs the shell script in root().
  void add_test(const std::string& name, const std::string& script, const std::string& properties = "");
  void add_command(const std::string& name, const Strings& words, const std::string& properties = "");
  // Adds a test that passes, named Passes, to every cell.
  void fill_matrix();
  // Adds a test that runs this program of the tree, under the emulator if its target has one.
  void add_program_test(const std::string& name, const fs::path& program, const std::string& properties = "");
  // Adds a test that runs this program of the tree, and must print "PASSED: it", as those of a real tree do.
  void add_test_with_proof(const std::string& name, const fs::path& program, const std::string& properties = "");
  void add_to_ctest_file(const std::string& commands);
  void write_script(const fs::path& file, const std::string& script) const;
  void edit(const fs::path& file, const std::string& from, const std::string& to) const;

  std::string read(const fs::path& file) const { return read_file(root_ / file); }
  runner::Results results(const fs::path& out) const { return runner::read_results_file(root_ / out / "results.json"); }
  const fs::path& root() const { return root_; }
  runner::Command command(Strings arguments) const;
  Captured fastlock(Strings arguments) const { return runner::capture(command(std::move(arguments))); }
  Captured shell(const std::string& script) const { return runner::capture({{"sh", "-c", script}, {}, root_}); }

  // A script that starts a child, and a grandchild in a session of its own, prints "started", and never ends.
  static std::string family_that_hangs();
  // Runs the command until that script has started, then sends it the signal.
  Captured signal_once_started(const runner::Command& to_run, int signal) const;
  int surviving_family_members() const;

 private:
  ScratchDirectory scratch_;
  fs::path root_ = scratch_.path() / "the user's $tree";
  std::string ctest_file_;
};

// Whether the command exited with this status and printed each of the parts. Runs of blanks count as one.
::testing::AssertionResult ended(const Captured& run, int status, const Strings& parts = {});

// Whether the text holds each of the parts.
::testing::AssertionResult holds(const std::string& text, const Strings& parts);

// The real build tree.
fs::path build_directory();

// The rest of the first line that starts with the prefix.
std::string line_after(const std::string& prefix, const std::string& text);

}  // namespace fastlock::cli
