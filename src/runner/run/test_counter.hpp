// Counts a run's finished tests on its progress line.
#pragma once

#include "base/progress_line.hpp"
#include "base/text.hpp"

namespace fastlock::runner {

// In a log it adds a line after 30 quiet seconds, and at each tenth unless it counts only the row that it is told.
class TestCounter {
 public:
  TestCounter(std::size_t total, const std::string& row) : total_(total), prefix_(row.empty() ? "" : row + ": ") {
    if (row.empty()) show();
  }

  void count(bool failed) {
    ++done_;
    if (failed) ++failed_;
    if (prefix_.empty() && done_ * 10 / total_ != (done_ - 1) * 10 / total_) show();
  }
  void tick() {
    if (line_.is_due()) show();
  }
  // Makes way for other output, until the next call.
  void clear() const { line_.clear(); }

 private:
  void show() {
    line_.show(
        concat(prefix_, "[", done_, "/", total_, "] ", failed_, " failed, ", with_decimals(line_.seconds(), 0), " s"));
  }

  std::size_t total_;
  std::string prefix_;
  std::size_t done_ = 0;
  std::size_t failed_ = 0;
  ProgressLine line_{Seconds(30)};
};

}  // namespace fastlock::runner
