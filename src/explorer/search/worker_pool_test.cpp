// Tests how the worker pool stops.
#include "explorer/search/worker_pool.hpp"

#include <latch>

#include "explorer/tests/support.hpp"

namespace fastlock::explorer {
namespace {

TEST(WorkerPool, StartsNoItemAfterOneThatStopsIt) {
  std::vector<std::uint64_t> done;
  share_work(10, 1, [&](unsigned, std::uint64_t item) {
    done.push_back(item);
    return item != 2;
  });
  EXPECT_EQ(done, (std::vector<std::uint64_t>{0, 1, 2}));
}

TEST(WorkerPool, RunsItemsAtOnceAndThrowsTheEarliestOnesError) {
  std::latch all_started(3);
  const Work fail = [&](unsigned, std::uint64_t item) -> bool {
    all_started.arrive_and_wait();
    throw Error(concat("item ", item));
  };
  EXPECT_EQ(error_from([&] { share_work(3, 3, fail); }), "item 0");
}

}  // namespace
}  // namespace fastlock::explorer
