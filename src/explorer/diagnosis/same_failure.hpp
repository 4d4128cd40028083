// Tells whether a schedule fails in the same way as another.
#pragma once

#include "explorer/diagnosis/laboratory.hpp"

namespace fastlock::explorer {

class SameFailure {
 public:
  // The laboratory has the failure's contended cells.
  SameFailure(Laboratory& laboratory, const Outcome& original);

  // For the laboratory's latest run. It may run that schedule again, with the log.
  bool matches(const Outcome& outcome);

 private:
  std::set<std::string> places_of(const Outcome& outcome);

  Laboratory& laboratory_;
  Ending ending_;
  std::string message_;
  std::set<std::string> places_;
};

}  // namespace fastlock::explorer
