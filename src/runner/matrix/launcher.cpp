// Turns address randomisation off for a sanitizer's programs, where this machine allows it.
#include "runner/matrix/launcher.hpp"

namespace fastlock::runner {

Strings launcher_for(const Target& target) {
  if (target.sanitizers.empty()) return {};
  static const bool allowed = capture({{"sh", "-c", "setarch -R true"}}).exit.succeeded();
  return allowed ? Strings{"setarch", "-R"} : Strings{};
}

void remove_launcher(Test& test) {
  auto& words = test.command.arguments;
  if (words.size() > 2 && fs::path(words[0]).filename() == "setarch" && words[1] == "-R")
    words.erase(words.begin(), words.begin() + 2);
}

void fit_launcher(Test& test, const Tree& tree) {
  auto& words = test.command.arguments;
  if (words.empty()) return;
  remove_launcher(test);
  const auto launcher = launcher_for(tree.target(test.target));
  words.insert(words.begin(), launcher.begin(), launcher.end());
}

}  // namespace fastlock::runner
