// Checks the address space's page states against a plain array.
#include "explorer/memory/address_space.hpp"

#include <gtest/gtest.h>

#include <algorithm>

namespace fastlock::explorer {
namespace {

class MirroredPages : public ::testing::Test {
 protected:
  static constexpr std::size_t pages = 2048;

  void change_at_random() {
    const auto [first, last] = some_range();
    if (below(3) == 0) {
      const std::size_t index = below(pages);
      const bool writable = (mirror_[index] & page::writable) != 0;
      EXPECT_EQ(space_.admit(index * page::size, 1, page::writable), writable);
      if (writable) mirror_[index] |= page::touched;
    } else {
      const auto state = static_cast<std::uint8_t>(below(page::touched));
      space_.set_state(first * page::size, last * page::size, state);
      for (std::size_t index = first; index < last; ++index) mirror_[index] = (mirror_[index] & page::touched) | state;
    }
  }

  void compare() {
    for (std::size_t index = 0; index < pages; ++index) {
      ASSERT_EQ(space_.state(index * page::size), mirror_[index]) << "page " << index;
      ASSERT_EQ(space_.is_admitted(index * page::size, 0), (mirror_[index] & page::touched) != 0) << "page " << index;
    }
    const auto [first, last] = some_range();
    const std::uint8_t* begin = mirror_.data() + first;
    const std::uint8_t* end = mirror_.data() + last;
    EXPECT_EQ(space_.all_mapped(first * page::size, last * page::size),
              std::all_of(begin, end, [](std::uint8_t state) { return state & page::mapped; }));
    const std::uint8_t* touched = std::find_if(begin, end, [](std::uint8_t state) { return state & page::touched; });
    EXPECT_EQ(space_.next_touched(first * page::size, last * page::size),
              static_cast<Address>(touched - mirror_.data()) * page::size);
  }

  AddressSpace space_;
  std::array<std::uint8_t, pages> mirror_{};

 private:
  std::size_t below(std::size_t bound) { return mix(++draws_) % bound; }

  // Half of the ends are round numbers, so that whole groups of pages change.
  std::pair<std::size_t, std::size_t> some_range() {
    const auto some_end = [this] { return below(2) == 0 ? below(pages + 1) : below(9) * (pages / 8); };
    return std::minmax({some_end(), some_end()});
  }

  std::uint64_t draws_ = 0;
};

TEST_F(MirroredPages, StatesFollowEveryChangeAndRollBack) {
  for (int change = 0; change < 3; ++change) change_at_random();
  space_.checkpoint();
  const auto at_checkpoint = mirror_;
  for (int schedule = 0; schedule < 40; ++schedule) {
    for (int change = 0; change < 8; ++change) {
      change_at_random();
      ASSERT_NO_FATAL_FAILURE(compare());
    }
    space_.roll_back();
    mirror_ = at_checkpoint;
    ASSERT_NO_FATAL_FAILURE(compare());
  }
}

}  // namespace
}  // namespace fastlock::explorer
