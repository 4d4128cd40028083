// Chooses the part of the matrix that the user asked for.
#include "runner/matrix/selection.hpp"

#include <set>

#include "base/suggestion.hpp"
#include "runner/matrix/explore_tests.hpp"
#include "runner/matrix/name_pattern.hpp"

namespace fastlock::runner {
namespace {

Strings choose(const std::string& kind, Strings known, const Strings& wanted) {
  const auto unknown = std::ranges::find_if(wanted, [&](const auto& name) { return !contains(known, name); });
  if (unknown != wanted.end()) throw unknown_name(kind, *unknown, known);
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
  const Strings configured = tree.configured_targets();
  if (configured.empty()) throw Error("no target is configured in " + tree.root.string() + ": see FASTLOCK_TARGETS");
  return choose("target", configured, wanted);
}

void require_tests_in_row(const Selection& selection, const Tree& tree, const Target& target, const std::string& mode) {
  auto empty = selection.suites;
  std::erase_if(empty,
                [&](const auto& suite) { return !contains(target.suites, suite) || !tree.has_suite(mode, suite); });
  if (!target.explores(mode)) std::erase(empty, explore_suite);
  for (const auto& test : selection.tests) {
    if (test.target == target.name) std::erase_if(empty, [&](const auto& suite) { return test.is_in(mode, suite); });
  }
  if (!empty.empty()) throw Error("no tests for target " + target.name + ", mode " + mode + ", suite " + join(empty));
}

Strings built_names(const std::vector<Test>& tests) {
  Strings names;
  for (const auto& test : tests) {
    if (!test.is_unbuilt_target()) names.push_back(test.name);
  }
  return names;
}

// Empty if the pattern also matches further into a name, as "r*" does.
Strings targets_that_begin(const std::string& pattern, const Tree& tree, const Strings& all_names) {
  const auto matches_past_target = [&](const auto& name) {
    return matches_name(pattern, name.substr(name.find('.') + 1));
  };
  if (std::ranges::any_of(all_names, matches_past_target)) return {};
  return names_matching(pattern.substr(0, pattern.find('.')), tree.target_names());
}

// Whether the pattern could match a test of a target whose tests are unknown, because it is not built.
bool may_reach(const std::string& pattern, const std::string& target, const Tree& tree, const Strings& all_names) {
  if (contains(all_names, pattern)) return false;
  const Strings named = targets_that_begin(pattern, tree, all_names);
  return named.empty() || contains(named, target);
}

Error no_test_matches(const std::string& pattern, const Tree& tree, const Strings& all_names) {
  const auto problem = concat("no selected test has the name '", pattern, "'.");
  if (const auto elsewhere = names_matching(pattern, all_names); !elsewhere.empty()) {
    return Error{concat(problem, " --target, --mode or --suite leaves out what it matches, such as ", elsewhere[0])};
  }
  const auto guesses =
      contains(tree.suites, pattern) ? Strings{"--suite " + pattern} : likely_patterns(pattern, all_names);
  return Error{concat(problem, did_you_mean(guesses),
                      " Names look like <target>.<mode>.<Suite>.<Case>, and fastlock test --list prints them")};
}

// An unbuilt target that the pattern may reach is selected too, so that the run does not pass without it. But it does
// not excuse a pattern that matches nothing in the built ones, unless the pattern names it.
Strings selected_by(const std::string& pattern, const Selection& selection, const Tree& tree,
                    const Strings& all_names) {
  const Strings built = built_names(selection.tests);
  const bool is_excluded_name = contains(all_names, pattern) && !contains(built, pattern);
  Strings names = is_excluded_name ? Strings{} : names_matching(pattern, built);
  if (!names.empty() || built.empty() || !targets_that_begin(pattern, tree, all_names).empty()) {
    for (const auto& test : selection.tests) {
      if (test.is_unbuilt_target() && may_reach(pattern, test.target, tree, all_names)) names.push_back(test.name);
    }
  }
  if (names.empty()) throw no_test_matches(pattern, tree, all_names);
  return names;
}

void keep_named_tests(Selection& selection, const Tree& tree, const Strings& patterns, const Strings& all_names) {
  std::set<std::string> wanted;
  for (const auto& pattern : patterns)
    std::ranges::move(selected_by(pattern, selection, tree, all_names), std::inserter(wanted, wanted.end()));
  auto& tests = selection.tests;
  std::erase_if(tests, [&](const Test& test) { return !wanted.contains(test.name); });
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

Strings targets_left_out(const Tree& tree, const Filter& filter, const Strings& all_names) {
  Strings left_out;
  for (const auto& target : tree.targets) {
    const auto reaches = [&](const auto& pattern) { return may_reach(pattern, target.name, tree, all_names); };
    const bool is_wanted =
        filter.targets.empty() && (filter.names.empty() || std::ranges::any_of(filter.names, reaches));
    if (is_wanted && target.is_default && !target.configured) left_out.push_back(target.name);
  }
  if (!tree.explorer_lacks.empty() && (filter.suites.empty() || contains(filter.suites, explore_suite)))
    left_out.push_back("the explorer, which needs " + tree.explorer_lacks);
  return left_out;
}

}  // namespace

Selection select_tests(const Tree& tree, const Filter& filter) {
  Selection selection;
  selection.targets = choose_targets(tree, filter.targets);
  selection.modes = choose("mode", tree.modes, filter.modes);
  selection.suites = choose("suite", tree.suites, filter.suites);
  selection.tests = list_tests(tree, filter.names.empty() ? filter.targets : Strings{});
  const Strings all_names = built_names(selection.tests);
  std::erase_if(selection.tests, [&](const Test& test) {
    const bool in_cell = contains(selection.modes, test.mode) && contains(selection.suites, test.suite);
    return !contains(selection.targets, test.target) || !(in_cell || test.is_unbuilt_target());
  });
  selection.left_out = targets_left_out(tree, filter, all_names);
  if (!filter.names.empty()) {
    keep_named_tests(selection, tree, filter.names, all_names);
    return selection;
  }
  for (const auto& target : selection.targets) {
    for (const auto& mode : selection.modes) {
      if (!contains(tree.target(target).modes, mode)) continue;
      if (contains(selection.suites, explore_suite) && !tree.target(target).explores(mode))
        selection.unchecked.push_back(row_name(target, mode));
      require_tests_in_row(selection, tree, tree.target(target), mode);
    }
  }
  if (selection.tests.empty() && !tree.explorer_lacks.empty() && !selection.unchecked.empty())
    throw Error("the explorer is not built, because it needs " + tree.explorer_lacks);
  if (selection.tests.empty()) {
    throw Error(selection.unchecked.empty() ? concat("no tests for target ", join(selection.targets), ", mode ",
                                                     join(selection.modes), ", suite ", join(selection.suites))
                                            : "the explorer does not run " + join(selection.unchecked));
  }
  return selection;
}

Selection select_before_build(const Tree& tree, const Strings& targets) {
  Selection selection{choose_targets(tree, targets),         tree.modes, tree.suites, {},
                      targets_left_out(tree, {targets}, {}), {}};
  for (const auto& target : selection.targets)
    selection.tests.push_back({{target + ".NOT_BUILT", target, "", ""}, {}, {}, {}});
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
