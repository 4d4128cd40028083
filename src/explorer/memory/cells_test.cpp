// Tests that each schedule finds its cells fresh.
#include "explorer/memory/cells.hpp"

#include <gtest/gtest.h>

namespace fastlock::explorer {
namespace {

TEST(Cells, ACellIsFreshWhenTheCountOfSchedulesHasWrapped) {
  for (const unsigned schedules : {1U, 0xffffU, 0x10000U}) {
    Cells cells;
    cells.at(0x1000).contended = true;
    for (unsigned i = 0; i < schedules; ++i) cells.reset();
    EXPECT_FALSE(cells.at(0x1000).contended) << schedules;
  }
}

TEST(Cells, OnlyTheLatestKnownCellsStartContended) {
  Cells cells;
  cells.set_known(std::vector<Address>{0x1000});
  EXPECT_TRUE(cells.at(0x1004).contended);
  cells.set_known(std::vector<Address>{0x2ff8, 0x1008, 0x1011, ~Address{7}});
  cells.reset();
  EXPECT_FALSE(cells.at(0x1000).contended);
  EXPECT_TRUE(cells.at(0x1008).contended);
  EXPECT_FALSE(cells.at(0x1010).contended);
  EXPECT_TRUE(cells.at(0x2ff8).contended);
}

}  // namespace
}  // namespace fastlock::explorer
