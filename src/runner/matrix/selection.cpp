// Chooses the part of the matrix that the user asked for.
#include "runner/matrix/selection.hpp"

#include "base/error.hpp"
#include "runner/matrix/explore_tests.hpp"

namespace fastlock::runner {
namespace {

Strings choose(const std::string& kind, Strings known, const Strings& wanted) {
  const auto unknown = std::ranges::find_if(wanted, [&](const auto& name) { return !contains(known, name); });
  if (unknown != wanted.end()) {
    throw Error("unknown " + kind + " '" + *unknown + "'. The " + kind + "s are: " + join(known));
  }
  if (!wanted.empty()) std::erase_if(known, [&](const auto& name) { return !contains(wanted, name); });
  return known;
}

Strings choose_targets(const Tree& tree, const Strings& wanted) {
  for (const auto& name : wanted) {
    if (!tree.target(name).configured) {
      throw Error(concat("target ", name, " is not configured in ", tree.root.string(),
                         ". Add it to FASTLOCK_TARGETS, or run ci/matrix --target ", name));
    }
  }
  Strings configured;
  for (const auto& target : tree.targets) {
    if (target.configured) configured.push_back(target.name);
  }
  if (configured.empty()) throw Error("no target is configured in " + tree.root.string() + ": see FASTLOCK_TARGETS");
  return choose("target", configured, wanted);
}

void require_tests_in_row(const Selection& selection, const Target& target, const std::string& mode) {
  auto empty = selection.suites;
  std::erase_if(empty, [&](const auto& suite) { return !contains(target.suites, suite); });
  if (!target.explores(mode)) std::erase(empty, explore_suite);
  for (const auto& test : selection.tests) {
    if (test.target == target.name) std::erase_if(empty, [&](const auto& suite) { return test.is_in(mode, suite); });
  }
  if (!empty.empty()) throw Error("no tests for target " + target.name + ", mode " + mode + ", suite " + join(empty));
}

void keep_named_tests(Selection& selection, const Strings& names) {
  auto& tests = selection.tests;
  const auto selects = [](const std::string& name, const Test& test) {
    return name == test.name || (test.is_unbuilt_target() && name.starts_with(test.target + "."));
  };
  for (const auto& name : names) {
    if (std::ranges::none_of(tests, [&](const Test& test) { return selects(name, test); })) {
      throw Error("no selected test has the name '" + name + "'. Names look like <target>.<mode>.<Suite>.<Case>");
    }
  }
  std::erase_if(tests, [&](const Test& test) {
    return std::ranges::none_of(names, [&](const auto& name) { return selects(name, test); });
  });
  const auto keep_used = [&](Strings& labels, std::string TestId::* field) {
    std::erase_if(labels, [&](const auto& label) {
      return std::ranges::none_of(tests,
                                  [&](const Test& test) { return test.*field == label || (test.*field).empty(); });
    });
  };
  keep_used(selection.targets, &TestId::target);
  keep_used(selection.modes, &TestId::mode);
  keep_used(selection.suites, &TestId::suite);
}

}  // namespace

Selection select_tests(const Tree& tree, const Filter& filter) {
  Selection selection;
  selection.targets = choose_targets(tree, filter.targets);
  selection.modes = choose("mode", tree.modes, filter.modes);
  selection.suites = choose("suite", tree.suites, filter.suites);
  selection.tests = list_tests(tree);
  std::erase_if(selection.tests, [&](const Test& test) {
    const bool in_cell = contains(selection.modes, test.mode) && contains(selection.suites, test.suite);
    return !contains(selection.targets, test.target) || !(in_cell || test.is_unbuilt_target());
  });
  if (!filter.names.empty()) {
    keep_named_tests(selection, filter.names);
    return selection;
  }
  for (const auto& target : selection.targets) {
    for (const auto& mode : selection.modes) {
      if (!contains(tree.target(target).modes, mode)) continue;
      if (contains(selection.suites, explore_suite) && !tree.target(target).explores(mode))
        selection.unchecked.push_back(row_name(target, mode));
      require_tests_in_row(selection, tree.target(target), mode);
    }
  }
  if (selection.tests.empty()) {
    throw Error(selection.unchecked.empty() ? concat("no tests for target ", join(selection.targets), ", mode ",
                                                     join(selection.modes), ", suite ", join(selection.suites))
                                            : "the explorer does not run " + join(selection.unchecked));
  }
  for (const auto& target : tree.targets) {
    if (filter.targets.empty() && target.is_default && !target.configured) selection.left_out.push_back(target.name);
  }
  return selection;
}

void require_tools(const Tree& tree, const Strings& targets) {
  for (const auto& name : targets) {
    const auto require = [&](const std::string& program, const std::string& package) {
      if (find_program(program)) return;
      throw Error(concat("target ", name, " needs ", program, ", which is missing (Debian package ", package, ")"));
    };
    const auto& target = tree.target(name);
    if (!tree.installed) require(target.compiler, target.compiler_package);
    if (!target.emulator.empty()) require(target.emulator[0], "qemu-user");
  }
}

}  // namespace fastlock::runner
