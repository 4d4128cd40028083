// What experiments showed about a failure, and how a report says it.
#pragma once

#include <set>

#include "explorer/core/outcome.hpp"
#include "explorer/report/names.hpp"

namespace fastlock::explorer {

// Names one access in every run of the same schedule.
struct AccessId {
  std::uint64_t step = 0;
  Address address = 0;
  bool is_store = false;

  auto operator<=>(const AccessId&) const = default;
};
inline AccessId id_of(const Event& access) { return {access.site.step, access.address, is_store(access)}; }

// A change to the program with which the schedule passes. `first` and `second` are accesses of one thread.
struct Remedy {
  enum class Kind : std::uint8_t {
    acquire,  // Of `first`.
    release,  // Of `second`.
    fence,    // A full one, before `second`.
    lock,     // The two are one x86 instruction, which needs the prefix.
    window,   // No other thread may run between the two.
  };

  Kind kind = Kind::window;
  AccessId first;
  AccessId second;
  AccessId witness;    // The access that was reordered, or that came into the window.
  std::string advice;  // A sentence that tells the author what to change.
};

struct Diagnosis {
  std::optional<Remedy> remedy{};
  Strings more_advice{};           // What other failing schedules needed as well.
  std::uint64_t clean_search = 0;  // How many further schedules passed with all of that; 0 if one failed.
  bool another_fails = false;      // With the remedy alone.

  // From the search that found the failure.
  std::uint64_t found_in = 0;           // The number of the schedule, or 0 if that was not saved.
  std::uint64_t ordered_schedules = 0;  // How many without reordering did not show it.
  bool shrinker_gave_up = false;
};
// A failure needs weak memory only if it escaped an ordered search of this many times the schedules that found it.
constexpr std::uint64_t evidence_factor = 5;

struct Cause {
  std::string text;
  Strings blamed;
  std::set<std::size_t> cited;          // Indices of the events that the text names,
  std::vector<std::size_t> with_stack;  // and those of them whose stacks a reader needs.
};
// `last_states` are the threads' events of the kinds `waiting` and `spinning`.
Cause cause_of(std::span<const Event* const> events, std::span<const Event* const> last_states, const Names& names,
               const Outcome& outcome, const Diagnosis& diagnosis);

// Such as "T1's store of 1 to ready in publish (flag.c:9)".
std::string describe_access(const Event& access, const Names& names);

}  // namespace fastlock::explorer
