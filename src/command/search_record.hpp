// What the explorer's option --out tells the fastlock command, which alone knows how results are stored.
#pragma once

#include <istream>
#include <optional>

#include "base/text.hpp"

namespace fastlock::cli {

// Its arguments are the directory, the command, the seed, the program's name, and the options of an
// exhaustive search as one word. Its input is a `planned` record for each search, a `begin` record, and then a record
// as each search ends. It answers all but the `planned` ones with a byte of output, once the results are written.
constexpr const char* record_searches_subcommand = "record-searches";

struct SearchRecord {
  static constexpr const char* planned = "planned";
  static constexpr const char* begin = "begin";

  std::string verdict{};  // One of those two, or as results.json words it.
  std::string name{};
  std::string reason{};
  std::string output{};
  std::string repeat{};
  std::string replay{};  // The text of a replay file, or nothing.
  std::string milliseconds{};
  std::string explanation{};  // From explanation_text(), or nothing.
  std::string target{};       // Only a `planned` one has this and a name.
};

std::string bytes_of(SearchRecord record);
std::optional<SearchRecord> read_search_record(std::istream& input);

}  // namespace fastlock::cli
