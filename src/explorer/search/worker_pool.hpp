// Shares numbered items of work among several threads.
#pragma once

#include <cstdint>
#include <functional>

namespace fastlock::explorer {

// Does one item, and returns whether more may start. Job 0 is the caller's thread.
using Work = std::function<bool(unsigned job, std::uint64_t item)>;

// Items start in order and always finish, so every item before one that stops the work has been done. An exception
// stops it too, and that of the earliest item is thrown again here.
void share_work(std::uint64_t items, unsigned jobs, const Work& work);

}  // namespace fastlock::explorer
