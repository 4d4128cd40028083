// Shows on stderr how far a run has got.
#include "runner/progress.hpp"

#include <unistd.h>

#include <cstdlib>
#include <iostream>

namespace fastlock::runner {
namespace {

bool can_redraw() {
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) && terminal && std::string_view(terminal) != "dumb";
}

}  // namespace

Progress::Progress(std::size_t total) : total_(total), on_terminal_(can_redraw()) { show(); }

Progress::~Progress() { clear(); }

void Progress::count(bool failed) {
  ++done_;
  if (failed) ++failed_;
  if (done_ * 10 / total_ != (done_ - 1) * 10 / total_) show();
}

void Progress::tick() {
  if (on_terminal_ || Clock::now() - last_shown_ > Seconds(30)) show();
}

void Progress::clear() const {
  if (on_terminal_) std::cerr << "\r\033[K";
}

void Progress::show() {
  last_shown_ = Clock::now();
  clear();
  std::cerr << "[" + std::to_string(done_) + "/" + std::to_string(total_) + "] " + std::to_string(failed_) +
                   " failed, " + with_decimals(Seconds(last_shown_ - start_).count(), 0) + " s" +
                   (on_terminal_ ? "" : "\n");
}

}  // namespace fastlock::runner
