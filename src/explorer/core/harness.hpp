// What the explorer knows of a program that is its own harness: how to set it up, and how to judge what it reports.
#pragma once

#include <string>
#include <vector>

#include "explorer/core/outcome.hpp"

namespace fastlock::explorer {

enum class Expect : std::uint8_t { acceptable, interesting, forbidden };
constexpr std::array<std::string_view, 3> expect_names{"acceptable", "interesting", "forbidden"};

struct OutcomeRow {
  std::string id;  // An outcome, or a pattern of them. If it is empty, the row has every outcome that no other has.
  Expect expect = Expect::forbidden;
  std::string description{};

  bool operator==(const OutcomeRow&) const = default;
};

struct Harness {
  // The program asks for these in turn during start-up. Launches with the same first cues can share that part of it.
  std::vector<std::string> cues{};
  std::vector<OutcomeRow> outcomes{};
  std::string outcome_of_hang{};  // If it is empty, actors that never finish are always a failure.

  // The first row that names the outcome; or else the first whose pattern matches it, the last with no id, or null.
  const OutcomeRow* row_for(const std::string& outcome) const;
  bool accepts(const std::string& outcome) const;
  Ending judge(const std::string& outcome) const;

  bool operator==(const Harness&) const = default;
};

// Throws Error unless the pattern means here what it means in Java.
void check_pattern(const std::string& pattern);

}  // namespace fastlock::explorer
