// Puts each actor on a core of its own. Left alone, Linux keeps threads that wake each other on one core.
#pragma once

#include <sched.h>

#include <algorithm>
#include <cstddef>
#include <vector>

namespace stress {

class CorePinning {
 public:
  // The first core is the caller's present core, so that programs that run side by side tend to pick different ones.
  CorePinning() {
    sched_getaffinity(0, sizeof allowed_, &allowed_);
    for (std::size_t core = 0; core < CPU_SETSIZE; ++core) {
      if (CPU_ISSET(core, &allowed_)) cores_.push_back(core);
    }
    std::ranges::rotate(cores_, std::ranges::find(cores_, static_cast<std::size_t>(sched_getcpu())));
  }
  CorePinning(const CorePinning&) = delete;
  CorePinning& operator=(const CorePinning&) = delete;
  ~CorePinning() { sched_setaffinity(0, sizeof allowed_, &allowed_); }

  // Moves the calling thread. Actors that outnumber the cores share them, with different partners in each round.
  void pin(std::size_t actor, std::size_t actors, std::size_t round) const {
    const bool crowded = actors > cores_.size();
    if (cores_.size() < 2 || (round > 0 && !crowded)) return;
    cpu_set_t one_core{};
    CPU_SET(cores_[(actor + round) % actors % cores_.size()], &one_core);
    sched_setaffinity(0, sizeof one_core, &one_core);
  }

 private:
  cpu_set_t allowed_{};
  std::vector<std::size_t> cores_;
};

}  // namespace stress
