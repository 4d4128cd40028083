// A small build tree, with a real copy of the command and real CTest files, for end-to-end tests.
#include "cli/tests/sample_tree.hpp"

#include <csignal>

#include "runner/matrix/ctest_file.hpp"

namespace fastlock::cli {

using namespace runner;

SampleTree::SampleTree() {
  fs::create_directories(root_ / "bin");
  fs::copy_file(FASTLOCK_PROGRAM, root_ / "bin/fastlock");
  write_script("tools/sample-g++", "echo sample compiler 1.0");
  write_script("tools/qemu-sample", R"(if [ "$1" = --version ]; then echo sample emulator 2.0; else exec "$@"; fi)");
  write_file(root_ / "matrix.json", R"({
    "version": 1, "ctest": ")" FASTLOCK_CTEST R"(", "modes": ["light", "heavy"], "suites": ["hash", "wait"],
    "targets": [
      {"name": "near", "cpu": "here", "sanitizers": "", "default": true, "configured": true,
       "compiler": "sh", "compiler_package": "dash", "emulator": [], "directory": "targets/near"},
      {"name": "near-far", "cpu": "there", "sanitizers": "", "default": true, "configured": true,
       "compiler": "tools/sample-g++", "compiler_package": "g++-sample", "compiler_version": "sample compiler 1.0",
       "emulator": ["tools/qemu-sample"], "directory": "targets/far"},
      {"name": "absent", "cpu": "there", "sanitizers": "", "default": true, "configured": false,
       "compiler": "absent-g++", "compiler_package": "g++-absent", "emulator": ["qemu-absent"]}]})");
  for (const char* build : {"near", "far"}) write_file(root_ / "targets" / build / "commit.txt", "c0ffee\n");
  add_to_ctest_file("add_test(host.Own.Fails false)\nset_tests_properties(host.Own.Fails PROPERTIES LABELS host)");
}

void SampleTree::add_command(const std::string& name, const Strings& words, const std::string& properties) {
  auto labels = split_lines(replace_all(name, ".", "\n"));
  labels.resize(3);
  Strings quoted;
  for (const auto& word : words) quoted.push_back(cmake_quoted(word));
  add_to_ctest_file(concat("add_test(", cmake_quoted(name), ' ', join(quoted, " "), ")\nset_tests_properties(",
                           cmake_quoted(name), " PROPERTIES LABELS \"", join(labels, ";"), "\" ", properties, ')'));
}

void SampleTree::add_test(const std::string& name, const std::string& script, const std::string& properties) {
  add_command(name, {"sh", "-c", script}, properties);
}

void SampleTree::add_program_test(const std::string& name, const fs::path& program, const std::string& properties) {
  Strings words{root_ / program};
  if (name.starts_with("near-far.")) words.insert(words.begin(), "env");
  add_command(name, words, properties);
}

void SampleTree::add_test_with_proof(const std::string& name, const fs::path& program, const std::string& properties) {
  const auto script = fs::path(__FILE__).parent_path() / "../../runner/run/verdict.sh";
  add_command(name, {"sh", script, "run", "PASSED: it", root_ / program}, properties);
}

void SampleTree::fill_matrix() {
  for (const char* target : {"near", "near-far"}) {
    for (const char* mode : {"light", "heavy"}) {
      for (const char* suite : {"hash", "wait"}) add_test(join({target, mode, suite, "Passes"}, "."), "true");
    }
  }
}

void SampleTree::add_to_ctest_file(const std::string& commands) {
  ctest_file_ += commands + "\n";
  write_file(root_ / "CTestTestfile.cmake", ctest_file_);
}

void SampleTree::write_script(const fs::path& file, const std::string& script) const {
  write_file(root_ / file, "#!/bin/sh\n" + script + "\n");
  fs::permissions(root_ / file, fs::perms::owner_all);
}

void SampleTree::edit(const fs::path& file, const std::string& from, const std::string& to) const {
  const auto text = read_file(root_ / file);
  ASSERT_TRUE(contains(text, from)) << text;
  write_file(root_ / file, replace_all(text, from, to));
}

Command SampleTree::command(Strings arguments) const {
  arguments.insert(arguments.begin(), root_ / "bin/fastlock");
  return {arguments, {}, root_};
}

std::string SampleTree::family_that_hangs() {
  return "echo $$ >> pids; sleep 600 & echo $! >> pids; mkfifo ready;"
         "(setsid sh -c 'trap \"\" TERM INT HUP; echo $$ >> pids; echo > ready; exec sleep 600' &);"
         "read -r line < ready; echo started; touch started; wait";
}

Captured SampleTree::signal_once_started(const Command& to_run, int signal) const {
  std::string output;
  Process process(to_run, [&](std::string_view text) { output += text; });
  while (!fs::exists(root_ / "started")) {
    if (const auto exit = process.wait_for(Seconds(0.01))) return {*exit, output};
  }
  kill(process.pid(), signal);
  const auto exit = process.wait_for(Seconds(120)).value_or(Exit{.status = -1});
  return {exit, output};
}

int SampleTree::surviving_family_members() const {
  const auto pids = split_lines(read_file(root_ / "pids"));
  EXPECT_EQ(pids.size(), 3U);
  return static_cast<int>(
      std::ranges::count_if(pids, [](const auto& pid) { return fs::exists("/proc/" + pid + "/cwd"); }));
}

::testing::AssertionResult ended(const Captured& run, int status, const Strings& parts) {
  if (run.exit.signal != 0 || run.exit.status != status) {
    return ::testing::AssertionFailure() << run.exit.describe() << ", with this output:\n" << run.output;
  }
  auto output = run.output;
  while (contains(output, "  ")) output = replace_all(output, "  ", " ");
  return holds(output, parts);
}

::testing::AssertionResult holds(const std::string& text, const Strings& parts) {
  for (const auto& part : parts) {
    if (!contains(text, part)) return ::testing::AssertionFailure() << "no \"" << part << "\" in:\n" << text;
  }
  return ::testing::AssertionSuccess();
}

fs::path build_directory() { return fs::path(FASTLOCK_PROGRAM).parent_path().parent_path(); }

std::string line_after(const std::string& prefix, const std::string& text) {
  for (const auto& line : split_lines(text)) {
    if (line.starts_with(prefix)) return line.substr(prefix.size());
  }
  ADD_FAILURE() << "no line starts with \"" << prefix << "\" in:\n" << text;
  return "";
}

}  // namespace fastlock::cli
