// What a build tree says about itself: its targets in matrix.json, and its tests through CTest.
#include "runner/matrix/build_tree.hpp"

#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "base/error.hpp"
#include "base/suggestion.hpp"
#include "runner/matrix/ctest_file.hpp"
#include "runner/matrix/name_pattern.hpp"

namespace fastlock::runner {
namespace {

using nlohmann::json;

Strings as_strings(const json& value) {
  Strings strings;
  for (const auto& item : value) strings.push_back(item.is_string() ? item.get<std::string>() : item.dump());
  return strings;
}

Strings take_property(Test& test, const std::string& name) {
  auto node = test.properties.extract(name);
  return node ? std::move(node.mapped()) : Strings{};
}

// The runner judges a test itself, so it takes off the words "sh verdict.sh run PROOF", which are for plain CTest.
void take_proof(Test& test) {
  auto& arguments = test.command.arguments;
  if (arguments.size() < 5 || !arguments[1].ends_with("/verdict.sh")) return;
  test.proof = arguments[3];
  arguments.erase(arguments.begin(), arguments.begin() + 4);
  if (!find_program(arguments[0])) arguments.clear();
}

Test read_test(const json& entry) {
  Test test;
  test.name = entry.at("name");
  test.command.arguments = entry.value("command", Strings{});
  take_proof(test);
  for (const auto& property : entry.value("properties", json::array())) {
    test.properties[property.at("name")] = as_strings(property.at("value"));
  }
  test.command.environment = take_property(test, "ENVIRONMENT");
  test.command.directory = join(take_property(test, "WORKING_DIRECTORY"));
  for (const auto& seconds : take_property(test, "TIMEOUT")) test.time_limit = Seconds(std::stod(seconds));
  return test;
}

std::string only_label(const Test& test, Strings labels, const std::string& kind, const Strings& known) {
  std::erase_if(labels, [&](const auto& label) { return !contains(known, label); });
  if (labels.size() != 1) {
    throw Error("test " + test.name + " needs the label host, or exactly one " + kind + " label of: " + join(known));
  }
  return labels[0];
}

void place_in_matrix(Test& test, const Strings& labels, const Tree& tree) {
  test.target = only_label(test, labels, "target", tree.target_names());
  if (test.name == test.target + ".NOT_BUILT") return;
  test.mode = only_label(test, labels, "mode", tree.modes);
  test.suite = only_label(test, labels, "suite", tree.suites);
  for (const std::string property : {"DEPENDS", "FIXTURES_REQUIRED"}) {
    if (test.properties.contains(property)) {
      throw Error("test " + test.name + " has " + property + ", but a test of the matrix must be able to run alone");
    }
  }
}

// CTest writes logs where it runs, so it reads the tree from a scratch directory.
json ask_ctest(const Tree& tree, const Strings& options = {}) {
  if (!find_program(tree.ctest)) throw Error(tree.ctest + " is missing (Debian package cmake)");
  const ScratchDirectory scratch;
  write_file(scratch.path() / "CTestTestfile.cmake", "subdirs(" + cmake_quoted(tree.root.string()) + ")\n");
  Command command{{tree.ctest, "--show-only=json-v1"}, {}, scratch.path()};
  command.arguments.insert(command.arguments.end(), options.begin(), options.end());
  const auto [exit, output] = capture(command);
  auto listing = json::parse(output, nullptr, false);
  if (!exit.succeeded() || !listing.contains("tests")) {
    throw Error("CTest cannot list the tests of " + tree.root.string() + ":\n" + output.substr(0, 2000));
  }
  return std::move(listing["tests"]);
}

}  // namespace

const Target& Tree::target(const std::string& name) const {
  const auto found = std::ranges::find(targets, name, &Target::name);
  if (found == targets.end()) throw unknown_name("target", name, target_names());
  return *found;
}

Strings Tree::target_names() const {
  Strings names;
  for (const auto& each : targets) names.push_back(each.name);
  return names;
}

Strings Tree::configured_targets() const {
  Strings names = target_names();
  std::erase_if(names, [&](const auto& name) { return !target(name).configured; });
  return names;
}

void Test::set_time_limit(Seconds limit) {
  time_limit = limit;
  constexpr std::string_view variable = "FASTLOCK_TEST_TIMEOUT=";
  for (auto& setting : command.environment) {
    if (setting.starts_with(variable)) setting = concat(variable, with_decimals(std::ceil(limit.count()), 0));
  }
}

Tree read_tree(const fs::path& root) {
  const auto file = root / "matrix.json";
  try {
    const auto manifest = json::parse(read_file(file));
    if (manifest.at("version") != 1) throw Error(file.string() + " is from another version of fastlock");
    Tree tree{root, manifest.at("ctest"), manifest.at("modes"), manifest.at("suites"), {}, {}};
    if (manifest.contains("gdb_extension")) tree.gdb_extension = root / manifest["gdb_extension"].get<std::string>();
    tree.harness = manifest.value("harness", Strings{});
    tree.suites_of_mode = manifest.value("suites_of_mode", tree.suites_of_mode);
    tree.installed = manifest.value("installed", false);
    for (const auto& row : manifest.at("targets")) {
      tree.targets.push_back({row.at("name"), row.at("cpu"), row.at("sanitizers"), row.at("default"),
                              row.at("configured"), row.at("compiler"), row.at("compiler_package"), row.at("emulator"),
                              row.value("compiler_version", ""), row.value("directory", ""), row.value("atomics", ""),
                              row.value("modes", tree.modes), row.value("explored", Strings{}),
                              row.value("explorable", false), row.value("suites", tree.suites)});
    }
    tree.explorer_lacks = manifest.value("explorer_lacks", "");
    for (Target& target : tree.targets) {
      if (tree.explorer_lacks.empty()) break;
      target.explored.clear();
      target.explorable = false;
    }
    return tree;
  } catch (const json::exception& error) {
    throw Error(file.string() + " is damaged; run CMake again. " + error.what());
  }
}

Tree find_tree() {
  const auto prefix = this_program().parent_path().parent_path();
  const bool is_installed = !fs::exists(prefix / "matrix.json") && fs::exists(prefix / installed_tree_path);
  return read_tree(is_installed ? prefix / installed_tree_path : prefix);
}

std::string installed_manifest(const Tree& tree) {
  auto manifest = json::parse(read_file(tree.root / "matrix.json"));
  manifest["installed"] = true;
  manifest["ctest"] = "ctest";
  if (!tree.gdb_extension.empty()) manifest["gdb_extension"] = tree.gdb_extension.filename().string();
  return manifest.dump(2) + "\n";
}

std::vector<Test> list_tests(const Tree& tree, const Strings& targets) {
  std::vector<Test> tests;
  std::set<std::string> names;
  Strings others = targets.empty() ? Strings{} : tree.target_names();
  std::erase_if(others, [&](const auto& name) { return contains(targets, name); });
  others.emplace_back("host");
  for (const auto& entry : ask_ctest(tree, {"--label-exclude", concat("^(", join(others, "|"), ")$")})) {
    auto test = read_test(entry);
    const auto labels = take_property(test, "LABELS");
    // GoogleTest's CMake module lists an unbuilt host program as <program>_NOT_BUILT, with no labels.
    if (labels.empty() && test.name.ends_with("_NOT_BUILT")) continue;
    place_in_matrix(test, labels, tree);
    if (test.suite == explore_suite && !tree.explorer_lacks.empty()) continue;
    if (!names.insert(test.name).second) throw Error("two tests have the name " + test.name);
    tests.push_back(std::move(test));
  }
  return tests;
}

Test find_test(const Tree& tree, const std::string& pattern) {
  const auto entries = ask_ctest(tree);
  Strings names;
  for (const auto& entry : entries) names.push_back(entry.at("name"));
  Strings matching = names_matching(pattern, names);
  if (matching.empty()) {
    throw Error(concat("no test has the name '", pattern, "'.", did_you_mean(likely_patterns(pattern, names)),
                       " ctest --test-dir ", shell_words({tree.root}), " -N lists them"));
  }
  if (const auto count = matching.size(); count > 1) {
    constexpr std::size_t most_shown = 10;
    matching.resize(std::min(count, most_shown));
    throw Error(concat("'", pattern, "' matches ", count, " tests, so name one of them:\n  ", join(matching, "\n  "),
                       count > most_shown ? "\n  ..." : ""));
  }
  auto test = read_test(entries.at(static_cast<std::size_t>(std::ranges::find(names, matching[0]) - names.begin())));
  if (const auto labels = take_property(test, "LABELS"); !contains(labels, "host")) place_in_matrix(test, labels, tree);
  return test;
}

}  // namespace fastlock::runner
