// Builds the targets of a tree for `fastlock test --build`.
#pragma once

#include <optional>
#include <string>

#include "runner/matrix/build_tree.hpp"

namespace fastlock::runner {

// The first target of each CPU, and then the others.
Strings in_order_of_building(const Tree& tree, const Strings& targets);

// Shows the build's output on stderr. Returns whether it succeeded.
bool build_targets(const Tree& tree, const Strings& targets, int cores);

// The build of one target. It has a lower priority than the tests of another, which run beside it.
class BackgroundBuild {
 public:
  BackgroundBuild(const Tree& tree, const std::string& target, int cores);
  BackgroundBuild(const BackgroundBuild&) = delete;
  BackgroundBuild& operator=(const BackgroundBuild&) = delete;
  ~BackgroundBuild();  // Stops it.

  // Whether it has ended. It stalls unless this is called now and then.
  bool wait_for(Seconds limit);
  // These two are for when it has.
  bool succeeded() const { return exit_ && exit_->succeeded(); }
  const std::string& output() const { return output_; }
  // How far it has got, as Ninja or Make last said, such as "[12/58]".
  std::string step() const;

 private:
  std::string output_;
  std::optional<Exit> exit_;
  Process process_;
};

}  // namespace fastlock::runner
