#include "adapters/fastlock.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <iterator>
#include <memory>
#include <utility>
#include <vector>

#include "settings.hpp"
#include "side_table.hpp"
#include "spin_limits.hpp"
#include "support/mode.hpp"

namespace conformance {
namespace {

struct HeldGuard {
  const fastlock::Header* header;
  std::unique_ptr<fastlock::Guard> guard;
};

thread_local std::vector<HeldGuard> guards;

std::atomic<int> met_stack_lock{0};
std::uint64_t earlier_inflations = 0;
std::size_t expected_monitors = 0;

// In legacy mode, every cause but `mode` needs a stack-locked header.
std::uint64_t inflations_of_stack_locks() {
  const fastlock::Stats::Inflations inflations = fastlock::stats().inflations;
  return inflations.total() - inflations.mode;
}

}  // namespace

void Adapter::note_stack_lock() const {
  if (header_.state() == fastlock::State::stack_locked) met_stack_lock.store(1, std::memory_order_relaxed);
}

void Adapter::lock_through_guard() { guards.push_back({&header_, std::make_unique<fastlock::Guard>(header())}); }

void Adapter::unlock_through_guard() {
  const auto newest = std::ranges::find(guards.rbegin(), guards.rend(), &header_, &HeldGuard::header);
  if (newest == guards.rend()) {
    header().unlock();  // A hold from try_lock(), or a misuse.
  } else {
    guards.erase(std::next(newest).base());
  }
}

bool Adapter::has_scoped_form() { return mode() == fastlock::Mode::legacy; }

void Adapter::set_up(bool use_scoped_form, const BlockHooks& hooks) {
  scoped = use_scoped_form;
  // NOLINTBEGIN(concurrency-mt-unsafe): nothing sets these.
  fastlock::Options options =
      fastlock_internal::options_from_environment(std::getenv("FASTLOCK_MODE"), std::getenv("FASTLOCK_VERIFY_HEAVY"));
  // NOLINTEND(concurrency-mt-unsafe)
  options.before_block = hooks.before;
  options.after_block = hooks.after;
  fastlock::configure(options);
}

void Adapter::set_eager(bool eager) {
  using fastlock_internal::SpinLimits;
  fastlock_internal::spin_limits = eager ? SpinLimits{1, 1, 1, 1, 1, 1, 1} : SpinLimits{};
}

std::string Adapter::describe_threads() { return to_string(fastlock::thread_dump()); }

// stats() takes every bucket's lock, which would be most of the instructions in one of the explorer's schedules.
std::string Adapter::find_leftovers() {
  std::size_t monitors = 0;
  for (const auto& bucket : fastlock_internal::side_table.buckets()) monitors += bucket.monitors.size();
  return monitors == 0 ? "" : std::to_string(monitors) + " monitors outlived their last user";
}

void Adapter::begin_case() {
  in_scoped_case = scoped;
  met_stack_lock = 0;
  earlier_inflations = inflations_of_stack_locks();
  expected_monitors = fastlock::stats().live_monitors;
}

void Adapter::expect_monitors_left(std::size_t count) { expected_monitors += count; }

std::string Adapter::end_case() {
  // The counter covers for a header that was stack-locked just after the adapter had looked.
  if (scoped && met_stack_lock == 0 && inflations_of_stack_locks() == earlier_inflations) {
    return "no call met a stack-locked header, so the scoped form of this case shows nothing";
  }
  const std::size_t live = fastlock::stats().live_monitors;
  if (live == expected_monitors) return "";
  return std::to_string(live) + " monitors are live after the case, and " + std::to_string(expected_monitors) +
         " should be";
}

}  // namespace conformance
