#include <cstdint>

#include <gtest/gtest.h>

#include <fastlock/internal/header_word.hpp>

namespace fastlock_internal {
namespace {

using fastlock::State;

TEST(HeaderWord, PutsEachFieldInItsDocumentedBits) {
  EXPECT_EQ(HeaderWord().bits(), 0U);
  EXPECT_EQ(HeaderWord().with_payload(HeaderWord::max_payload).bits(), 0x0000'0001'ffff'ff00U);
  EXPECT_EQ(HeaderWord().with_hash(HeaderWord::max_hash).bits(), 0xffff'fffe'0000'0000U);
}

TEST(HeaderWord, EachFieldChangesAlone) {
  const HeaderWord full = HeaderWord().with_hash(HeaderWord::max_hash).with_payload(HeaderWord::max_payload).inflated();
  EXPECT_EQ(full.with_payload(5), HeaderWord().inflated().with_payload(5).with_hash(HeaderWord::max_hash));
  EXPECT_EQ(full.with_hash(7).hash(), 7U);
  EXPECT_EQ(full.with_hash(7).payload(), HeaderWord::max_payload);
  EXPECT_EQ(full.state(), State::inflated);
  EXPECT_EQ(full.fast_locked().state(), State::fast_locked);
  EXPECT_EQ(full.unlocked().state(), State::unlocked);
  EXPECT_EQ(full.unlocked().fast_locked().inflated(), full);
}

TEST(HeaderWord, ADisplacedHeaderLeadsToItsSlot) {
  const StackSlot slots[32]{};
  for (const StackSlot& slot : slots) {
    const HeaderWord word = HeaderWord::displaced_to(&slot);
    EXPECT_EQ(word.state(), State::stack_locked);
    EXPECT_EQ(word.slot(), &slot);
  }
}

}  // namespace
}  // namespace fastlock_internal
