// Lets the explorer, which shows a hang at once, spare the other tests most of the wait for the same hang.
#pragma once

#include <map>
#include <vector>

#include "runner/results/results.hpp"

namespace fastlock::runner {

// These positions among the tests, in the order in which they are to start. The searches come first, one scenario at a
// time, so that a bug in a single target or mode does not wait for all the searches of the others.
std::vector<std::size_t> searches_first(const std::vector<Test>& tests, std::vector<std::size_t> order);

// A run in which a search has hung has already failed, so a limit that is too short cannot change its exit status.
class HangForecast {
 public:
  void learn_from(const Test& search, const Attempt& attempt);
  // Cuts the time of a test on real threads to a tenth, if a search in its mode has hung on any target.
  void shorten(Test& test) const;
  // If such a test has hung, adds to the reason that it had less than its own time.
  void explain(const Test& test, Attempt& attempt) const;

 private:
  bool expects_hang(const Test& test) const;

  std::map<std::string, std::string> hung_search_of_mode_;
};

}  // namespace fastlock::runner
