// Every entry point obeys the mode, and misuse leaves fastlock's own state alone.
#include <optional>
#include <utility>
#include <vector>

#include "states/inspect.hpp"
#include "support/child.hpp"

namespace conformance {
namespace {

void expect_entry_point_obeys(const EntryPoint& entry) {
  SCOPED_TRACE(entry.name);
  Header header;
  const State state = entry.is_guard ? guarded_state() : bare_state();
  const std::string causes = inflations_during([&] {
    entry.hold(header, [&] {
      EXPECT_EQ(header.state(), state);
      entry.hold(header, [&] { EXPECT_EQ(header.hold_count(), 2U); });
      EXPECT_EQ(header.state(), state);
    });
  });
  EXPECT_EQ(causes, state == State::inflated ? "mode" : "");
  EXPECT_EQ(header_bits(header), 0U);
}

TEST(Modes, EachEntryPointObeysTheModeAsAThreadsFirstLockAndLater) {
  for (const EntryPoint& entry : entry_points()) {
    Actor().run([&] {
      expect_entry_point_obeys(entry);
      expect_entry_point_obeys(entry);
    });
  }
}

TEST(Modes, GuardsAndBareHoldsMayReleaseEachOther) {
  Header header(4);
  Actor other;
  std::optional<Guard> guard;
  guard.emplace(header);
  header.unlock();
  EXPECT_TRUE(is_free_for(other, header));
  {
    // A later Guard stack-locks the header anew, and the first one ends inside it.
    const Guard later(header);
    header.lock();
    guard.reset();
    EXPECT_EQ(header.hold_count(), 1U);
  }
  EXPECT_EQ(header_bits(header), 4U << 8);
}

TEST(ModesInLegacy, TheHeaderPointsAtItsDisplacedValueInsideTheOutermostGuard) {
  Header header(0x155);
  const std::uint64_t before = header_bits(header);
  {
    const Guard outer(header);
    const Guard inner(header);
    EXPECT_EQ(header_bits(header) & 3, 3U);
    const auto offset = (header_bits(header) & ~std::uint64_t{3}) - reinterpret_cast<std::uintptr_t>(&outer);
    ASSERT_LT(offset, sizeof(Guard));
    EXPECT_EQ(reinterpret_cast<const std::uint64_t*>(&outer)[offset / 8], before);
  }
  EXPECT_EQ(header_bits(header), before);
}

TEST(ModesInLegacy, GuardsNestToAnyDepthWithoutAMonitor) {
  Header a;
  Header b;
  std::vector<std::optional<Guard>> guards(1000);
  EXPECT_EQ(inflations_during([&] {
              for (std::size_t index = 0; index < guards.size(); ++index) guards[index].emplace(index % 2 == 0 ? a : b);
              EXPECT_EQ(a.hold_count(), 500U);
              while (!guards.empty()) guards.pop_back();
            }),
            "");
  EXPECT_EQ(header_bits(a) | header_bits(b), 0U);
}

// No entry point makes such a header in heavy mode, so the case forges one.
TEST(ModesInHeavy, VerifyHeavyAbortsOnAFastOrStackLockedHeader) {
  using Operation = void (*)(Header&);
  for (const auto& [bits, message] : {std::pair{1U, "verify_heavy found a fast-locked header"},
                                      {0x1003U, "verify_heavy found a stack-locked header"}}) {
    Header header;
    forge_header(header, bits);
    for (const Operation operation :
         {+[](Header& h) { h.lock(); }, +[](Header& h) { h.unlock(); }, +[](Header& h) { const Guard held(h); },
          +[](Header& h) { h.wait(); }, +[](Header& h) { h.notify_one(); }, +[](Header& h) { h.identity_hash(); },
          +[](Header& h) { h.set_payload(1); }}) {
      expect_abort([&] { operation(header); }, message);
    }
  }
}

TEST(MisuseHeader, NamesTheOperationAndChangesNoBit) {
  Header header(9);
  Actor stranger;
  const auto expect_refused = [&](const std::string& operation, const Callback<void()>& misuse) {
    const std::uint64_t bits = header_bits(header);
    std::string message;
    EXPECT_EQ(inflations_during([&] {
                try {
                  misuse();
                } catch (const fastlock::IllegalMonitorState& error) {
                  message = error.what();
                }
              }),
              "");
    EXPECT_EQ(message, "fastlock: " + operation + " by a thread that does not hold the lock");
    EXPECT_EQ(header_bits(header), bits);
  };
  const auto each_misuse = [&] {
    expect_refused("unlock", [&] { header.unlock(); });
    expect_refused("wait", [&] { header.wait(); });
    expect_refused("notify", [&] { header.notify_all(); });
  };
  stranger.run(each_misuse);
  const Guard held(header);
  stranger.run(each_misuse);
  header.wait_for(0s);
  stranger.run(each_misuse);
}

TEST(MisuseHeader, AGuardWithNoHoldToReleaseEndsTheProgram) {
  expect_abort(
      [] {
        Header header;
        const Guard held(header);
        header.unlock();
      },
      "unlock by a thread that does not hold the lock");
}

TEST(MisuseHeader, LockingACopyOfAnInflatedHeaderAborts) {
  Header header;
  Header copy;
  const Guard held(header);
  header.wait_for(0s);
  forge_header(copy, header_bits(header));
  expect_abort([&] { copy.lock(); }, "copied or moved while in use");
}

TEST(MisuseHeaderInLightweightOrLegacy, UnlockingAHeaderThatWasOverwrittenAborts) {
  expect_abort(
      [] {
        Header header;
        const Guard held(header);
        forge_header(header, 0);
      },
      "overwritten, moved or destroyed while it was held");
}

}  // namespace
}  // namespace conformance
