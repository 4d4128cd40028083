// Tells a search which preemptions it may leave out, and checks that it was right to.
#include "explorer/search/exhaustive/race_watch.hpp"

namespace fastlock::explorer {

void RaceWatch::save(Mark& mark) const {
  mark.stretches = stretches_;
  mark.uses = uses_.size();
}

void RaceWatch::return_to(const Mark& mark) {
  stretches_ = mark.stretches;
  uses_.resize(mark.uses);
}

// Only the first conflict counts, because it may order the later ones, as a lock's word does for its data. Of the steps
// that it meets the last is blamed, because a preemption just before that one may show that the others never race.
Address RaceWatch::step_that_races(const Stretch& stretch, const StateSpace::Step& other) const {
  if (other.reaches_every_thread) return stretch.last_step;
  const auto last_step_where = [&](auto races) {
    for (std::size_t index = stretch.end; index-- > stretch.begin;) {
      if (races(uses_[index].use)) return uses_[index].step;
    }
    return Address{0};
  };
  for (const CellUse& use : other.uses) {
    if (!use.is_contended) continue;  // A conflict would have made it so.
    const auto conflicts = [&](const CellUse& own) { return own.cell == use.cell && (own.writes || use.writes); };
    if (const Address step = last_step_where(conflicts)) return step;
  }
  return other.changes_layout ? last_step_where([this](const CellUse& own) { return space_.has_taken_away(own); }) : 0;
}

// A loop that only repeats its steps must not put a preemption off for ever, or keep its states from repeating.
bool RaceWatch::goes_further(const Stretch& stretch, const StateSpace::Step& step) const {
  const auto earlier = std::span(uses_).subspan(stretch.begin, stretch.end - stretch.begin);
  return std::ranges::any_of(step.uses, [&](const CellUse& use) {
    const auto is_same = [&](const StepsUse& own) { return own.step == step.pc && own.use.cell == use.cell; };
    return use.is_contended && std::ranges::none_of(earlier, is_same);
  });
}

void RaceWatch::extend(Stretch& stretch, const StateSpace::Step& step) {
  if (stretch.last_step == 0) stretch = {.begin = uses_.size(), .hash = 1};
  for (const CellUse& use : step.uses) {
    uses_.push_back({use, step.pc});
    stretch.hash += hash_of(use.cell, use.writes);
  }
  stretch.end = uses_.size();
  stretch.last_step = step.pc;
}

bool RaceWatch::follow(const StateSpace::Step& step, bool follows_choice) {
  if (step.thread == nobody) return false;
  if (stretches_.size() <= step.thread) stretches_.resize(step.thread + 1U);
  Stretch& own = stretches_[step.thread];
  for (Stretch& stretch : stretches_) {
    if (&stretch == &own || stretch.last_step == 0) continue;
    if (const Address racing = step_that_races(stretch, step)) {
      note_race(racing);
      stretch = {};
    }
  }
  if (!follows_choice || !step.is_local || racing_steps_.contains(step.pc) || !goes_further(own, step)) {
    own = {};
    return false;
  }
  extend(own, step);
  return true;
}

std::uint64_t RaceWatch::hash() const {
  std::uint64_t sum = 0;
  for (std::size_t thread = 0; thread < stretches_.size(); ++thread)
    sum += stretches_[thread].last_step == 0 ? 0 : hash_of(thread, stretches_[thread].hash);
  return sum;
}

}  // namespace fastlock::explorer
