// Runs every schedule within some bounds, depth first, and skips those that go on from a state it has been in.
#pragma once

#include <set>

#include "explorer/machine/states/state_space.hpp"
#include "explorer/search/exhaustive/exhaustive.hpp"
#include "explorer/search/exhaustive/race_watch.hpp"
#include "explorer/search/exhaustive/state_table.hpp"

namespace fastlock::explorer {

class DepthFirst final : Policy {
 public:
  // What it finds and counts goes into `result`. The machine has finished its start-up.
  DepthFirst(Machine& machine, const ExhaustiveOptions& options, ExhaustiveResult& result);

  // Both return whether a further search is worth while. The first learns what it can from random schedules.
  bool sample(std::uint64_t first, std::uint64_t end);
  bool search(Bounds bounds);

 private:
  struct Decision {
    Choice at;
    std::uint32_t count;
    std::uint32_t taken = 0;
    bool is_needed = true;  // Otherwise its default leads to all that the other answers would.
  };
  struct Stop {
    std::size_t decisions = 0;  // That came before it.
    Bounds left;
    std::size_t threads = 0;
    StateSpace::Checkpoint checkpoint;
    RaceWatch::Mark races;
  };

  std::uint32_t choose(const Choice& at, std::uint32_t count) override;
  ThreadId choose_thread(const Choice& at, Turn turn, std::span<const ThreadId> runnable) override;
  ThreadId choose_before(const Choice& at, const Upcoming& upcoming, std::span<const ThreadId> runnable) override;
  std::uint32_t decide(const Choice& at, std::uint32_t count, Bounds::Count* bound);
  std::uint32_t choose_access(const Choice& at, std::uint32_t count);
  bool has_only_reorderings_left() const { return left_.preemptions == 0 && left_.spurious == 0; }
  void look_for_barrier();

  bool at_turn(Turn turn);
  bool may_skip_point();
  void follow_step();
  bool visit_state(Turn turn);
  void keep_stop(Turn turn);
  bool is_in_trusted_code() const;
  void check_caps();
  bool give_up(std::string why);

  void start_pass();
  bool pass();
  bool run_next();
  bool review(bool has_ended);
  bool backtrack();

  Machine& machine_;
  const ExhaustiveOptions& options_;
  ExhaustiveResult& result_;
  StateSpace space_;
  RaceWatch races_{space_};
  std::set<Address> contended_;
  std::vector<Address> told_;  // Those of them that the machine has.
  bool has_learnt_ = false;    // Then this pass may have missed something.
  bool is_sampling_ = false;
  std::uint64_t first_clock_reads_;

  Bounds bounds_;
  StateTable table_;
  std::vector<Decision> decisions_;
  std::deque<Stop> stops_;  // Kept beyond stop_count_, for the room in them.
  std::size_t stop_count_ = 0;
  std::uint32_t run_ = 0;

  // The run that is under way.
  std::size_t decided_ = 0;
  Bounds left_;
  std::size_t threads_ = 0;
  bool could_reorder_ = false;  // At the last turn.
  bool is_circling_ = false;    // It has come back to one of its own states, whose choices are in hand already.
  bool skips_turn_ = false;
  std::optional<std::size_t> open_point_;  // The decision not to preempt the step that is under way.
  std::vector<std::size_t> open_loads_;    // Decisions on a late load that nobody could see, if a barrier came next.
  std::uint64_t barriers_seen_ = 0;
  bool follows_barrier_ = false;
  unsigned skipped_points_ = 0;
  std::uint64_t yields_at_new_state_ = 0;
};

}  // namespace fastlock::explorer
