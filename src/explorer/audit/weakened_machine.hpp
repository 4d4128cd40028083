// Runs schedules of one launch with one site weakened, or with none, and sees which sites they execute.
#pragma once

#include <optional>
#include <unordered_map>

#include "explorer/audit/sites.hpp"
#include "explorer/machine/machine.hpp"
#include "explorer/program/interceptor.hpp"
#include "explorer/search/schedule_loop.hpp"

namespace fastlock::explorer {

// What the schedules of a launch are like with nothing weakened.
struct Survey {
  enum class Reach : std::uint8_t { not_at_all, in_start_up, in_schedule };

  std::vector<Reach> reach;  // Of each site.
  Knowledge known;
  std::uint64_t most_steps = 0;
};

// A schedule that does not pass although nothing is weakened.
struct UnweakenedEnding {
  Ending ending;
};

class WeakenedMachine final : Interceptor {
 public:
  // The sites and the launch's program must outlive it.
  WeakenedMachine(const Launch& launch, const BarrierSites& sites);

  // Both throw UnweakenedEnding. Each result depends on nothing but the arguments.
  Survey survey(std::uint64_t schedules, std::uint64_t seed);
  // How the first failing schedule ended, if one did.
  std::optional<Verdict> search_without(std::size_t site, const Survey& survey, std::uint64_t schedules,
                                        std::uint64_t seed);

 private:
  const Instruction* intercept(Address pc, ThreadId thread, bool in_schedule) override;
  void run(Strategy& strategy, const Budget& budget, const OutcomeVisitor& visit);

  struct Watched {
    const Instruction* instruction = nullptr;
    bool is_entry = false;
    std::vector<std::pair<Address, std::size_t>> sites{};  // With the call that each needs, or zero.
  };
  struct Calls {
    Address last_watched = 0;  // Zero once a function has been entered from there.
    Address entered_from = 0;
  };

  const BarrierSites& sites_;
  Launch launch_;
  std::unordered_map<Address, Watched> watched_;
  std::vector<Calls> calls_;  // Of each thread.
  std::vector<Survey::Reach> reach_;
  std::optional<std::size_t> weakened_;
  Instruction weakened_instruction_;
  Machine machine_;
};

}  // namespace fastlock::explorer
