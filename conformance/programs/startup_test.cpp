// How the options are chosen. Each case runs in a child of a process that never uses the library.
#include <pthread.h>
#include <ucontext.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <iterator>
#include <stdexcept>
#include <string>
#include <thread>

#include <fastlock/fastlock.hpp>

#include "support/child.hpp"
#include "support/lock_checks.hpp"
#include "support/mode.hpp"
#include "support/run_cases.hpp"

namespace conformance {
namespace {

using fastlock::Guard;
using fastlock::Header;
using fastlock::Mode;
using fastlock::State;

// NOLINTBEGIN(concurrency-mt-unsafe): the child has one thread.
void set_environment(const char* mode, const char* verify_heavy) {
  mode != nullptr ? setenv("FASTLOCK_MODE", mode, 1) : unsetenv("FASTLOCK_MODE");
  verify_heavy != nullptr ? setenv("FASTLOCK_VERIFY_HEAVY", verify_heavy, 1) : unsetenv("FASTLOCK_VERIFY_HEAVY");
}
// NOLINTEND(concurrency-mt-unsafe)

State state_under_guard() {
  Header header;
  const Guard held(header);
  return header.state();
}

template <class Error>
std::string error_of(const Callback<void()>& body) {
  try {
    body();
    return "no error";
  } catch (const Error& error) {
    return error.what();
  }
}

void lock_a_forged_fast_locked_header() {
  Header header;
  reinterpret_cast<std::atomic<std::uint64_t>&>(header) = 1;
  EXPECT_FALSE(header.try_lock());
}

TEST(ModesStartup, TheEnvironmentChoosesTheMode) {
  in_forked_child(
      [] { EXPECT_EQ(state_under_guard(), by_mode(State::fast_locked, State::stack_locked, State::inflated)); });
}

TEST(ModesStartup, BlanksAndLetterCaseDoNotMatterAndNothingMeansLightweight) {
  for (const auto& [value, state] : {std::pair<const char*, State>{" Heavy\r\n", State::inflated},
                                     {"\tLEGACY", State::stack_locked},
                                     {"", State::fast_locked},
                                     {nullptr, State::fast_locked}}) {
    in_forked_child([&] {
      set_environment(value, " FALSE ");
      EXPECT_EQ(state_under_guard(), state);
    });
  }
}

TEST(ModesStartup, ConfigureOverridesEvenABadEnvironment) {
  in_forked_child([chosen = mode()] {
    const State expected = by_mode(State::fast_locked, State::stack_locked, State::inflated);
    set_environment("nonsense", "nonsense");
    // None of these is a use.
    Header header(1);
    EXPECT_EQ(header.payload() + header.hold_count() + fastlock::stats().live_monitors, 1U);
    EXPECT_TRUE(fastlock::thread_dump().threads.empty() && !fastlock::interrupted());
    fastlock::configure({.mode = chosen});
    EXPECT_EQ(state_under_guard(), expected);
  });
}

TEST(MisuseStartup, ABadEnvironmentIsRefusedByNameAndLocksNothing) {
  in_forked_child([] {
    Header header;
    const auto error = [&](const char* mode, const char* verify_heavy) {
      set_environment(mode, verify_heavy);
      return error_of<std::invalid_argument>([&] { header.lock(); });
    };
    EXPECT_EQ(error("light", ""), "fastlock: FASTLOCK_MODE is 'light'; valid values: lightweight, legacy, heavy");
    EXPECT_EQ(error("heavy", "2"), "fastlock: FASTLOCK_VERIFY_HEAVY is '2'; valid values: 0, 1, false, true");
    EXPECT_EQ(error("legacy", "1"), "fastlock: FASTLOCK_VERIFY_HEAVY needs FASTLOCK_MODE=heavy");
    EXPECT_EQ(header.state(), State::unlocked);
    fastlock::configure({.mode = Mode::heavy});
    EXPECT_EQ(state_under_guard(), State::inflated);
  });
}

TEST(MisuseStartup, InconsistentOrLateOptionsAreRefusedByName) {
  const std::string late = "fastlock: configure() may be called only once, and before the first use of a lock";
  const auto error = [](const fastlock::Options& options) {
    return error_of<std::logic_error>([&] { fastlock::configure(options); });
  };
  in_forked_child([&] {
    EXPECT_EQ(error({.verify_heavy = true}), "fastlock: Options::verify_heavy needs Mode::heavy");
    // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange)
    EXPECT_EQ(error({.mode = static_cast<Mode>(3)}), "fastlock: Options::mode must be lightweight, legacy or heavy");
    EXPECT_EQ(error({.mode = Mode::legacy}), "no error");
    EXPECT_EQ(error({.mode = Mode::heavy}), late);
    EXPECT_EQ(state_under_guard(), State::stack_locked);
  });
  in_forked_child([&] {
    state_under_guard();
    EXPECT_EQ(error({}), late);
  });
}

TEST(ModesStartupInHeavy, VerifyHeavyFiresOnlyWhenItIsOn) {
  const char* const message = "verify_heavy found a fast-locked header";
  expect_abort(
      [] {
        set_environment("heavy", "true");
        lock_a_forged_fast_locked_header();
      },
      message);
  expect_abort(
      [] {
        set_environment(nullptr, nullptr);
        fastlock::configure({.mode = Mode::heavy, .verify_heavy = true});
        lock_a_forged_fast_locked_header();
      },
      message);
  in_forked_child([] {
    set_environment("heavy", "0");
    lock_a_forged_fast_locked_header();
  });
}

TEST(ModesStartup, TheHooksRunInPairsAroundEachParkWithNoInternalLockHeld) {
  in_forked_child([] {
    std::string calls;
    const auto hook = [&](char mark) {
      // stats() takes every internal lock.
      return [&calls, mark] { calls += fastlock::stats().live_monitors == 1 ? mark : '?'; };
    };
    fastlock::configure({.mode = mode(), .before_block = hook('('), .after_block = hook(')')});
    Header header;
    const Guard held(header);
    header.wait_for(0s);
    EXPECT_EQ(calls, "");
    for (int round = 0; round < 2; ++round) header.wait_for(100us);
    EXPECT_EQ(calls, "()()");
  });
}

TEST(MisuseStartup, AHookThatBlocksOnAHeaderAborts) {
  const auto wait_a_moment = [] {
    Header header;
    const Guard held(header);
    header.wait_for(1ms);
  };
  expect_abort(
      [&] {
        fastlock::configure({.mode = mode(), .before_block = wait_a_moment});
        wait_a_moment();
      },
      "a blocking hook blocked on a Header");
}

// Returns on a new thread, and leaves the caller's asleep on a spare stack.
void move_to_another_thread() {
  static ucontext_t caller;
  static ucontext_t spare;
  alignas(16) static std::array<char, 1 << 18> spare_stack;
  getcontext(&spare);
  spare.uc_stack.ss_sp = spare_stack.data();
  spare.uc_stack.ss_size = spare_stack.size();
  makecontext(&spare, [] { std::thread([] { setcontext(&caller); }).join(); }, 0);
  swapcontext(&caller, &spare);
}

TEST(MisuseStartup, AHookThatReturnsOnAnotherThreadAborts) {
  for (const auto hook : {&fastlock::Options::before_block, &fastlock::Options::after_block}) {
    expect_abort(
        [&] {
          fastlock::Options options{.mode = mode()};
          options.*hook = move_to_another_thread;
          fastlock::configure(options);
          Header header;
          const Guard held(header);
          header.wait_for(1ms);
        },
        "a blocking hook returned on another thread");
  }
}

// They are registered before the first lock, so they would run inside handlers that the library registered only then.
TEST(ModesStartup, AProgramsOwnForkHandlersMayUseLocks) {
  in_forked_child([] {
    static Header header;
    const auto prepare = [] {
      header.lock();
      header.wait_for(0s);
    };
    const auto release = [] { header.unlock(); };
    ASSERT_EQ(pthread_atfork(prepare, release, release), 0);
    state_under_guard();
    in_forked_child([] { EXPECT_EQ(header.state(), State::unlocked); });
    EXPECT_EQ(fastlock::stats().deflations, by_mode(1U, 1U, 2U));
  });
}

std::string threads_and_signal_handlers() {
  std::string found = std::to_string(std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}));
  for (int signal = 1; signal < NSIG; ++signal) {
    struct sigaction action{};
    if (sigaction(signal, nullptr, &action) == 0 && action.sa_handler != SIG_DFL) found += " " + std::to_string(signal);
  }
  return found;
}

TEST(ModesStartup, TheLibraryStartsNoThreadAndInstallsNoSignalHandler) {
  in_forked_child([] {
    const std::string before = threads_and_signal_handlers();
    Header header;
    const Guard held(header);
    header.wait_for(100us);
    fastlock::ThreadHandle::current().interrupt();
    fastlock::thread_dump();
    EXPECT_EQ(threads_and_signal_handlers(), before);
  });
}

}  // namespace
}  // namespace conformance

int main(int argc, char** argv) {
  return conformance::run_cases(argc, argv, conformance::Form::plain, [](conformance::Form) {});
}
