// The histogram that a stress scenario prints.
#include "runner/results/histogram.hpp"

#include "runner/results/histogram_json.hpp"

namespace fastlock::runner {

std::optional<Histogram> take_histogram(std::string& output) {
  constexpr std::string_view mark = "histogram: {";
  const auto start = output.rfind(mark);
  if (start == std::string::npos) return std::nullopt;
  const auto brace = start + mark.size() - 1;
  const auto end = std::min(output.find('\n', start), output.size());
  try {
    auto histogram = nlohmann::json::parse(output.substr(brace, end - brace)).get<Histogram>();
    output.erase(start, end + 1 - start);
    return histogram;
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

}  // namespace fastlock::runner
