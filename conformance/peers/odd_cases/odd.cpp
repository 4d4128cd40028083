// GoogleTest cases that could get a wrong verdict.
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <thread>

#include <gtest/gtest.h>

// NOLINTBEGIN(concurrency-mt-unsafe): each thread has been joined.
namespace {

void start_a_thread() {
  std::thread([] {}).join();
}

TEST(Odd, HasItsSettings) {
  start_a_thread();
#if !defined(ODD_OPTION) || !defined(__OPTIMIZE__)
  ADD_FAILURE() << "the option or the optimisation is missing";
#endif
  EXPECT_STREQ(std::getenv("GREETING"), "good day");
  EXPECT_TRUE(std::ifstream("verdicts.txt").good());
}

TEST(Odd, StartsNoThread) {}
TEST(Odd, DISABLED_Fails) { FAIL(); }
TEST(Odd, LeftOut) { start_a_thread(); }

TEST(Odd, SkipsLate) {
  start_a_thread();
  GTEST_SKIP();
}

TEST(Odd, ExitsEarly) {
  start_a_thread();
  std::exit(0);
}

TEST(OddDeathTest, Exits) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(std::exit(0), testing::ExitedWithCode(0), "");
}

TEST(OddDeathTest, Lives) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH(std::fflush(nullptr), "");
}

class Valued : public testing::TestWithParam<const char*> {};
TEST_P(Valued, Passes) { start_a_thread(); }
INSTANTIATE_TEST_SUITE_P(Some, Valued, testing::Values("a;b]]\n  c"));

// No filter tells a-b from a:b or a_b. Those two fail.
class Named : public testing::Test {
 public:
  explicit Named(const char* name) : name_(name) {}
  void TestBody() override {
    start_a_thread();
    EXPECT_TRUE(name_[1] != ':' && name_[1] != '_');
  }

 private:
  const char* name_;
};

const bool registered = [] {
  for (const char* name : {"a_b", "a:b", "a-b", R"(it's "<b>" ${x};[é\)"})
    testing::RegisterTest("Named<int, 2>", name, nullptr, nullptr, __FILE__, __LINE__,
                          [name] { return new Named(name); });
  // The explorer's environment has no PATH.
  if (std::getenv("PATH") != nullptr)
    testing::RegisterTest("Named<int, 2>", "vanishes", nullptr, nullptr, __FILE__, __LINE__,
                          [] { return new Named("ok"); });
  return true;
}();

}  // namespace
// NOLINTEND(concurrency-mt-unsafe)
