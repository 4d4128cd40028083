// Runs the conformance suites, with the adapter reporting each block to its Actor.
#include <gtest/gtest.h>

#include "adapters/fastlock.hpp"
#include "harness/actor.hpp"
#include "harness/run_cases.hpp"
#include "harness/watchdog.hpp"

namespace {

using conformance::Adapter;

// Listeners hear of a test's end in reverse order, so a failure here reaches the printer.
class AdapterChecks : public testing::EmptyTestEventListener {
  void OnTestStart(const testing::TestInfo&) override { Adapter::begin_case(); }
  void OnTestEnd(const testing::TestInfo&) override { EXPECT_EQ(Adapter::end_case(), ""); }
};

}  // namespace

int main(int argc, char** argv) {
  return conformance::run_cases(argc, argv, Adapter::has_scoped_form(), [](bool scoped) {
    conformance::start_watchdog();
    Adapter::set_up(scoped, conformance::Actor::before_block, conformance::Actor::after_block);
    testing::UnitTest::GetInstance()->listeners().Append(new AdapterChecks);
  });
}
