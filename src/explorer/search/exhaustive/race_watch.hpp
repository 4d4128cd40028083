// Tells a search which preemptions it may leave out, and checks that it was right to.
//
// A preemption can be put off from one point to the next, if the step between them commutes with all that other threads
// do until its thread runs again. So each thread's latest steps of that kind are checked for as long as it is away.
// One that fails the check races, and so from then on does any step that ends at the same instruction.
#pragma once

#include <unordered_set>

#include "explorer/machine/states/state_space.hpp"

namespace fastlock::explorer {

class RaceWatch {
 public:
  explicit RaceWatch(const StateSpace& space) : space_(space) {}

  // A thread's latest steps, back to the last one that a preemption could come before.
  struct Stretch {
    std::size_t begin = 0;  // In uses_.
    std::size_t end = 0;
    Address last_step = 0;  // Its pc, or 0 if there is none.
    std::uint64_t hash = 0;
  };
  struct Mark {
    std::vector<Stretch> stretches;  // By thread.
    std::size_t uses = 0;
  };
  void save(Mark& mark) const;
  void return_to(const Mark& mark);

  // Takes in every step. Returns whether a preemption just before it, if there could be one, may be put off.
  bool follow(const StateSpace::Step& step, bool follows_choice);
  void note_race(Address step) { has_learnt_ = racing_steps_.insert(step).second || has_learnt_; }
  std::uint64_t hash() const;  // Of what is still to be checked.

  // Whether it has found a race since the last call. Then a preemption that it let the search leave out was needed.
  bool has_learnt() { return std::exchange(has_learnt_, false); }

 private:
  struct StepsUse {
    CellUse use;
    Address step;
  };

  Address step_that_races(const Stretch& stretch, const StateSpace::Step& other) const;
  bool goes_further(const Stretch& stretch, const StateSpace::Step& step) const;
  void extend(Stretch& stretch, const StateSpace::Step& step);

  const StateSpace& space_;
  std::unordered_set<Address> racing_steps_;
  std::vector<StepsUse> uses_;
  std::vector<Stretch> stretches_;
  bool has_learnt_ = false;
};

}  // namespace fastlock::explorer
