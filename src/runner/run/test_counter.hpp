// Counts a run's finished tests on its progress line.
#pragma once

#include "base/progress_line.hpp"
#include "base/text.hpp"

namespace fastlock::runner {

// In a log it adds a line at each tenth of the run, and after 30 quiet seconds.
class TestCounter {
 public:
  explicit TestCounter(std::size_t total) : total_(total) { show(); }

  void count(bool failed) {
    ++done_;
    if (failed) ++failed_;
    if (done_ * 10 / total_ != (done_ - 1) * 10 / total_) show();
  }
  bool is_complete() const { return done_ == total_; }
  void tick() {
    if (line_.is_due()) show();
  }
  // Makes way for other output, until the next call.
  void clear() const { line_.clear(); }

 private:
  void show() {
    line_.show(concat("[", done_, "/", total_, "] ", failed_, " failed, ", with_decimals(line_.seconds(), 0), " s"));
  }

  std::size_t total_;
  std::size_t done_ = 0;
  std::size_t failed_ = 0;
  ProgressLine line_{Seconds(30)};
};

}  // namespace fastlock::runner
