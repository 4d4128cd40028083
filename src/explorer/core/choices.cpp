// Records decisions, repeats them from a list, or draws them at random.
#include "explorer/core/choices.hpp"

#include <algorithm>
#include <tuple>

namespace fastlock::explorer {
namespace {

bool earlier(const Choice& a, const Choice& b) {
  return std::tie(a.kind, a.thread, a.index) < std::tie(b.kind, b.thread, b.index);
}

constexpr std::size_t slot(ChoiceKind kind) { return static_cast<std::size_t>(kind); }
constexpr std::uint64_t priority_range = 1 << 30;

}  // namespace

ScriptedPolicy::ScriptedPolicy(std::vector<Choice> script) : script_(std::move(script)) {
  std::ranges::sort(script_, earlier);
}

std::uint32_t ScriptedPolicy::value_at(const Choice& at) const {
  const auto found = std::ranges::lower_bound(script_, at, earlier);
  return found == script_.end() || earlier(at, *found) ? 0 : found->value;
}

std::uint32_t ScriptedPolicy::choose(const Choice& at, std::uint32_t count) {
  return std::min(value_at(at), count - 1);
}

ThreadId ScriptedPolicy::choose_thread(const Choice& at, Turn, std::span<const ThreadId> runnable) {
  const auto found = std::ranges::find(runnable, value_at(at) - 1);
  return found == runnable.end() ? nobody : *found;
}

RandomPolicy::RandomPolicy(std::uint64_t seed, std::uint32_t expected_points, bool may_reorder)
    : state_(seed), strategy_(static_cast<Strategy>(below(3))) {
  percent_[slot(ChoiceKind::thread)] = one_of({3, 10, 30, 60});
  if (may_reorder) {
    percent_[slot(ChoiceKind::miss)] = percent_[slot(ChoiceKind::futex_miss)] = one_of({5, 30, 50, 85});
    percent_[slot(ChoiceKind::stale)] = one_of({0, 20, 50, 85});
    percent_[slot(ChoiceKind::late)] = one_of({0, 0, 30, 70});
    percent_[slot(ChoiceKind::commit)] = one_of({0, 0, 0, 50});
  }
  // Most schedules have no spurious event, since a spurious wake-up can hide a lost one.
  percent_[slot(ChoiceKind::fail_store)] = one_of({0, 0, 0, 25});
  percent_[slot(ChoiceKind::false_wake)] = one_of({0, 0, 0, 25});
  percent_[slot(ChoiceKind::skip_time)] = one_of({0, 2, 10, 40});
  ignored_yields_ = one_of({0, 0, 0, 0, 0, 4, 30, 150});
  if (strategy_ == Strategy::change_points) {
    change_points_.resize(1 + below(4));
    for (std::uint32_t& point : change_points_) point = below(std::max(expected_points, 1U));
  }
}

std::uint32_t RandomPolicy::below(std::uint64_t bound) {
  state_ += 0x9e3779b97f4a7c15;
  return static_cast<std::uint32_t>((mix(state_) >> 32) * bound >> 32);
}

std::uint32_t RandomPolicy::choose(const Choice& at, std::uint32_t count) {
  return chance(percent_.at(slot(at.kind))) ? 1 + below(count - 1) : 0;
}

ThreadId RandomPolicy::choose_thread(const Choice& at, Turn turn, std::span<const ThreadId> runnable) {
  if (turn == Turn::yield && ignored_yields_ != 0) {
    --ignored_yields_;
    return at.thread;
  }
  const bool must_leave = turn != Turn::point;
  if (strategy_ == Strategy::random_walk) return walk(at.thread, must_leave, runnable);
  return by_priority(at.thread, turn == Turn::yield, runnable);
}

ThreadId RandomPolicy::walk(ThreadId current, bool must_leave, std::span<const ThreadId> runnable) {
  if (!must_leave && !chance(percent_[slot(ChoiceKind::thread)])) return current;
  ThreadId next = current;
  while (next == current) next = runnable[below(runnable.size())];
  return next;
}

// Probabilistic concurrency testing (Burckhardt and others, 2010), and a variant that keeps drawing priorities.
ThreadId RandomPolicy::by_priority(ThreadId current, bool must_leave, std::span<const ThreadId> runnable) {
  while (priorities_.size() <= std::max(current, runnable.back())) priorities_.push_back(below(priority_range));
  if (must_leave || std::ranges::count(change_points_, points_) != 0) {
    priorities_[current] = --lowest_priority_;
  } else if (strategy_ == Strategy::new_priorities) {
    priorities_[current] = below(priority_range);
  }
  ++points_;
  return *std::ranges::max_element(runnable,
                                   [this](ThreadId a, ThreadId b) { return priorities_[a] < priorities_[b]; });
}

void Choices::start(Policy& policy) {
  policy_ = &policy;
  defaults_only_ = false;
  counts_.clear();
  made_.clear();
  points_ = 0;
}

Choice Choices::next(ChoiceKind kind, ThreadId thread) {
  if (counts_.size() <= thread) counts_.resize(thread + 1U);
  return {kind, thread, counts_[thread][slot(kind)]++, 0};
}

std::uint32_t Choices::choose(ChoiceKind kind, ThreadId thread, std::uint32_t count) {
  Choice choice = next(kind, thread);
  if (count < 2 || !open()) return 0;
  choice.value = policy_->choose(choice, count);
  if (choice.value != 0) made_.push_back(choice);
  return choice.value;
}

ThreadId Choices::choose_thread(ThreadId current, Turn turn, std::span<const ThreadId> runnable, ThreadId usual) {
  Choice choice = next(ChoiceKind::thread, current);
  if (runnable.size() < 2 || !open()) return usual;
  ++points_;
  const ThreadId chosen = policy_->choose_thread(choice, turn, runnable);
  if (chosen == nobody || chosen == usual) return usual;
  choice.value = chosen + 1U;
  made_.push_back(choice);
  return chosen;
}

}  // namespace fastlock::explorer
