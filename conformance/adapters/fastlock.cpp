#include "adapters/fastlock.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <exception>
#include <iterator>
#include <memory>
#include <utility>
#include <vector>

#include "settings.hpp"
#include "side_table.hpp"
#include "spin_limits.hpp"
#include "support/mode.hpp"
#include "support/test_fiber.hpp"

namespace conformance {
namespace {

struct HeldGuard {
  const fastlock::Header* header;
  std::unique_ptr<fastlock::Guard> guard;
};

thread_local std::vector<HeldGuard> guards;

BlockHooks block_hooks;

TestFiber& own_fiber() {
  thread_local TestFiber fiber;
  thread_local const Mounted mounted(fiber.owner());
  return fiber;
}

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

void Adapter::mount_own_fiber() { own_fiber(); }

bool Adapter::call_on_fiber(const Callback<bool()>& call) {
  TestFiber& fiber = own_fiber();
  bool result = false;
  std::exception_ptr thrown;
  fiber.owner().unmount();
  bool has_ended = fiber.start([&] {
    try {
      result = call();
    } catch (...) {
      thrown = std::current_exception();
    }
  });
  for (; !has_ended; has_ended = fiber.resume_on_new_thread()) {
    block_hooks.before();
    fiber.await_unpark();
    block_hooks.after();
  }
  fiber.owner().mount();
  if (thrown) std::rethrow_exception(thrown);
  return result;
}

void Adapter::lock_in_form() {
  if (form == Form::scoped) {
    guards.push_back({&header_, std::make_unique<fastlock::Guard>(header())});
  } else {
    call_on_fiber([this] { return header_.lock(), true; });
  }
}

void Adapter::unlock_in_form() {
  const auto newest = std::ranges::find(guards.rbegin(), guards.rend(), &header_, &HeldGuard::header);
  if (newest == guards.rend()) {
    header().unlock();  // A fiber's hold, one from try_lock(), or a misuse.
  } else {
    guards.erase(std::next(newest).base());
  }
}

Form Adapter::second_form() { return mode() == fastlock::Mode::legacy ? Form::scoped : Form::on_fibers; }

void Adapter::set_up(Form a_form, const BlockHooks& hooks) {
  form = a_form;
  block_hooks = hooks;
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
  fastlock_internal::spin_limits = eager ? SpinLimits{1, 1, 1, 1, 1, 1, 1, 1} : SpinLimits{};
}

std::string Adapter::describe_threads() { return to_string(fastlock::thread_dump()); }

// stats() takes every bucket's lock, which would be most of the instructions in one of the explorer's schedules.
std::string Adapter::find_leftovers() {
  std::size_t monitors = 0;
  for (const auto& bucket : fastlock_internal::side_table.buckets()) monitors += bucket.monitors.size();
  return monitors == 0 ? "" : std::to_string(monitors) + " monitors outlived their last user";
}

void Adapter::begin_case() {
  in_case_of_second_form = form != Form::plain;
  met_stack_lock = 0;
  earlier_inflations = inflations_of_stack_locks();
  expected_monitors = fastlock::stats().live_monitors;
}

void Adapter::expect_monitors_left(std::size_t count) { expected_monitors += count; }

std::string Adapter::end_case() {
  // The counter covers for a header that was stack-locked just after the adapter had looked.
  if (form == Form::scoped && met_stack_lock == 0 && inflations_of_stack_locks() == earlier_inflations) {
    return "no call met a stack-locked header, so the scoped form of this case shows nothing";
  }
  const std::size_t live = fastlock::stats().live_monitors;
  if (live == expected_monitors) return "";
  return std::to_string(live) + " monitors are live after the case, and " + std::to_string(expected_monitors) +
         " should be";
}

}  // namespace conformance
