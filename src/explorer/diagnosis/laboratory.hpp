// Runs experiments on a failing program: schedules with a log, and schedules in which instructions have been changed.
#pragma once

#include <unordered_map>

#include "explorer/machine/machine.hpp"
#include "explorer/report/cause.hpp"
#include "explorer/search/search.hpp"

namespace fastlock::explorer {

// An instruction as one line of the source reaches it. `call` is that line's call of a helper, or 0.
struct CodePlace {
  Address pc = 0;
  Address call = 0;
  Address bytecode = 0;  // In an interpreter, the one that it is carrying out.

  auto operator<=>(const CodePlace&) const = default;
};

// A Remedy, as it applies to every schedule. Inlining makes several places of one line.
struct Change {
  Remedy::Kind kind = Remedy::Kind::window;
  std::set<CodePlace> places{};  // Those that change, or at which a window closes.
  std::set<CodePlace> openings{};
  std::size_t window_points = 0;  // A window closes after this many points, if it has not yet.
};

class Laboratory final : Interceptor {
 public:
  // The snapshot may be null.
  Laboratory(const Launch& launch, const std::shared_ptr<const Snapshot>& snapshot);

  void set_contended(const std::vector<Address>& cells);
  const std::vector<Address>& contended() const { return contended_; }
  // Cuts off schedules that run far longer than this one. A failure may end a program early, so the first such schedule
  // may run on, and sets the measure if it passes.
  void limit_steps_by(const Outcome& failure);
  // They last until the next call. Their code must have been loaded in the last run.
  void apply(std::vector<Change> changes);

  Outcome run(Policy& policy, std::uint64_t most_steps = UINT64_MAX);
  Outcome run(const std::vector<Choice>& choices);
  // These fill log() afresh.
  Outcome observe(Policy& policy);
  Outcome observe(const std::vector<Choice>& choices);

  struct Trial {
    std::uint64_t schedules = 0;  // At most; and afterwards, how many were run to an end.
    std::uint64_t steps = 0;      // It stops once it has run this many.
    bool may_reorder = true;
    std::uint64_t seed = 0;
    std::uint64_t steps_of_each = UINT64_MAX;  // A schedule is cut off after these, and does not count.
  };
  // A random search for a schedule that `wanted` accepts. If there is one, contended() is then as it was for that.
  std::optional<Outcome> search(Trial& trial, const std::function<bool(const Outcome&)>& wanted);

  Address pc() const { return machine_.pc(); }
  const EventLog& log() const { return log_; }
  const Names& names();
  const Isa& isa() const { return *launch_.program->isa; }
  const Instruction& instruction_at(Address pc);
  std::string text_at(Address pc) { return machine_.text_at(pc); }

 private:
  class HeldWindows;
  const Instruction* intercept(Address pc, ThreadId thread, bool in_schedule) override;
  void watch(const CodePlace& place);

  struct Progress {
    std::set<Address> calls;  // The watched ones that it is inside.
    std::size_t window_points = 0;
    Address pc = 0;         // Its latest watched instruction,
    bool was_held = false;  // and whether a window was open before that.
  };

  Launch launch_;
  EventLog log_;
  std::vector<Module> modules_;
  std::optional<Names> names_;
  std::vector<Address> contended_;
  std::uint64_t step_limit_ = limits::most_steps;
  bool one_may_run_on_ = false;

  std::vector<Change> changes_;
  std::unordered_map<Address, Instruction> watched_;
  std::unordered_map<Address, Address> calls_by_return_;
  std::map<ThreadId, Progress> threads_;
  Instruction changed_;
  Machine machine_;
};

}  // namespace fastlock::explorer
