// The one call that Linux does not have: a program tells the search what it came to. docs/explorer.md describes it.
#include <cerrno>

#include "base/text.hpp"
#include "explorer/kernel/kernel.hpp"

namespace fastlock::explorer {

Kernel::Result Kernel::report_outcome(std::uint64_t kind, Address text) {
  constexpr std::uint64_t expected = 1;
  constexpr std::uint64_t seen = 2;
  if (kind != expected && kind != seen) return {-EINVAL};
  Reports& reports = state.reports;
  if (kind == expected) reports.expected.insert(read_path(text));
  if (kind == seen) reports.seen[read_path(text)] = 1;
  if (reports.expected.size() + reports.seen.size() > limits::reported_outcomes)
    return at_limit(concat(limits::reported_outcomes, " reported outcomes"));
  return {.idle = true};
}

}  // namespace fastlock::explorer
