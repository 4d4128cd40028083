#include "side_table.hpp"

#include <new>
#include <type_traits>

#include "mix.hpp"

namespace fastlock_internal {

static_assert(std::is_trivially_destructible_v<SideTable>, "locks must work in static destructors");
constinit SideTable side_table;

namespace {

// The top bits pick the bucket, and the bottom bits the chain.
std::uint64_t address_hash(const Word& object) { return mix(reinterpret_cast<std::uintptr_t>(&object)); }

}  // namespace

Monitor*& MonitorMap::chain_of(const Word& object) {
  return chains()[static_cast<std::uint32_t>(address_hash(object)) & last_chain_];
}

Monitor* MonitorMap::find(const Word& object) {
  Monitor* monitor = chain_of(object);
  while (monitor != nullptr && monitor->object != &object) monitor = monitor->next_in_table;
  return monitor;
}

void MonitorMap::link(Monitor& monitor) {
  Monitor*& chain = chain_of(*monitor.object);
  monitor.next_in_table = chain;
  chain = &monitor;
  ++size_;
}

void MonitorMap::insert(Monitor& monitor) noexcept {
  if (size_ > last_chain_ + 4) try_grow();
  link(monitor);
}

// Without memory the chains only get longer.
void MonitorMap::try_grow() {
  const std::size_t count = chains().size() * 4;
  auto** grown = new (std::nothrow) Monitor*[count]();
  if (grown == nullptr) return;
  Monitor* list = nullptr;
  move_all_to(list);
  grown_chains_ = grown;
  last_chain_ = count - 1;
  while (list != nullptr) {
    Monitor& monitor = *list;
    list = monitor.next_in_table;
    link(monitor);
  }
}

void MonitorMap::remove(Monitor& monitor) noexcept {
  Monitor** place = &chain_of(*monitor.object);
  while (*place != &monitor) place = &(*place)->next_in_table;
  *place = monitor.next_in_table;
  if (--size_ == 0) reset();
}

void MonitorMap::move_all_to(Monitor*& list) noexcept {
  for (Monitor* chain : chains()) {
    while (chain != nullptr) {
      Monitor& monitor = *chain;
      chain = monitor.next_in_table;
      monitor.next_in_table = list;
      list = &monitor;
    }
  }
  reset();
}

void MonitorMap::reset() {
  delete[] grown_chains_;
  *this = {};
}

Bucket& SideTable::bucket_of(const Word& object) {
  return buckets_[static_cast<std::uint32_t>(address_hash(object) >> (64 - bucket_bits))];
}

void SideTable::lock() {
  for (Bucket& bucket : buckets_) bucket.lock.lock();
}

void SideTable::unlock() {
  for (Bucket& bucket : buckets_) bucket.lock.unlock();
}

}  // namespace fastlock_internal
