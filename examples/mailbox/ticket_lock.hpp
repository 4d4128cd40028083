// A lock that serves its threads in the order in which they came.
#pragma once

#include <atomic>

class TicketLock {
 public:
  void lock();
  bool try_lock();
  void unlock();

 private:
  std::atomic<unsigned> next_{0};
  std::atomic<unsigned> serving_{0};
};
