// Finds the cause of a failure by experiment: a change with which the schedule passes, and a further search too.
#include "explorer/diagnosis/diagnose.hpp"

#include "explorer/diagnosis/shrink.hpp"
#include "explorer/diagnosis/suspects.hpp"

namespace fastlock::explorer {
namespace {

constexpr std::size_t most_suspects = 24;  // To try on the schedule.
constexpr std::size_t most_finalists = 5;  // To try in a search.
constexpr std::size_t most_changes = 4;    // At once.
constexpr std::uint64_t most_effort = 200'000'000;

class Detective {
 public:
  Detective(Laboratory& laboratory, const Outcome& failure, std::uint64_t found_in)
      : laboratory_(laboratory),
        original_{failure, laboratory.contended()},
        is_weak_(reorderings(failure.choices) != 0),
        schedules_(std::max<std::uint64_t>(evidence_factor * found_in, 1000)),
        effort_(effort_to_outdo(failure, found_in, most_effort)) {}

  void solve(Diagnosis& diagnosis) {
    const std::vector<Suspect> finalists = cures_for(original_, {});
    if (finalists.empty()) return;
    diagnosis.remedy = finalists.front().remedy;
    spent_ = std::min(spent_, 2 * effort_);  // The best suspect gets its search, however long the schedules are.
    // One change that is enough explains more than several.
    for (const std::size_t most : {std::size_t{1}, most_changes}) {
      for (const Suspect& suspect :
           std::span(finalists).first(most == 1 ? finalists.size() : std::min<std::size_t>(finalists.size(), 2))) {
        std::vector<Suspect> applied{suspect};
        const Completion completion = complete(applied, most);
        diagnosis.clean_search = completion.passes;
        if (most == 1 && &suspect == &finalists.front()) diagnosis.another_fails = completion.another_failed;
        if (diagnosis.clean_search == 0) continue;
        diagnosis.remedy = suspect.remedy;
        for (const Suspect& more : std::span(applied).subspan(1)) diagnosis.more_advice.push_back(more.remedy.advice);
        return;
      }
    }
  }

 private:
  struct Failure {
    Outcome outcome;
    std::vector<Address> contended;
  };

  struct Completion {
    std::uint64_t passes = 0;  // In the search that found no failure, if there was one.
    bool another_failed = false;
  };

  void apply(const std::vector<Suspect>& suspects) {
    std::vector<Change> changes;
    std::ranges::transform(suspects, std::back_inserter(changes), &Suspect::change);
    laboratory_.apply(std::move(changes));
  }

  // The changes, on top of those that are applied, with each of which the schedule passes.
  std::vector<Suspect> cures_for(const Failure& failure, std::vector<Suspect> applied) {
    laboratory_.set_contended(failure.contended);
    apply(applied);
    laboratory_.observe(failure.outcome.choices);
    std::vector<Suspect> suspects = is_weak_ ? suspected_barriers(laboratory_) : suspected_windows(laboratory_);
    suspects.resize(std::min(suspects.size(), most_suspects));
    std::vector<Suspect> cures;
    for (const Suspect& suspect : suspects) {
      if (cures.size() == most_finalists || (spent_ > 3 * effort_ && !cures.empty())) break;
      applied.push_back(suspect);
      apply(applied);
      applied.pop_back();
      const Outcome outcome = laboratory_.run(failure.outcome.choices);
      spent_ += outcome.steps;
      if (outcome.ending.verdict == Verdict::passed) cures.push_back(suspect);
    }
    return cures;
  }

  // Adds changes, up to `most`, until a search passes.
  Completion complete(std::vector<Suspect>& applied, std::size_t most) {
    constexpr unsigned most_rounds = 12;
    bool another_failed = false;
    for (unsigned round = 0; round < most_rounds && spent_ < 3 * effort_; ++round) {
      laboratory_.set_contended(original_.contended);
      apply(applied);
      Laboratory::Trial trial{schedules_, effort_, is_weak_};
      std::uint64_t passes = 0;
      const std::optional<Outcome> other = laboratory_.search(trial, [&](const Outcome& outcome) {
        spent_ += outcome.steps;
        passes += outcome.ending.verdict == Verdict::passed ? 1 : 0;
        return is_failure(outcome.ending.verdict);
      });
      if (!other) return {passes, another_failed};
      another_failed = true;
      const Failure failure{simplify(laboratory_, *other), laboratory_.contended()};
      if (!add_cure(applied, cures_for(failure, applied), most)) break;
    }
    return {0, another_failed};
  }

  // The new failure may only have met another copy of a line that has been changed.
  static bool add_cure(std::vector<Suspect>& applied, const std::vector<Suspect>& cures, std::size_t most) {
    for (const Suspect& cure : cures) {
      const auto same = std::ranges::find(applied, cure.key, &Suspect::key);
      if (same == applied.end()) continue;
      same->change.places.insert(cure.change.places.begin(), cure.change.places.end());
      same->change.openings.insert(cure.change.openings.begin(), cure.change.openings.end());
      same->change.window_points = std::max(same->change.window_points, cure.change.window_points);
      return true;
    }
    if (cures.empty() || applied.size() == most) return false;
    applied.push_back(cures.front());
    return true;
  }

  Laboratory& laboratory_;
  Failure original_;
  bool is_weak_;
  std::uint64_t schedules_;
  std::uint64_t effort_;  // Instructions, for each search. All together get three times that.
  std::uint64_t spent_ = 0;
};

}  // namespace

void diagnose(Laboratory& laboratory, const Outcome& failure, Diagnosis& diagnosis) {
  if (!is_failure(failure.ending.verdict) || !failure.started_threads) return;
  if (failure.ending.verdict == Verdict::livelock && laboratory.log().runtime()) return;  // Each trial would take long.
  laboratory.limit_steps_by(failure);
  Detective(laboratory, failure, diagnosis.found_in).solve(diagnosis);
  laboratory.apply({});
}

}  // namespace fastlock::explorer
