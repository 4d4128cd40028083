// Makes sure that no descendant outlives this process, however it is stopped.
#pragma once

#include <array>
#include <chrono>
#include <csignal>
#include <vector>

namespace fastlock::runner {

// While one exists, this process adopts its orphaned descendants, and SIGINT, SIGTERM, SIGHUP, SIGQUIT and SIGPIPE make
// Process::wait_for throw Stopped. The destructor kills every descendant, and waits until they are gone.
class Reaper {
 public:
  Reaper();
  Reaper(const Reaper&) = delete;
  Reaper& operator=(const Reaper&) = delete;
  ~Reaper();

 private:
  std::vector<int> inherited_;  // A shell can leave us children that are not ours: `fastlock test > >(tee log)`.
  sigset_t previous_mask_{};
};

// Notices every child that ends after its construction.
class ChildWatch {
 public:
  ChildWatch();
  ChildWatch(const ChildWatch&) = delete;
  ChildWatch& operator=(const ChildWatch&) = delete;
  ~ChildWatch();

  // Returns once a child has ended, a descriptor is readable, or the time is up. Throws Stopped: see Reaper.
  void sleep(std::array<int, 2> descriptors, std::chrono::duration<double> limit) const;

 private:
  int signals_ = -1;
};

// Lets signals through again, as a new program expects.
void restore_signals();

}  // namespace fastlock::runner
