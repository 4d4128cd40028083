#include "fibers.hpp"

#include <atomic>
#include <boost/fiber/barrier.hpp>
#include <boost/fiber/fiber.hpp>
#include <boost/fiber/operations.hpp>
#include <boost/fiber/recursive_mutex.hpp>
#include <cstdint>
#include <latch>
#include <stdexcept>
#include <thread>
#include <vector>

#include "../../../examples/boost_fiber/owners.hpp"

namespace bench {
namespace {

template <class Lock, class Scheduler>
class FiberContest {
 public:
  explicit FiberContest(const Parameters& parameters) : parameters_(parameters) {}

  void run(benchmark::UserCounters& counters) {
    std::array threads{std::jthread([this] { carry(0); }), std::jthread([this] { carry(1); })};
    started_.arrive_and_wait();
    const auto start = std::chrono::steady_clock::now();
    std::this_thread::sleep_for(std::chrono::duration<double>(parameters_.seconds));
    is_over_ = true;
    for (std::jthread& thread : threads) thread.join();
    const std::chrono::duration<double, std::nano> elapsed = std::chrono::steady_clock::now() - start;
    if (counted_turns_ != total_turns_) throw std::runtime_error("the lock lost an update");
    counters["ns"] = elapsed.count() / static_cast<double>(total_turns_);
  }

 private:
  void carry(std::size_t first) {
    boost::fibers::use_scheduling_algorithm<Scheduler>();
    std::vector<boost::fibers::fiber> fibers;
    started_.arrive_and_wait();
    for (std::size_t number = first; number < parameters_.count; number += 2)
      fibers.emplace_back([this] { take_turns(); });
    for (boost::fibers::fiber& fiber : fibers) fiber.join();
    ended_.wait();
  }

  void take_turns() {
    if constexpr (std::is_same_v<Scheduler, owners::SharedWork>) owners::become_owner();
    const bool yields_within = parameters_.steps != 0;
    std::uint64_t turns = 0;
    do {
      const bool yields = ++turns % 64 == 0;
      lock_.lock();
      ++total_turns_;
      if (yields && yields_within) boost::this_fiber::yield();
      lock_.unlock();
      if (yields && !yields_within) boost::this_fiber::yield();
    } while (!is_over_.load(std::memory_order_relaxed));
    counted_turns_ += turns;
  }

  alignas(own_lines) Lock lock_;
  std::uint64_t total_turns_ = 0;
  alignas(own_lines) std::atomic<bool> is_over_ = false;
  std::atomic<std::uint64_t> counted_turns_ = 0;
  Parameters parameters_;
  std::latch started_{3};
  boost::fibers::barrier ended_{2};
};

}  // namespace

void fastlock_fibers(benchmark::State& state, const Parameters& parameters) {
  for ([[maybe_unused]] auto iteration : state)
    FiberContest<fastlock::Header, owners::SharedWork>(parameters).run(state.counters);
}

void boost_fibers(benchmark::State& state, const Parameters& parameters) {
  using Contest = FiberContest<boost::fibers::recursive_mutex, boost::fibers::algo::shared_work>;
  for ([[maybe_unused]] auto iteration : state) Contest(parameters).run(state.counters);
}

}  // namespace bench
