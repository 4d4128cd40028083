#include <chrono>
#include <cstdint>
#include <limits>

#include <gtest/gtest.h>

#include <fastlock/internal/deadline.hpp>

namespace fastlock_internal {
namespace {

using namespace std::chrono;
using Real = duration<double>;

TEST(Deadline, ZeroNegativeAndNanDelaysAreImmediate) {
  EXPECT_TRUE(Deadline::after(0s).is_immediate());
  EXPECT_TRUE(Deadline::after(hours::min()).is_immediate());
  EXPECT_TRUE(Deadline::after(Real(-std::numeric_limits<double>::infinity())).is_immediate());
  EXPECT_TRUE(Deadline::after(Real(std::numeric_limits<double>::quiet_NaN())).is_immediate());
  EXPECT_TRUE(Deadline::at(sys_time<hours>::min()).has_passed());
}

TEST(Deadline, DelaysTooLongToRepresentNeverExpire) {
  EXPECT_TRUE(Deadline::after(hours::max()).is_never());
  EXPECT_TRUE(Deadline::after(nanoseconds::max() - 1ns).is_never());
  EXPECT_TRUE(Deadline::after(duration<std::uint64_t, std::ratio<1, 3>>::max()).is_never());
  EXPECT_TRUE(Deadline::after(Real(std::numeric_limits<double>::infinity())).is_never());
  EXPECT_TRUE(Deadline::at(sys_time<hours>::max()).is_never());
  EXPECT_FALSE(Deadline::never().has_passed());
}

TEST(Deadline, RoundsUpAndKeepsEveryNanosecond) {
  EXPECT_EQ(Deadline::at(sys_time<duration<int, std::pico>>(duration<int, std::pico>(1001))).since_epoch(), 2ns);
  const nanoseconds late(1'800'000'000'123'456'789);
  EXPECT_EQ(Deadline::at(sys_time<nanoseconds>(late)).since_epoch(), late);
}

TEST(Deadline, StaysOnItsOwnClock) {
  EXPECT_TRUE(Deadline::at(system_clock::now() + 1h).on_system_clock());
  EXPECT_TRUE(Deadline::at(system_clock::now() - 1ns).has_passed());
  EXPECT_FALSE(Deadline::at(steady_clock::now() + 1h).on_system_clock());
  EXPECT_FALSE(Deadline::at(steady_clock::now() + 1h).has_passed());
}

}  // namespace
}  // namespace fastlock_internal
