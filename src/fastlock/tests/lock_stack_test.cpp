#include <initializer_list>
#include <vector>

#include <gtest/gtest.h>

#include <fastlock/internal/lock_stack.hpp>

namespace fastlock_internal {
namespace {

struct LockStackTest : testing::Test {
  void fill(std::initializer_list<Word*> oldest_first) {
    stack.open();
    for (Word* object : oldest_first) {
      stack.set_top(stack.top() - 1);
      stack.set(stack.top(), object);
    }
  }

  std::vector<Word*> entries() const {
    std::vector<Word*> found;
    stack.for_each_index([&](std::size_t index) { found.push_back(stack.at(index)); });
    return found;
  }

  LockStack stack;
  Word a, b, c;
};

TEST_F(LockStackTest, StartsClosedAndEmpty) {
  EXPECT_FALSE(stack.is_open());
  EXPECT_FALSE(stack.is_full());
  EXPECT_TRUE(stack.is_empty());
  stack.open();
  EXPECT_TRUE(stack.is_open());
  EXPECT_TRUE(stack.is_empty());
}

TEST_F(LockStackTest, IsStillOpenWhenFull) {
  fill({&a, &a, &a, &b, &b, &b, &b, &c});
  EXPECT_TRUE(stack.is_full());
  EXPECT_TRUE(stack.is_open());
  EXPECT_EQ(stack.oldest(), &a);
  EXPECT_EQ(stack.count(b), 4U);
}

TEST_F(LockStackTest, CutsFromAnyPlaceAndKeepsTheOrder) {
  fill({&a, &a, &b, &b, &b, &c});
  EXPECT_EQ(stack.cut(b, 1), 1U);
  EXPECT_EQ(entries(), (std::vector{&a, &a, &b, &b, &c}));
  EXPECT_EQ(stack.cut(a), 2U);
  EXPECT_EQ(stack.cut(a), 0U);
  EXPECT_EQ(stack.cut(c), 1U);
  EXPECT_EQ(entries(), (std::vector{&b, &b}));
}

TEST_F(LockStackTest, ShowsNoOldEntryOnceClosed) {
  fill({&a, &a, &a, &a, &a, &a, &a, &a});
  EXPECT_EQ(stack.cut(a), 8U);
  stack.close();
  EXPECT_FALSE(stack.is_open());
  EXPECT_EQ(stack.count(a), 0U);
  EXPECT_EQ(stack.cut(a), 0U);
  EXPECT_TRUE(entries().empty());
}

}  // namespace
}  // namespace fastlock_internal
