// The options in force: those of configure(), or else the environment's. They are fixed at first use.
#pragma once

#include <fastlock/internal/header_word.hpp>
#include <fastlock/runtime.hpp>

namespace fastlock_internal {

// Counts as a use. Until one succeeds, it throws std::invalid_argument if the environment has a bad value.
const fastlock::Options& settings();

// Each argument is the value of its variable, or null.
fastlock::Options options_from_environment(const char* mode, const char* verify_heavy);

// Aborts if verify_heavy is on and the header is fast- or stack-locked. Counts as a use.
void verify_heavy(const Word& word);

}  // namespace fastlock_internal
