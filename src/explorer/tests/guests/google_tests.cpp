// A GoogleTest program, as its users build one.
#include <fastlock/explore.h>
#include <gtest/gtest.h>

#include <atomic>
#include <thread>

namespace {

int add_twice(void (*add)(std::atomic<int>&)) {
  std::atomic<int> sum = 0;
  std::thread other([&] { add(sum); });
  add(sum);
  other.join();
  return sum;
}

class Sums : public testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(Each, Sums, testing::Values(2));

TEST_P(Sums, AreAtomic) {
  EXPECT_EQ(add_twice([](std::atomic<int>& sum) { ++sum; }), GetParam());
}

TEST(Racy, Sum) {
  EXPECT_EQ(add_twice([](std::atomic<int>& sum) { sum = sum + 1; }), 2) << "<lost & gone>";
}

TEST(Marked, DISABLED_Sum) {
  EXPECT_EQ(add_twice([](std::atomic<int>& sum) { sum = sum + 1; }), 2);
  fastlock_explore_end();
}

void abort_if_one_is_lost() {
  if (add_twice([](std::atomic<int>& sum) { sum = sum + 1; }) != 2) std::abort();
}
TEST(DISABLED_Twins, First) { abort_if_one_is_lost(); }
TEST(DISABLED_Twins, Second) { abort_if_one_is_lost(); }

TEST(Racy, DISABLED_Always) { FAIL(); }
TEST(PlainDeathTest, Aborts) { EXPECT_DEATH(std::abort(), ""); }

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
