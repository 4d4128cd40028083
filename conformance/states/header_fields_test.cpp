// The payload and the hash, in the header word and through its changes of state.
#include <atomic>
#include <stdexcept>
#include <type_traits>
#include <vector>

#include "states/inspect.hpp"

namespace conformance {
namespace {

static_assert(sizeof(Header) == 8 && alignof(Header) == 8);
static_assert(std::is_trivially_destructible_v<Header> && std::is_nothrow_default_constructible_v<Header>);
static_assert(!std::is_copy_constructible_v<Header> && !std::is_copy_assignable_v<Header>);
static_assert(!std::is_convertible_v<std::uint32_t, Header> && !std::is_copy_constructible_v<Guard>);
constinit Header constant_header(max_payload);

// Calls look() at each step from unlocked to unlocked, by way of every other state.
void walk_through_transitions(Header& header, Actor& other, const Callback<void()>& look) {
  look();
  {
    const Guard held(header);
    look();
    other.stop_on_waking();
    other.start_until_blocked([&] {
      const Guard inside(header);
      header.wait();
    });
    look();
  }
  other.await_stop();
  look();
  other.resume_until_blocked();
  look();
  {
    const Guard held(header);
    header.notify_one();
    look();
  }
  other.finish();
  look();
}

TEST(HashHeader, ThePayloadAndTheHashHaveTheirDocumentedBits) {
  EXPECT_EQ(header_bits(Header()), 0U);
  EXPECT_EQ(header_bits(constant_header), std::uint64_t{max_payload} << 8);
  Header header(0x1234567);
  const std::uint64_t hash = header.identity_hash();
  EXPECT_EQ(header_bits(header), hash << 33 | std::uint64_t{0x1234567} << 8);
}

TEST(HashHeader, APayloadThatDoesNotFitIsRefusedByName) {
  Header header(3);
  for (const std::uint32_t payload : {max_payload + 1, ~0U}) {
    EXPECT_THROW(Header{payload}, std::out_of_range);
    try {
      header.set_payload(payload);
      ADD_FAILURE() << "no error for " << payload;
    } catch (const std::out_of_range& error) {
      EXPECT_EQ(error.what(), "fastlock: payload " + std::to_string(payload) +
                                  " does not fit in 25 bits; valid values: 0 to 33554431");
    }
  }
  EXPECT_EQ(header.payload(), 3U);
}

TEST(HashHeader, AnotherThreadReadsAndSetsThePayloadInEveryState) {
  Header header(max_payload);
  Actor other;
  Actor reader;
  std::uint32_t payload = max_payload;
  walk_through_transitions(header, other, [&] {
    reader.run([&] {
      EXPECT_EQ(header.payload(), payload);
      header.set_payload(payload = payload * 5 % max_payload + 1);
    });
    EXPECT_EQ(header.payload(), payload);
  });
  EXPECT_EQ(header_bits(header), std::uint64_t{payload} << 8);
}

TEST(HashHeaderInLightweightOrHeavy, OnePlainLoadReadsBothThroughEveryTransition) {
  Header header(max_payload);
  const std::uint32_t hash = header.identity_hash();
  const std::uint64_t stable = header_bits(header) >> 8;
  Actor other;
  Actor watcher;
  std::atomic<int> stop{0};
  std::atomic<unsigned> passes{0};
  watcher.start([&] {
    for (; stop == 0; ++passes) {
      EXPECT_EQ(header_bits(header) >> 8, stable);
      EXPECT_EQ(header.payload(), max_payload);
      EXPECT_EQ(header.identity_hash(), hash);
    }
  });
  // The watcher makes a whole pass in each state, and keeps reading between them.
  walk_through_transitions(header, other, [&] { await([&, before = passes.load()] { return passes - before >= 2; }); });
  stop = 1;
}

TEST(HashHeaderInLightweightOrHeavy, ReadingWritesNothingInAnyState) {
  const HeaderPage page;
  page.header().set_payload(5);
  const std::uint32_t hash = page.header().identity_hash();
  const auto read_only = [&] {
    page.protect(PROT_READ);
    EXPECT_EQ(page.header().payload(), 5U);
    EXPECT_EQ(page.header().identity_hash(), hash);
    page.protect(PROT_READ | PROT_WRITE);
  };
  read_only();
  const Guard held(page.header());
  read_only();
  page.header().wait_for(0s);
  read_only();
}

TEST(HashHeader, OnlyAWriteToADisplacedHeaderInflates) {
  Actor other;
  const auto writes = {+[](Header& header) { header.identity_hash(); }, +[](Header& header) { header.set_payload(1); }};
  for (const auto write : writes) {
    for (const bool by_owner : {true, false}) {
      Header header;
      EXPECT_EQ(inflations_during([&] { write(header); }), "");
      Header fresh;
      const Guard held(fresh);
      EXPECT_EQ(inflations_during([&] { by_owner ? write(fresh) : other.run([&] { write(fresh); }); }),
                by_mode("", "header_write", ""));
      EXPECT_EQ(fresh.hold_count(), 1U);
    }
  }
}

TEST(HashHeader, ReadingAHeldHeaderLeavesItsState) {
  Header header(6);
  const std::uint32_t hash = header.identity_hash();
  const Guard held(header);
  Actor().run([&] {
    EXPECT_EQ(header.payload(), 6U);
    EXPECT_EQ(header.identity_hash(), hash);
  });
  EXPECT_EQ(header.state(), guarded_state());
}

// The rival gets in after the operation has read the header, and before its first write: a page fault stops it there.
void race_inside(const HeaderPage& page, const Callback<void()>& operation, const Callback<void()>& rival) {
  int races = 0;
  page.trap(PROT_READ, operation, [&](const ucontext_t&) {
    page.protect(PROT_READ | PROT_WRITE);
    rival();
    ++races;
  });
  EXPECT_EQ(races, 1);
}

TEST(HashHeader, AFirstHashThatLosesTheRaceReturnsTheWinners) {
  const HeaderPage page;
  std::uint32_t loser = 0;
  std::uint32_t winner = 0;
  race_inside(page, [&] { loser = page.header().identity_hash(); }, [&] { winner = page.header().identity_hash(); });
  EXPECT_EQ(loser, winner);
  EXPECT_EQ(page.header().identity_hash(), winner);
}

TEST(HashHeader, NoWriteToTheHeaderUndoesOneThatCameJustBefore) {
  const HeaderPage page;
  Header& header = page.header();
  attach_this_thread();
  std::uint32_t payload = 0;
  const auto new_payload = [&] { header.set_payload(++payload); };
  std::vector<Callback<void()>> steps{[&] { header.identity_hash(); }, [&] { header.lock(); },
                                      [&] { header.unlock(); },        [&] { header.lock(); },
                                      [&] { header.wait_for(0s); },    [&] { header.unlock(); }};
  // Where a bare lock has inflated the header already, the wait does not write it.
  if (bare_state() == State::inflated) steps.resize(3);
  for (const auto& step : steps) {
    race_inside(page, step, new_payload);
    EXPECT_EQ(header.payload(), payload);
  }
  EXPECT_EQ(header.state(), State::unlocked);

  forge_header(header, 0);
  std::uint32_t hash = 0;
  race_inside(page, new_payload, [&] { hash = header.identity_hash(); });
  EXPECT_EQ(header_bits(header), std::uint64_t{hash} << 33 | std::uint64_t{payload} << 8);
}

// The four threads keep to the same object, so that each write meets the others.
TEST(HashHeader, HashPayloadLockAndDeflationRaceWithoutLoss) {
  struct Object {
    Header header;
    std::uint32_t hash = 0;
    bool has_payload = false;
  };
  std::vector<Object> objects(3000);
  std::atomic<std::size_t> front{0};
  const std::uint64_t header_writes = fastlock::stats().inflations.header_write;
  run_together(4, [&](int thread) {
    for (std::size_t index = 0; index < objects.size(); index = front.load(std::memory_order_relaxed)) {
      Object& object = objects[index];
      if (thread == 0) {
        object.hash = object.header.identity_hash();
      } else if (thread == 1) {
        object.header.set_payload(max_payload);
        object.has_payload = true;
      } else {
        const Guard held(object.header);
        EXPECT_EQ(object.header.payload() % max_payload, 0U);
        if (thread == 3) object.header.wait_for(0s);
      }
      front.compare_exchange_strong(index, index + 1, std::memory_order_relaxed);
    }
  });
  for (Object& object : objects) {
    const std::uint64_t payload = object.has_payload ? max_payload : 0;
    ASSERT_EQ(header_bits(object.header), std::uint64_t{object.hash} << 33 | payload << 8);
  }
  if (mode() != fastlock::Mode::legacy) {
    EXPECT_EQ(fastlock::stats().inflations.header_write, header_writes);
  }
}

}  // namespace
}  // namespace conformance
