// Tells whether a schedule fails in the same way as another: with the same ending, message and place.
#include "explorer/diagnosis/same_failure.hpp"

#include "explorer/report/trace.hpp"

namespace fastlock::explorer {
namespace {

// Its first complaint, with its place but without the values in it, which differ from one schedule to the next.
std::string message_of(const Outcome& outcome) {
  for (const std::string& line : split_lines(outcome.output)) {
    if (!tells_of_failure(line)) continue;
    std::string message;
    for (const std::string_view word : words(line)) {
      if (word.find_first_of("0123456789") == std::string_view::npos || word.ends_with(':')) message += word;
    }
    return message;
  }
  return "";
}

}  // namespace

SameFailure::SameFailure(Laboratory& laboratory, const Outcome& original)
    : laboratory_(laboratory), ending_(original.ending), message_(message_of(original)), places_(places_of(original)) {}

// Where the failing thread was; or in a hang, where each thread is. A freed block may be used in many places, so
// the place of its free counts.
std::set<std::string> SameFailure::places_of(const Outcome& outcome) {
  if (ending_.verdict == Verdict::livelock && laboratory_.log().runtime()) return {};  // Its log would take seconds.
  laboratory_.observe(outcome.choices);
  if (const std::optional<Event>& misuse = laboratory_.log().misuse())
    return {laboratory_.names().where(laboratory_.log().memory()[misuse->origin.region].freed.site).outer};
  const bool is_hang = ending_.verdict == Verdict::deadlock || ending_.verdict == Verdict::livelock;
  std::set<std::string> places;
  for (const Event& event : laboratory_.log().events()) {
    const bool is_last_state = event.kind == Event::Kind::waiting || event.kind == Event::Kind::spinning;
    if (is_hang ? !is_last_state : event.kind != Event::Kind::end) continue;
    // A spin may be stopped on any of its lines.
    const Names::Where& where = laboratory_.names().where(event.site);
    places.insert(event.kind == Event::Kind::spinning ? "spins" : where.outer);
  }
  return places;
}

// A hang in which fewer threads are stuck is still the same one.
bool SameFailure::matches(const Outcome& outcome) {
  return outcome.ending.verdict == ending_.verdict && outcome.ending.code == ending_.code &&
         message_of(outcome) == message_ && std::ranges::includes(places_, places_of(outcome));
}

}  // namespace fastlock::explorer
