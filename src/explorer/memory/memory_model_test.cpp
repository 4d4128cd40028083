// Tests the memory model with no emulator. The litmus tests cover its rules more widely.
#include "explorer/memory/memory_model.hpp"

#include "explorer/tests/support.hpp"

namespace fastlock::explorer {
namespace {

constexpr Address data_cell = 0x1000;
constexpr Address flag_cell = 0x2000;

// Misses every store that it can, and reads the oldest value.
class Weakest final : public Policy {
  std::uint32_t choose(const Choice& at, std::uint32_t count) override { return reorders(at.kind) ? count - 1 : 0; }
  ThreadId choose_thread(const Choice&, Turn, std::span<const ThreadId>) override { return nobody; }
};

class TwoThreads {
 public:
  explicit TwoThreads(MemoryRules rules = {}, const std::vector<Address>& contended = {data_cell, flag_cell},
                      const Revision& revision = revisions.back())
      : model(rules, space, choices, revision) {
    choices.start(policy_);
    model.set_contended(contended);
    model.start(nullptr);
    model.add_thread(0);
  }

  void store(ThreadId thread, Address address, std::uint64_t value, Order order = {}, unsigned size = 8) {
    model.store({thread, address, size, order}, value);
    space.write(address, size, value);
  }
  std::uint64_t load(ThreadId thread, Address address, Order order = {}, unsigned size = 8) {
    return model.load({thread, address, size, order}).value;
  }
  Loaded load_newest(ThreadId thread, Address address) { return model.load({thread, address, 8, {.kernel = true}}); }

  AddressSpace space;
  Choices choices;
  MemoryModel model;

