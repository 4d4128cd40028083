// The tests that run a scenario in the explorer, and the command that takes a stress failure there.
#include "runner/matrix/explore_tests.hpp"

#include "runner/matrix/test_files.hpp"

namespace fastlock::runner {
namespace {

// The target itself, or else one for the same CPU, or else any that the explorer can run.
const Target* nearest_explorable(const Target& target, const std::string& mode, const Tree& tree) {
  if (target.explorable && (target.explores(mode) || target.explored.empty())) return &target;
  const Target* nearest = nullptr;
  for (const auto& other : tree.targets) {
    if (other.configured && other.explores(mode) &&
        (!nearest || (other.cpu == target.cpu && nearest->cpu != target.cpu)))
      nearest = &other;
  }
  return nearest;
}

}  // namespace

std::optional<std::size_t> explored_program(const Test& test) {
  const auto& words = test.command.arguments;
  const auto dashes = std::ranges::find(words, "--");
  if (test.suite != explore_suite || words.end() - dashes < 2) return std::nullopt;
  return static_cast<std::size_t>(dashes - words.begin()) + 1;
}

Command guest_of(const Test& test) {
  const auto& words = test.command.arguments;
  const auto program = explored_program(test).value_or(0);
  Command guest{{words.begin() + static_cast<std::ptrdiff_t>(program), words.end()}};
  for (std::size_t index = 1; index < program; ++index) {
    if (words[index - 1] == "--env") guest.environment.push_back(words[index]);
  }
  return guest;
}

std::string explore_command(const std::string& program, const Test& test, const Tree& tree) {
  if (test.suite != stress_suite) return "";
  const auto position = program_position(test, tree);
  const auto& own = tree.target(test.target);
  const auto* target = nearest_explorable(own, test.mode, tree);
  if (!position || !target) return "";
  const auto binary = replace_all(test.command.arguments[*position], concat('/', own.directory, '/'),
                                  concat('/', target->directory, '/'));
  if (needs_dynamic_loader(binary)) return "";

  Strings words{program, "explore", "--seconds", "60", "--save", "race.json"};
  if (!target->atomics.empty()) words.insert(words.end(), {"--cpu", target->atomics});
  for (const auto& variable : test.command.environment) {
    if (variable.starts_with("FASTLOCK_MODE=") || variable.starts_with("FASTLOCK_VERIFY_HEAVY="))
      words.insert(words.end(), {"--env", variable});
  }
  words.insert(words.end(), {"--", binary, test.case_name(), "--once"});
  return shell_words(words);
}

}  // namespace fastlock::runner
