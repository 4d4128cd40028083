// Runs the conformance suites, with the adapter reporting each block to its Actor.
#include <gtest/gtest.h>

#include "adapters/adapter.hpp"
#include "support/actor.hpp"
#include "support/fork_server.hpp"
#include "support/run_cases.hpp"
#include "support/watchdog.hpp"

namespace {

using conformance::Actor;
using conformance::Adapter;

// Listeners hear of a test's end in reverse order, so a failure here reaches the printer.
class AdapterChecks : public testing::EmptyTestEventListener {
  void OnTestStart(const testing::TestInfo&) override { Adapter::begin_case(); }
  void OnTestEnd(const testing::TestInfo&) override { EXPECT_EQ(Adapter::end_case(), ""); }
};

// Before the cases register themselves, because QEMU throws away what it has translated when the second thread starts.
[[gnu::constructor(200)]] void start_early() {
  if (!conformance::is_fork_server()) conformance::start_watchdog(Adapter::describe_threads);
}

}  // namespace

int main(int argc, char** argv) {
  const bool is_forked = conformance::is_fork_server();
  return conformance::run_cases(argc, argv, Adapter::second_form(), [is_forked](conformance::Form form) {
    if (is_forked) conformance::start_watchdog(Adapter::describe_threads);
    conformance::test_has_failed = testing::Test::HasFailure;
    Adapter::set_up(form, {Actor::before_block, Actor::after_block, Actor::expect_block});
    testing::UnitTest::GetInstance()->listeners().Append(new AdapterChecks);
  });
}
