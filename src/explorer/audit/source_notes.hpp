// Reads what the comments beside a line of source say to the audit. docs/audit.md has the notation.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "explorer/audit/source_lines.hpp"

namespace fastlock::explorer {

// What the audit can take from an instruction. An atomic instruction that orders nothing has `none`.
enum class Ordering : std::uint8_t { none, acquire, release, fence, lock };
constexpr std::array<std::string_view, 5> ordering_names{"-", "acquire", "release", "fence", "lock"};
constexpr std::string_view name_of(Ordering ordering) { return ordering_names.at(static_cast<std::size_t>(ordering)); }

struct Note {
  struct Reason {
    std::vector<std::string> subjects;       // Orderings, "unreached" or "lone".
    std::vector<std::string> architectures;  // Empty for all.
    std::string text;
  };

  // Empty if there is none.
  std::string reason_for(std::string_view subject, std::string_view architecture) const;

  bool is_wrapper = false;
  std::vector<std::string> scenarios;
  std::vector<Reason> reasons;
};

// Throws Error for a note that it does not understand.
Note parse_note(std::string_view comment);

class SourceNotes {
 public:
  // From the comment that ends the line, and the lines of comment just above it. Throws Error, naming the file.
  Note at(const std::string& file, unsigned line);

  // Debug information gives all of an asm statement its first line. This finds the one that has the instruction.
  unsigned line_in_asm(const std::string& file, unsigned line, std::string_view instruction);

 private:
  const std::vector<SourceLine>& lines_of(const std::string& file);

  std::map<std::string, std::vector<SourceLine>> files_;
};

}  // namespace fastlock::explorer
