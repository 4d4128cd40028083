// Finds the monitor of an object by the object's address, so that locking never assigns a hash.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include <fastlock/runtime.hpp>

#include "monitor.hpp"
#include "thread/internal_lock.hpp"

namespace fastlock_internal {

// Chains through the monitors themselves. Unlike std::unordered_map it needs no constructor or destructor to run, and
// no operation can fail, which unlock and a collector's relinking count on.
class MonitorMap {
 public:
  std::size_t size() const { return size_; }
  Monitor* find(const Word& object);
  void insert(Monitor& monitor) noexcept;
  void remove(Monitor& monitor) noexcept;  // Gives its memory back when the map becomes empty.

  // Empties the map onto the front of a list through next_in_table.
  void move_all_to(Monitor*& list) noexcept;

  template <class Visit>
  void for_each(Visit visit) {
    for (Monitor* monitor : chains()) {
      for (; monitor != nullptr; monitor = monitor->next_in_table) visit(*monitor);
    }
  }

 private:
  std::span<Monitor*> chains() { return {grown_chains_ != nullptr ? grown_chains_ : &only_chain_, last_chain_ + 1}; }
  Monitor*& chain_of(const Word& object);
  void link(Monitor& monitor);
  void try_grow();
  void reset();

  std::size_t size_ = 0;
  Monitor* only_chain_ = nullptr;
  Monitor** grown_chains_ = nullptr;
  std::size_t last_chain_ = 0;  // One less than a power of two.
};

// The lock guards the map, every field of its monitors, and each change of their headers to or from inflated.
struct alignas(64) Bucket {
  InternalLock lock;
  MonitorMap monitors;
  fastlock::Stats::Inflations inflations;
};

class SideTable {
 public:
  static constexpr int bucket_bits = 6;

  Bucket& bucket_of(const Word& object);
  std::span<Bucket> buckets() { return buckets_; }

  // Every bucket's lock.
  void lock();
  void unlock();

  // Takes every monitor out, and puts back under its new address each one for which keep(monitor) is true.
  // The caller holds every lock.
  template <class Keep>
  void rebuild(Keep keep) {
    Monitor* list = nullptr;
    for (Bucket& bucket : buckets_) bucket.monitors.move_all_to(list);
    while (list != nullptr) {
      Monitor* monitor = list;
      list = monitor->next_in_table;
      if (keep(*monitor)) {
        bucket_of(*monitor->object).monitors.insert(*monitor);
      } else {
        delete monitor;
      }
    }
  }

 private:
  std::array<Bucket, std::size_t{1} << bucket_bits> buckets_;
};

extern constinit SideTable side_table;

}  // namespace fastlock_internal
