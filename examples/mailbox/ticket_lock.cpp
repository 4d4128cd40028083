// A lock that serves its threads in the order in which they came.
#include "ticket_lock.hpp"

#include <thread>

void TicketLock::lock() {
  const unsigned ticket = next_.fetch_add(1, std::memory_order_relaxed);
  while (serving_.load(std::memory_order_acquire) != ticket) std::this_thread::yield();
}

bool TicketLock::try_lock() {
  unsigned ticket = serving_.load(std::memory_order_acquire);
  return next_.compare_exchange_strong(ticket, ticket + 1, std::memory_order_relaxed);
}

void TicketLock::unlock() { serving_.store(serving_.load(std::memory_order_relaxed) + 1, std::memory_order_release); }
