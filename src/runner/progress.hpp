// Shows on stderr how far a run has got.
#pragma once

#include <string>

#include "runner/process.hpp"

namespace fastlock::runner {

// On a terminal it redraws one line. Elsewhere it adds a line at each tenth of the run, and after 30 quiet seconds.
class Progress {
 public:
  explicit Progress(std::size_t total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void count(bool failed);
  void tick();
  // Makes way for other output, until the next call.
  void clear() const;

 private:
  void show();

  std::size_t total_;
  std::size_t done_ = 0;
  std::size_t failed_ = 0;
  bool on_terminal_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_shown_ = start_;
};

}  // namespace fastlock::runner
