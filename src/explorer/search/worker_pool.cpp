// Shares numbered items of work among several threads.
#include "explorer/search/worker_pool.hpp"

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

namespace fastlock::explorer {

void share_work(std::uint64_t items, unsigned jobs, const Work& work) {
  std::atomic<std::uint64_t> next = 0;
  std::mutex mutex;
  std::map<std::uint64_t, std::exception_ptr> errors;
  const auto serve = [&](unsigned job) {
    for (std::uint64_t item = next++; item < items; item = next++) {
      try {
        if (!work(job, item)) next = items;
      } catch (...) {
        next = items;
        const std::lock_guard held(mutex);
        errors[item] = std::current_exception();
      }
    }
  };
  {
    std::vector<std::jthread> others;
    for (unsigned job = 1; job < std::min<std::uint64_t>(jobs, items); ++job) others.emplace_back(serve, job);
    serve(0);
  }
  if (!errors.empty()) std::rethrow_exception(errors.begin()->second);
}

}  // namespace fastlock::explorer
