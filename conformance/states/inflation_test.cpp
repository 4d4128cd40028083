// When a lock gets a monitor, and how its holder takes that monitor over.
#include <array>
#include <memory>
#include <optional>

#include "states/inspect.hpp"

namespace conformance {
namespace {

constexpr std::uint32_t pattern_payload = 0x1a5a5a5;

// A lock that the caller holds twice, and on which another thread is blocked.
struct Contended {
  Contended() {
    causes = inflations_during([&] {
      outer.emplace(header);
      inner.emplace(header);
      contender.start_until_blocked([&] {
        const Guard held(header);
        entered = true;
        header.notify_one();
      });
    });
  }

  void release_and_check() {
    inner.reset();
    EXPECT_EQ(header.hold_count(), 1U);
    outer.reset();
    contender.finish();
    EXPECT_TRUE(entered);
    EXPECT_EQ(header.state(), State::unlocked);
    EXPECT_EQ(header.payload(), pattern_payload);
    EXPECT_EQ(header.identity_hash(), hash);
  }

  Header header{pattern_payload};
  std::uint32_t hash = header.identity_hash();
  bool entered = false;
  std::string causes;
  Actor contender;
  std::optional<Guard> outer;
  std::optional<Guard> inner;
};

TEST(Inflation, AContenderInflatesWithAnAnonymousOwnerThatUnlockClaims) {
  Contended lock;
  EXPECT_EQ(lock.causes, by_mode("contention", "contention", "mode"));
  EXPECT_EQ(lock.header.state(), State::inflated);
  EXPECT_EQ(monitor_owner(lock.header), by_mode(Owner::anonymous, Owner::anonymous, Owner::named));
  EXPECT_EQ(lock.header.hold_count(), 2U);
  EXPECT_EQ(lock.header.payload(), pattern_payload);
  EXPECT_EQ(lock.header.identity_hash(), lock.hash);
  EXPECT_EQ(inflations_during([&] { lock.release_and_check(); }), "");
}

TEST(Inflation, ReentryClaimsTheAnonymousOwner) {
  Contended lock;
  Header newer;
  newer.lock();
  EXPECT_EQ(inflations_during([&] { lock.header.lock(); }), "");
  EXPECT_EQ(monitor_owner(lock.header), Owner::named);
  EXPECT_EQ(lock.header.hold_count(), 3U);
  lock.header.unlock();
  newer.unlock();
  lock.release_and_check();
}

TEST(Inflation, WaitClaimsTheAnonymousOwner) {
  Contended lock;
  EXPECT_EQ(inflations_during([&] { lock.header.wait(); }), "");
  EXPECT_TRUE(lock.entered);
  EXPECT_EQ(monitor_owner(lock.header), Owner::named);
  EXPECT_EQ(lock.header.hold_count(), 2U);
  lock.release_and_check();
}

TEST(Inflation, AnUnlockOutOfOrderClaimsTheAnonymousOwner) {
  Contended lock;
  Header newer;
  const Guard held(newer);
  lock.release_and_check();
  EXPECT_EQ(newer.state(), guarded_state());
  EXPECT_EQ(newer.hold_count(), 1U);
}

TEST(InflationInLightweight, OverflowClaimsTheAnonymousOwner) {
  Contended lock;
  Header newer;
  Header ninth;
  lock_times(newer, 6);
  EXPECT_EQ(inflations_during(pass_through(ninth)), "");
  EXPECT_EQ(monitor_owner(lock.header), Owner::named);
  EXPECT_EQ(newer.state(), State::fast_locked);
  unlock_times(newer, 6);
  lock.release_and_check();
}

TEST(Inflation, WaitInflates) {
  Header header(pattern_payload);
  const std::uint32_t hash = header.identity_hash();
  const Guard held(header);
  EXPECT_EQ(inflations_during([&] { header.wait_for(0s); }), by_mode("wait", "wait", ""));
  EXPECT_EQ(header.state(), State::inflated);
  EXPECT_EQ(header.payload(), pattern_payload);
  EXPECT_EQ(header.identity_hash(), hash);
}

TEST(Inflation, ReentryBelowTheNewestLockInflatesOnlyThatObject) {
  Header a(pattern_payload);
  Header b;
  const Guard first(a);
  const Guard second(b);
  std::optional<Guard> third;
  EXPECT_EQ(inflations_during([&] { third.emplace(a); }), by_mode("reentry", "", ""));
  EXPECT_EQ(a.state(), by_mode(State::inflated, State::stack_locked, State::inflated));
  EXPECT_EQ(b.state(), guarded_state());
  EXPECT_EQ(a.payload(), pattern_payload);
}

TEST(Inflation, ANinthHoldInflatesTheOldestObjectAlone) {
  // Nine of one; eight of A and eight of B; nine different ones.
  for (const auto& [holds, holds_each] : {std::pair{9U, 9U}, {16U, 8U}, {9U, 1U}}) {
    std::array<Header, 9> objects;
    objects[0].set_payload(pattern_payload);
    std::array<std::optional<Guard>, 16> guards;
    for (std::size_t hold = 0; hold < 8; ++hold) guards[hold].emplace(objects[hold / holds_each]);
    const std::string causes = inflations_during([&, total = holds, each = holds_each] {
      for (std::size_t hold = 8; hold < total; ++hold) guards[hold].emplace(objects[hold / each]);
    });
    EXPECT_EQ(causes, by_mode("overflow", "", holds_each == 9 ? "" : "mode"));
    EXPECT_EQ(objects[0].state(), by_mode(State::inflated, State::stack_locked, State::inflated));
    EXPECT_EQ(objects[0].hold_count(), holds_each);
    EXPECT_EQ(objects[0].payload(), pattern_payload);
    for (std::size_t index = 1; index < holds / holds_each; ++index) EXPECT_EQ(objects[index].state(), guarded_state());
  }
}

TEST(Inflation, NotifyAndAFailedTryLockDoNotInflate) {
  Header header;
  Actor other;
  const Guard held(header);
  EXPECT_EQ(inflations_during([&] {
              header.notify_one();
              header.notify_all();
              EXPECT_FALSE(is_free_for(other, header));
              EXPECT_FALSE(other.run([&] { return header.try_lock_for(0s); }));
            }),
            "");
  EXPECT_EQ(header.state(), guarded_state());
}

TEST(Inflation, ReleaseOutOfOrderInflatesOnlyAStackLock) {
  Header a(pattern_payload);
  Header b;
  auto first = std::make_unique<Guard>(a);
  auto again = std::make_unique<Guard>(a);
  const Guard newer(b);
  EXPECT_EQ(inflations_during([&] { first.reset(); }), by_mode("", "unlock", ""));
  EXPECT_EQ(a.hold_count(), 1U);
  again.reset();
  EXPECT_EQ(a.state(), State::unlocked);
  EXPECT_EQ(a.payload(), pattern_payload);
  EXPECT_EQ(b.state(), guarded_state());
}

TEST(Inflation, LockingAssignsNoHash) {
  Header header;
  {
    const Guard held(header);
    header.wait_for(0s);
  }
  EXPECT_EQ(header_bits(header), 0U);
}

}  // namespace
}  // namespace conformance
