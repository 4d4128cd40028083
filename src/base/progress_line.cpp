// Shows on stderr how far some work has got.
#include "base/progress_line.hpp"

#include <unistd.h>

#include <cstdlib>
#include <iostream>

namespace fastlock::inline base {
namespace {

bool can_redraw() {
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) && terminal && std::string_view(terminal) != "dumb";
}

}  // namespace

ProgressLine::ProgressLine(Seconds between_lines_of_a_log)
    : redraws_(can_redraw()), interval_(redraws_ ? Seconds(0.2) : between_lines_of_a_log) {}

void ProgressLine::show(const std::string& text) {
  clear();
  shown_ = Clock::now();
  std::cerr << (redraws_ ? text : text + "\n");
}

void ProgressLine::clear() const {
  if (redraws_ && shown_ != start_) std::cerr << "\r\033[K";
}

}  // namespace fastlock::inline base
