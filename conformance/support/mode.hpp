// The mode that this run of the tests is for.
#pragma once

#include <cstdlib>
#include <string_view>

#include <fastlock/fastlock.hpp>

namespace conformance {

// Read apart from the library, so that the tests notice if the library ignores the variable.
inline fastlock::Mode mode() {
  const char* value = std::getenv("FASTLOCK_MODE");  // NOLINT(concurrency-mt-unsafe): only forked children set it.
  const std::string_view name = value != nullptr ? value : "";
  if (name == "heavy") return fastlock::Mode::heavy;
  return name == "legacy" ? fastlock::Mode::legacy : fastlock::Mode::lightweight;
}

template <class Value>
Value by_mode(Value lightweight, Value legacy, Value heavy) {
  if (mode() == fastlock::Mode::heavy) return heavy;
  return mode() == fastlock::Mode::legacy ? legacy : lightweight;
}

}  // namespace conformance
