// An explanation as JSON. It is part of results.json, so fields may be added, but none removed or changed.
#include "base/explanation_json.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "base/error.hpp"

namespace fastlock::inline base {
namespace {

nlohmann::json json_of(const Explanation::Step& step) {
  nlohmann::json to;
  if (step.left_out != 0) {
    to["left_out"] = step.left_out;
    return to;
  }
  to["thread"] = step.thread;
  to["text"] = step.text;
  to["place"] = step.place;
  if (step.hidden) to["hidden"] = true;
  if (step.cited) to["cited"] = true;
  if (step.missed) to["missed"] = *step.missed;
  return to;
}

Explanation::Step next_step(const nlohmann::json& from, const Explanation& so_far) {
  if (const auto count = from.value("left_out", std::uint64_t{0}); count != 0)
    return {.hidden = true, .left_out = count};
  Explanation::Step step{from.at("thread"), from.at("text"), from.at("place"), from.value("hidden", false),
                         from.value("cited", false)};
  if (step.place >= so_far.places.size()) throw Error("an event of an explanation has no place");
  if (!from.contains("missed")) return step;
  const std::size_t store = from.at("missed");
  if (step.hidden || store >= so_far.steps.size() || so_far.steps[store].hidden)
    throw Error("an event of an explanation missed a store that is not shown before it");
  step.missed = store;
  return step;
}

}  // namespace

std::string Explanation::common_ground() const {
  const std::set<std::string> sorted(blamed.begin(), blamed.end());
  if (!sorted.empty()) return "a cause at " + join({sorted.begin(), sorted.end()});
  return ending_place.empty() ? "" : "an ending at " + ending_place;
}

void to_json(nlohmann::json& to, const Explanation& explanation) {
  to["cause"] = explanation.cause;
  to["blamed"] = explanation.blamed;
  to["ending_place"] = explanation.ending_place;
  to["details"] = explanation.details;
  to["newer_sources"] = explanation.newer_sources;
  auto& places = to["places"] = nlohmann::json::array();
  for (const auto& [where, code, blamed] : explanation.places)
    places.push_back({{"where", where}, {"code", code}, {"blamed", blamed}});
  auto& events = to["events"] = nlohmann::json::array();
  for (const auto& step : explanation.steps) events.push_back(json_of(step));
}

void from_json(const nlohmann::json& from, Explanation& explanation) {
  explanation = {from.at("cause"), from.at("blamed"), from.at("ending_place"), from.at("details"),
                 from.at("newer_sources")};
  for (const auto& place : from.at("places"))
    explanation.places.push_back({place.at("where"), place.at("code"), place.at("blamed")});
  for (const auto& event : from.at("events")) explanation.steps.push_back(next_step(event, explanation));
}

std::string explanation_text(const Explanation& explanation) {
  return nlohmann::json(explanation).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

Explanation parse_explanation(std::string_view text) {
  try {
    return nlohmann::json::parse(text).get<Explanation>();
  } catch (const nlohmann::json::exception& error) {
    throw Error(concat("an explanation is damaged: ", std::string_view(error.what()).substr(0, 300)));
  }
}

}  // namespace fastlock::inline base
