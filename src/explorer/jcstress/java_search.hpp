// Searches the schedules of one jcstress test in one tier.
#pragma once

#include "explorer/jcstress/java_vm.hpp"
#include "explorer/search/search.hpp"

namespace fastlock::explorer::jcstress {

struct TierSearch {
  Tier tier = 0;
  Launch launch;  // Of the finding, or else of the schedules.
  SearchResult result;
  std::string doubt{};  // Why it says too little about that tier, although nothing failed.
};

// Unless there is a finding or a doubt, the VM's machine then has the snapshot of the schedules.
TierSearch search_tier(JavaVm& vm, const JavaTest& test, const Stubs& stubs, Tier tier, SearchOptions options);

// A line for each outcome that came, with its count first.
std::string format_histogram(const JavaTest& test, const std::vector<TierSearch>& searches);

}  // namespace fastlock::explorer::jcstress
