#include "thread/reply_spin.hpp"

#include <gtest/gtest.h>

#include <vector>

namespace fastlock_internal {
namespace {

std::vector<int> waits_that_spin(ReplySpin& policy, int waits, bool replied) {
  std::vector<int> spun;
  for (int wait = 0; wait < waits; ++wait) policy.maybe([&] { return spun.push_back(wait), replied; });
  return spun;
}

TEST(ReplySpin, BecomesRareWithoutRepliesAndComesBackWithOne) {
  ReplySpin policy;
  EXPECT_EQ(waits_that_spin(policy, 2400, false), (std::vector{0, 4, 20, 84, 340, 1364, 2388}));
  EXPECT_EQ(waits_that_spin(policy, 1015, true), (std::vector{1012, 1013, 1014}));
  EXPECT_EQ(waits_that_spin(policy, 5, false), (std::vector{0, 4}));
}

}  // namespace
}  // namespace fastlock_internal
