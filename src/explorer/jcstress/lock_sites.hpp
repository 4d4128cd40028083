// Finds the barriers that a test's schedules run in the code that HotSpot has generated for locking.
#pragma once

#include "explorer/audit/sites.hpp"
#include "explorer/search/search.hpp"

namespace fastlock::explorer::jcstress {

// They are the atomic and ordered accesses to an object's header or monitor, and the fences next to those. In place of
// a file, each site has words such as "C2's unlock in Counter.add (Counter.java:9)".
BarrierSites find_lock_sites(const Launch& launch, const std::shared_ptr<const Snapshot>& snapshot,
                             const std::vector<Address>& contended, std::uint64_t seed);

}  // namespace fastlock::explorer::jcstress
