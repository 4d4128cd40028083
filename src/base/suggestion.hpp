// Guesses which name a mistyped word was meant to be.
#pragma once

#include "base/error.hpp"
#include "base/text.hpp"

namespace fastlock::inline base {

// At most three of the names: those that are the fewest slips away, or else the shortest that have the word in them.
// Case and leading dashes do not count.
Strings likely_names(std::string_view word, const Strings& names);

// " Did you mean 'a' or 'b'?", to follow a sentence. Empty if there is no guess.
std::string did_you_mean(const Strings& guesses);

// "unknown mode 'haevy'. Did you mean 'heavy'? The modes are: light, heavy"
Error unknown_name(std::string_view kind, std::string_view word, const Strings& names);

}  // namespace fastlock::inline base
