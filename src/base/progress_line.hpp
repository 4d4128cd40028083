// Shows on stderr how far some work has got.
#pragma once

#include <string>

#include "base/clock.hpp"

namespace fastlock::inline base {

// On a terminal it redraws one line, and removes it at the end. Elsewhere it adds lines.
class ProgressLine {
 public:
  explicit ProgressLine(Seconds between_lines_of_a_log = Seconds(5));
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { clear(); }

  bool is_due() const { return Clock::now() - shown_ >= interval_; }
  double seconds() const { return Seconds(Clock::now() - start_).count(); }

  void show(const std::string& text);
  // Makes way for other output, until the next show().
  void clear() const;

 private:
  bool redraws_;
  Seconds interval_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point shown_ = start_;
};

}  // namespace fastlock::inline base
