// Guesses, from a schedule's log, which changes to the program might end its failure. The likeliest come first.
#pragma once

#include "explorer/diagnosis/laboratory.hpp"

namespace fastlock::explorer {

struct Suspect {
  Remedy remedy;
  Change change;
  std::string key;  // The same for the same change to the same lines, in any schedule.
  int likelihood = 0;
};

// Both are for the laboratory's last observed schedule.
std::vector<Suspect> suspected_barriers(Laboratory& laboratory);
std::vector<Suspect> suspected_windows(Laboratory& laboratory);

}  // namespace fastlock::explorer
