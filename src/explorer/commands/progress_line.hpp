// Rewrites one line of a terminal, or adds a line to a log now and then.
#pragma once

#include <unistd.h>

#include <chrono>
#include <iostream>
#include <string>

namespace fastlock::explorer {

class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() {
    if (terminal_ && shown_ != start_) std::cerr << "\r\033[K";
  }

  bool is_due() const { return Clock::now() - shown_ >= std::chrono::milliseconds(terminal_ ? 200 : 5000); }
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  void show(const std::string& text) {
    shown_ = Clock::now();
    std::cerr << (terminal_ ? "\r\033[K" + text : text + "\n");
  }

 private:
  using Clock = std::chrono::steady_clock;

  bool terminal_ = isatty(STDERR_FILENO) != 0;
  Clock::time_point start_ = Clock::now();
  Clock::time_point shown_ = start_;
};

}  // namespace fastlock::explorer
