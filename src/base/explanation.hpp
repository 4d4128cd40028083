// The explorer's account of a failure, as it travels to the results. docs/results.md describes each field.
#pragma once

#include "base/text.hpp"

namespace fastlock::inline base {

// Names the file to which fastlock explore writes one, for fastlock test.
constexpr const char* explanation_variable = "FASTLOCK_EXPLANATION";

struct Explanation {
  struct Place {
    std::string where;
    std::string code{};  // The line of the source, if it could be read.
    bool blamed = false;
  };
  struct Step {
    std::uint32_t thread = 0;
    std::string text{};
    std::size_t place = 0;  // A position in `places`.
    bool hidden = false;
    bool cited = false;
    std::optional<std::size_t> missed{};  // The position of an earlier step. Neither of the two is hidden.
    std::uint64_t left_out = 0;           // If not 0, it only stands for this many events that were not kept.
  };

  std::string cause{};
  Strings blamed{};
  std::string ending_place{};
  std::string details{};
  Strings newer_sources{};  // Files that changed after the program was built.
  std::vector<Place> places{};
  std::vector<Step> steps{};

  // What failures must have in common to be shown as one, such as "a cause at a.c:3". Empty if nothing is known.
  std::string common_ground() const;
};

std::string explanation_text(const Explanation& explanation);
Explanation parse_explanation(std::string_view text);  // Throws Error.

}  // namespace fastlock::inline base
