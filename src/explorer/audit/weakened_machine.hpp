// Runs schedules of one launch with one site weakened, or with none, and sees which sites they execute.
#pragma once

#include <optional>
#include <unordered_map>

#include "explorer/audit/generated_code.hpp"
#include "explorer/audit/sites.hpp"
#include "explorer/machine/machine.hpp"
#include "explorer/program/interceptor.hpp"
#include "explorer/search/exhaustive/exhaustive.hpp"
#include "explorer/search/schedule_loop.hpp"

namespace fastlock::explorer {

// What the schedules of a launch are like with nothing weakened.
struct Survey {
  enum class Reach : std::uint8_t { not_at_all, in_start_up, in_schedule };

  std::vector<Reach> reach;  // Of each site.
  Knowledge known;
  std::uint64_t most_steps = 0;

  // A weakened program may run for ever. That proves nothing, so it need not take long.
  std::uint64_t step_limit() const { return 1'000'000 + 10 * most_steps; }
};

// A schedule that does not pass although nothing is weakened.
struct UnweakenedEnding {
  Ending ending;
};

class WeakenedMachine final : Interceptor {
 public:
  // The sites and the launch's program must outlive it.
  WeakenedMachine(const Launch& launch, const BarrierSites& sites,
                  const std::shared_ptr<const Snapshot>& snapshot = {});

  // Both throw UnweakenedEnding. Each result depends on nothing but the arguments.
  Survey survey(std::uint64_t schedules, std::uint64_t seed);
  // How the first failing schedule ended, if one did.
  std::optional<Verdict> search_without(std::size_t site, const Survey& survey, std::uint64_t schedules,
                                        std::uint64_t seed);

  // With the site weakened, or with none. A failure is one whose choices pass with nothing weakened, or else this
  // throws UnweakenedEnding. It leaves the machine fit for nothing but reach().
  ExhaustiveResult exhaust_without(std::optional<std::size_t> site, const ExhaustiveOptions& options);
  Survey::Reach reach(std::size_t site) const { return reach_[site]; }

  // Those that its schedules have run so far. It leaves the machine fit for nothing else.
  GeneratedBarriers generated_barriers() { return generated_.barriers(machine_, launch_); }

 private:
  const Instruction* intercept(Address pc, ThreadId thread, bool in_schedule) override;
  const Instruction* intercept_generated(Address pc, ThreadId thread);
  void run(Strategy& strategy, const Budget& budget, const OutcomeVisitor& visit);
  void require_pass_unweakened(const Outcome& failure);
  Address follow_calls(Address pc, ThreadId thread, bool is_entry);

  struct Watched {
    const Instruction* instruction = nullptr;
    bool is_entry = false;
    std::vector<std::pair<Address, std::size_t>> sites{};  // With the call that each needs, or zero.
    Instruction weakened{};                                // A checkpoint may point to it, so each address has its own.
  };

  const BarrierSites& sites_;
  Launch launch_;
  std::unordered_map<Address, Watched> watched_;
  GeneratedCodeWatch generated_;
  std::vector<Survey::Reach> reach_;
  std::optional<std::size_t> weakened_;
  Machine machine_;
};

}  // namespace fastlock::explorer
