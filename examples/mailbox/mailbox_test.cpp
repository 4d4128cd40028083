// Ordinary tests, which know nothing of fastlock.
#include "mailbox.hpp"

#include <thread>

#include <gtest/gtest.h>

TEST(Mailbox, StartsEmpty) { EXPECT_FALSE(Mailbox().collect()); }

TEST(Mailbox, DeliversToAnotherThread) {
  Mailbox mailbox;
  const std::jthread sender([&] { mailbox.post(42); });
  std::optional<int> letter;
  while (!(letter = mailbox.collect())) std::this_thread::yield();
  EXPECT_EQ(letter, 42);
}