 private:
  Weakest policy_;
};

TEST(MemoryModel, OnlyTheWriterSeesABufferedStoreForAsLongAsThePolicyWants) {
  TwoThreads two;
  two.store(0, data_cell, 7);
  EXPECT_EQ(two.load(0, data_cell), 7U);
  for (int i = 0; i < 300; ++i) EXPECT_EQ(two.load(1, data_cell), 0U);
}

TEST(MemoryModel, Revision2ShowsABufferedStoreOnceOthersHaveAskedThreeTimes) {
  TwoThreads two({}, {data_cell}, revisions[1]);
  two.store(0, data_cell, 7);
  EXPECT_EQ(two.load(0, data_cell), 7U);
  for (int i = 0; i < 3; ++i) EXPECT_EQ(two.load(1, data_cell), 0U);
  EXPECT_EQ(two.load(1, data_cell), 7U);
  EXPECT_EQ(two.load(1, data_cell), 7U);
}

TEST(MemoryModel, AFreeTeachesACellThatAFenceOrderedOnlyToASearchOfStates) {
  constexpr Address block = 0x3000;
  for (const bool hashes_states : {false, true}) {
    TwoThreads two;
    two.model.keep_journal(hashes_states);
    two.load(1, block);
    two.model.fence(1, full_fence);
    two.store(1, flag_cell, 1);
    two.load_newest(0, flag_cell);
    EXPECT_FALSE(two.model.outliving_access(0, block, 8).has_value());
    EXPECT_EQ(two.model.unfenced(), hashes_states ? std::vector{block} : std::vector<Address>{});
  }
}

TEST(MemoryModel, AnAddressDependencyEndsAStaleRead) {
  TwoThreads two;
  two.store(0, data_cell, 7);
  two.store(0, flag_cell, 1, {.release = true});
  const Loaded flag = two.load_newest(1, flag_cell);
  EXPECT_EQ(two.load(1, data_cell), 0U);
  EXPECT_EQ(two.model.load({1, data_cell, 8, {}, flag.view}).value, 7U);
}

TEST(MemoryModel, ADependencySurvivesASpillToPrivateMemory) {
  TwoThreads two;
  constexpr Address stack = 0x3000;
  two.store(0, flag_cell, 1);
  const Position view = two.load_newest(1, flag_cell).view;
  two.model.store({1, stack, 8, {}, view}, 1);
  two.model.store({1, stack + 8, 8}, 1);
  EXPECT_NE(view, 0U);
  EXPECT_EQ(two.model.load({1, stack, 8}).view, view);
  EXPECT_EQ(two.model.load({1, stack + 8, 8}).view, 0U);
}

TEST(MemoryModel, AStoreToACellNotYetKnownToBeSharedStillFollowsEarlierStores) {
  TwoThreads two({.total_store_order = true}, {data_cell});
  two.store(0, data_cell, 7);
  two.store(0, flag_cell, 1);
  EXPECT_EQ(two.load(1, flag_cell), 1U);
  EXPECT_EQ(two.load(1, data_cell), 7U);
  EXPECT_EQ(two.model.learnt(), std::vector<Address>{flag_cell});
}

TEST(MemoryModel, WhatAParentWritesBeforeAChildStartsIsNotContended) {
  TwoThreads two({}, {});
  two.store(0, data_cell, 7);
  two.model.add_thread(0);
  EXPECT_EQ(two.load(2, data_cell), 7U);
  EXPECT_TRUE(two.model.learnt().empty());
}

TEST(MemoryModel, WhatAnotherThreadWroteBeforeAChildStartedIsContended) {
  TwoThreads two({}, {});
  two.store(1, data_cell, 7);
  two.model.add_thread(0);
  two.load(2, data_cell);
  EXPECT_EQ(two.model.learnt(), std::vector<Address>{data_cell});
}

TEST(MemoryModel, AChildThatHasExitedHandsItsCellsOverOnlyOnceItIsJoined) {
  constexpr Address exit_word = 0x3000;
  TwoThreads two({}, {exit_word});
  two.store(1, data_cell, 7);
  two.store(1, flag_cell, 1);
  two.store(1, exit_word, 0, {.kernel = true}, 4);
  two.model.end_thread(1, exit_word);
  two.load(0, flag_cell);
  two.load_newest(0, exit_word);
  two.load(0, data_cell);
  EXPECT_EQ(two.model.learnt(), std::vector<Address>{flag_cell});
}

TEST(MemoryModel, AReaderThatTwoOthersFollowedStillContendsWithAWriter) {
  TwoThreads two({}, {});
  two.load(1, data_cell);
  two.load(0, data_cell);
  two.model.add_thread(0);
  two.load(2, data_cell);
  two.store(2, data_cell, 7);
  EXPECT_EQ(two.model.learnt(), std::vector<Address>{data_cell});
}

TEST(MemoryModel, ThePartsOfAWideX86StoreCommitTogether) {
  TwoThreads two({.total_store_order = true}, {data_cell, data_cell + 8});
  two.model.store({0, data_cell, 8}, 1);
  two.model.store({0, data_cell + 8, 8, {}, 0, true}, 2);
  EXPECT_EQ(two.load_newest(1, data_cell).value, 1U);
  EXPECT_EQ(two.load(1, data_cell + 8), 2U);
}

TEST(MemoryModel, AReservationIsLostEvenIfTheValueComesBack) {
  TwoThreads two;
  const Access access{0, data_cell, 4};
  two.model.load_exclusive(access);
  two.store(1, data_cell + 4, 1, {.kernel = true}, 4);
  EXPECT_TRUE(two.model.claim_reservation(access));
  two.model.load_exclusive(access);
  two.store(1, data_cell, 0, {.kernel = true}, 4);
  EXPECT_FALSE(two.model.claim_reservation(access));
}

TEST(MemoryModel, SynchronizingAllEndsOtherThreadsLateLoadsAndEmptiesTheirBuffers) {
  TwoThreads two;
  ASSERT_TRUE(two.model.delay_load({0, data_cell, 8}, {.slot = 3}));
  two.store(0, flag_cell, 1);
  two.model.synchronize_all();
  two.store(1, data_cell, 9, {.kernel = true});
  EXPECT_EQ(two.load(1, flag_cell), 1U);
  EXPECT_EQ(two.model.settle(0, only(3)).value_or(RegisterValue{0, 1}).value, 0U);
}

}  // namespace
}  // namespace fastlock::explorer
