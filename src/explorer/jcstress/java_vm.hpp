// A HotSpot VM in the explorer, which starts once, and from there warms up any test in any tier.
#pragma once

#include "explorer/jcstress/stubs.hpp"
#include "explorer/machine/machine.hpp"

namespace fastlock::explorer::jcstress {

using Tier = std::size_t;  // An index of hotspot::tier_names.

// Where the VM finds the files of a ClassPath, to which add_harness() and add_native_library() have added theirs.
constexpr std::string_view class_path_folder = "/fastlock-classes";
void add_native_library(ClassPath& classes, const Isa& isa);

// The words after `java`, with the user's options last among the options. Throws Error for one that cannot work.
Strings java_arguments(const Isa& isa, const Strings& options);

// For one job. What it runs for a test does not depend on the tests that it has run before.
class JavaVm {
 public:
  // The launch has those arguments and files. Throws Error if the VM does not start.
  explicit JavaVm(Launch launch);
  JavaVm(const JavaVm& started);  // For another job. It needs no start of its own.
  JavaVm& operator=(const JavaVm&) = delete;
  ~JavaVm() = default;

  bool has_tier(Tier tier) const { return tier < base_.tiers; }  // The user's options can take a compiler away.
  static std::uint64_t usual_rounds(Tier tier);

  // Afterwards the machine has a snapshot, from which a schedule runs the next round, unless warm-up has ended the VM.
  void warm_up(const JavaTest& test, const Stubs& stubs, Tier tier, std::uint64_t rounds);
  // The name of an actor's method that is not in that tier now, or nothing.
  std::string actor_outside(const JavaTest& test, Tier tier);

  const Launch& launch() const { return launch_; }
  Machine& machine() { return machine_; }

 private:
  // A snapshot that waits for the cue after these.
  struct Stage {
    Strings cues;
    std::shared_ptr<const Snapshot> snapshot;
  };
  struct Base {
    Launch launch;
    Stage stage{};
    std::size_t tiers = 0;
    Address uses_compiler = 0;  // These three are of the VM's options.
    Address highest_level = 0;
    Address threshold = 0;
  };

  void run_cue(const Stage& from, const std::string& cue, Harness harness = {});
  Stage keep_stage();
  std::string compile_up_to(int level) const;
  std::string stop_compiling() const;
  std::string rehearsal(const std::string& new_result) const;

  Base base_;
  Stage with_result_;  // Of the latest test.
  Launch launch_;
  Machine machine_;
};

}  // namespace fastlock::explorer::jcstress
