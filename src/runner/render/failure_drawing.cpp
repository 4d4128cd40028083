// Draws an explorer's failure for the page: its cause, and its events in a lane for each thread.
#include "runner/render/failure_drawing.hpp"

#include <map>
#include <span>

#include "runner/render/markup.hpp"

namespace fastlock::runner {
namespace {

using Step = Explanation::Step;

std::string box(const std::string& kind, std::string_view content) {
  return element("div", {{"class", kind}}, content);
}

std::string cause_box(const std::string& cause) {
  std::string lines;
  for (const auto& line : split_lines(cause)) {
    const char* kind = line.starts_with(' ') ? "more" : "";
    lines += element("p", {{"class", line.starts_with("Cause:") ? "lead" : kind}}, escaped(std::string(trim(line))));
  }
  return lines.empty() ? "" : box("cause", lines);
}

std::uint64_t events_left_out(std::span<const Step> steps) {
  std::uint64_t count = 0;
  for (const Step& step : steps) count += step.left_out;
  return count;
}

// A grid of one column. An arrow spans its rows, so it stretches as the hidden events between its ends are opened.
class Lanes {
 public:
  explicit Lanes(const Explanation& explanation) : explanation_(explanation), steps_(explanation.steps) {
    constexpr std::size_t most_for_all = 6;
    std::map<std::uint32_t, bool> is_shown;
    for (const Step& step : steps_) {
      if (step.left_out == 0) is_shown[step.thread] |= !step.hidden;
    }
    for (const auto& [thread, shown] : is_shown) {
      if (shown || is_shown.size() <= most_for_all) lanes_.emplace(thread, lanes_.size());
    }
    has_others_ = lanes_.size() < is_shown.size();
  }

  std::string markup() const {
    std::string rows = heading();
    Strings arrows;
    std::vector<std::size_t> row_of(steps_.size());
    for (std::size_t next = 0, row = 2; next < steps_.size(); ++row) {
      const std::size_t first = next++;
      row_of[first] = row;
      if (steps_[first].hidden) {
        while (next < steps_.size() && steps_[next].hidden) ++next;
        rows += gap(first, next);
        continue;
      }
      rows += event(first);
      if (const auto store = steps_[first].missed)
        arrows.push_back(arrow(steps_[*store], row_of[*store], steps_[first], row, arrows.size()));
    }
    const auto count = concat("--lanes:", lanes_.size() + (has_others_ ? 1 : 0));
    return box("scroll", element("div", {{"class", "lanes"}, {"style", count}}, rows + join(arrows, "")));
  }

 private:
  std::size_t lane_of(const Step& step) const {
    return lanes_.contains(step.thread) ? lanes_.at(step.thread) : lanes_.size();
  }

  std::string heading() const {
    std::string names;
    for (const auto& [thread, lane] : lanes_)
      names += text_element("b", concat("T", thread, thread == 0 && lanes_.size() <= 4 ? " (main)" : ""));
    return box("threads", names + (has_others_ ? text_element("b", "others") : "")) + "\n";
  }

  std::string event(std::size_t index) const {
    const Step& step = steps_[index];
    if (step.left_out != 0) return box("left-out", concat(count_of(step.left_out, "event"), " left out")) + "\n";
    const char* kind = step.cited ? "what cited" : "what";
    auto content = element("div",
                           {{"class", step.missed ? "what missing" : kind},
                            {"title", concat("T", step.thread)},
                            {"style", concat("--at:", lane_of(step))}},
                           escaped(step.text));
    const Step* before = index == 0 ? nullptr : &steps_[index - 1];
    const bool goes_on =
        before && before->left_out == 0 && before->hidden == step.hidden && before->thread == step.thread;
    if (goes_on && before->place == step.place) return box("event again", content) + "\n";
    const auto& [where, code, blamed] = explanation_.places[step.place];
    content += box(blamed ? "source blamed" : "source",
                   (code.empty() ? "" : text_element("code", code) + " ") + text_element("small", where));
    // The heading may be out of sight, so the first event of a turn names its thread.
    return box(goes_on ? "event" : "event turn", content) + "\n";
  }

  std::string gap(std::size_t first, std::size_t end) const {
    const auto steps = steps_.subspan(first, end - first);
    const auto kept = static_cast<std::uint64_t>(std::ranges::count(steps, 0U, &Step::left_out));
    const std::uint64_t left_out = events_left_out(steps);
    auto content = text_element(
        "summary", concat(count_of(kept + left_out, "hidden event"), left_out ? concat(" (", kept, " kept)") : ""));
    for (std::size_t index = first; index < end; ++index) content += event(index);
    return element("details", {{"class", "gap"}}, content);
  }

  // It goes round by the left edge, where it crosses no text. Neighbouring arrows take different tracks there.
  std::string arrow(const Step& store, std::size_t store_row, const Step& access, std::size_t access_row,
                    std::size_t number) const {
    constexpr std::size_t tracks = 3;
    const auto label = concat("T", access.thread, "'s ", access.text, " missed T", store.thread, "'s ", store.text);
    const auto style = concat("grid-area:", store_row, "/1/", access_row, "/2;--from:", lane_of(store),
                              ";--to:", lane_of(access), ";--track:", number % tracks);
    return element("div", {{"class", "arrow"}, {"role", "img"}, {"aria-label", label}, {"style", style}}, "");
  }

  const Explanation& explanation_;
  std::span<const Step> steps_;
  std::map<std::uint32_t, std::size_t> lanes_;
  bool has_others_ = false;  // Of many threads, those whose events are all hidden share the last lane.
};

std::string footnotes(const Explanation& explanation) {
  Strings notes;
  if (std::ranges::any_of(explanation.steps, [](const Step& step) { return step.missed.has_value(); }))
    notes.emplace_back("Time runs downwards. An arrow leads from a store to the access that missed it.");
  if (const auto count = events_left_out(explanation.steps); count != 0) {
    notes.push_back(concat("This page leaves out ", count_of(count, "event"),
                           ", the farthest from those that it shows. fastlock replay --full prints them."));
  }
  if (!explanation.newer_sources.empty())
    notes.push_back("Newer than the program, so the lines may have moved: " + join(explanation.newer_sources) + ".");
  return notes.empty() ? "" : element("p", {{"class", "note"}}, escaped(join(notes, " ")));
}

}  // namespace

std::string failure_drawing(const Explanation& explanation) {
  const std::string details(trim(explanation.details));
  return cause_box(explanation.cause) + (explanation.steps.empty() ? "" : Lanes(explanation).markup()) +
         footnotes(explanation) + (details.empty() ? "" : element("pre", {{"class", "facts"}}, escaped(details)));
}

}  // namespace fastlock::runner
