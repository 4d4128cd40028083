#include "side_table.hpp"

#include <deque>
#include <map>
#include <vector>

#include <gtest/gtest.h>

namespace fastlock_internal {
namespace {

TEST(MonitorMap, FindsEachMonitorWhileItGrowsAndEmpties) {
  std::vector<Word> objects(500);
  std::deque<Monitor> monitors;
  MonitorMap map;
  for (Word& object : objects) {
    EXPECT_EQ(map.find(object), nullptr);
    map.insert(monitors.emplace_back(object));
  }
  std::size_t visited = 0;
  map.for_each([&](const Monitor&) { ++visited; });
  EXPECT_EQ(visited, objects.size());
  for (Monitor& monitor : monitors) {
    EXPECT_EQ(map.find(*monitor.object), &monitor);
    map.remove(monitor);
    EXPECT_EQ(map.find(*monitor.object), nullptr);
  }
  EXPECT_EQ(map.size(), 0U);
}

TEST(SideTable, SpreadsObjectsOfAnyStrideOverItsBuckets) {
  const std::vector<Word> objects(std::size_t{1024} * 512);
  SideTable table;
  for (const std::size_t stride : {1U, 8U, 512U}) {
    std::map<const Bucket*, int> load;
    for (std::size_t index = 0; index < 1024; ++index) ++load[&table.bucket_of(objects[index * stride])];
    for (const auto& [bucket, count] : load) EXPECT_LT(count, 64) << "16 is the mean; stride " << stride;
  }
}

}  // namespace
}  // namespace fastlock_internal
