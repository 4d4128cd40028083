// Turns the record of a search into bytes, and back. Each field ends with a NUL, which none of them can hold.
#include "command/search_record.hpp"

#include <array>

namespace fastlock::cli {
namespace {

std::array<std::string*, 9> fields_of(SearchRecord& record) {
  return {&record.verdict, &record.name,         &record.reason,      &record.output, &record.repeat,
          &record.replay,  &record.milliseconds, &record.explanation, &record.target};
}

}  // namespace

std::string bytes_of(SearchRecord record) {
  std::string bytes;
  for (const std::string* field : fields_of(record)) bytes += concat(field->c_str(), '\0');
  return bytes;
}

std::optional<SearchRecord> read_search_record(std::istream& input) {
  SearchRecord record;
  for (std::string* field : fields_of(record)) std::getline(input, *field, '\0');
  return input.good() ? std::optional(record) : std::nullopt;
}

}  // namespace fastlock::cli
