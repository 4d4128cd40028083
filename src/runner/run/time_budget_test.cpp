// TimeBudget, with a clock that the test moves.
#include "runner/run/time_budget.hpp"

#include <gtest/gtest.h>

namespace fastlock::runner {
namespace {

double share_at(TimeBudget& budget, std::size_t remaining, int second) {
  return budget.next_share(remaining, Clock::time_point(std::chrono::seconds(second))).count();
}

TEST(TimeBudget, GivesABatchEvenSharesFromItsFirstCall) {
  TimeBudget budget(Seconds(40));
  EXPECT_DOUBLE_EQ(share_at(budget, 4, 1000), 10);
  EXPECT_DOUBLE_EQ(share_at(budget, 4, 1001), 10);
  EXPECT_DOUBLE_EQ(share_at(budget, 2, 1020), 10);
}

TEST(TimeBudget, AllowsForWhatEachProgramOverruns) {
  TimeBudget budget(Seconds(30));
  EXPECT_DOUBLE_EQ(share_at(budget, 3, 0), 10);
  EXPECT_DOUBLE_EQ(share_at(budget, 2, 12), 7);  // Half of the 18 s that are left, less 2 s to start.
}

TEST(TimeBudget, LeavesHalfAShareAfterAHang) {
  TimeBudget budget(Seconds(30));
  share_at(budget, 3, 0);
  EXPECT_DOUBLE_EQ(share_at(budget, 2, 130), 5);
}

}  // namespace
}  // namespace fastlock::runner
