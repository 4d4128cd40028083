// The options in force: those of configure(), or else the environment's. They are fixed at first use.
#pragma once

#include <fastlock/internal/header_word.hpp>
#include <fastlock/runtime.hpp>

namespace fastlock_internal {

// Each thread asks for the options once, since that load costs two full fences on RISC-V.
extern constinit thread_local const fastlock::Options* own_options __attribute__((tls_model("initial-exec")));
const fastlock::Options& fetch_settings();

// Counts as a use. Until one succeeds, it throws std::invalid_argument if the environment has a bad value.
inline const fastlock::Options& settings() { return own_options != nullptr ? *own_options : fetch_settings(); }

// Each argument is the value of its variable, or null.
fastlock::Options options_from_environment(const char* mode, const char* verify_heavy);

void require_not_thin(const Word& word);

// Aborts if verify_heavy is on and the header is fast- or stack-locked. Counts as a use.
inline void verify_heavy(const Word& word) {
  if (settings().verify_heavy) require_not_thin(word);
}

}  // namespace fastlock_internal
