// Tells a person why a schedule failed: its cause, its timeline, and where each thread was.
#include "explorer/report/trace.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "explorer/kernel/signals/signals.hpp"
#include "explorer/report/freed_block.hpp"

namespace fastlock::explorer {
namespace {

using Kind = Event::Kind;
constexpr std::size_t most_states = 16;
constexpr std::size_t most_output_lines = 30;

class Trace {
 public:
  Trace(std::span<const Module> modules, const EventLog& log, const Outcome& outcome)
      : names_(modules, log), outcome_(outcome), was_cut_(log.was_cut()) {
    for (const Event& event : log.events()) {
      if (event.kind == Kind::commit) continue;
      (event.kind == Kind::waiting || event.kind == Kind::spinning ? last_states_ : events_).push_back(&event);
    }
    std::ranges::sort(last_states_, {}, &Event::thread);
  }

  Account account(const Diagnosis& diagnosis, bool in_full) {
    const Cause cause = is_failure(verdict()) ? cause_of(events_, last_states_, names_, outcome_, diagnosis) : Cause{};
    Account account{ending(), cause.text, cause.blamed,
                    timeline_rows({events_, last_states_, cause.cited}, names_, verdict())};
    const std::string timeline = format_timeline(account.rows, in_full);
    std::string stacks = stacks_of_freed_block(names_);
    if (stacks.empty()) stacks = is_hang() ? thread_states() : failing_stack();
    stacks += cited_stacks(cause);
    account.details = concat(was_cut_ ? "The timeline has only the last 500,000 events.\n\n" : "", stacks,
                             names_.legend(concat(account.ending, "\n", account.cause, timeline, stacks)), output(),
                             format_refusals(outcome_.reports));
    account.trace = concat(account.cause, account.cause.empty() ? "" : "\n", timeline, "\n", account.details);
    account.ending_place = ending_place();
    return account;
  }

 private:
  Verdict verdict() const { return outcome_.ending.verdict; }
  bool is_hang() const {
    return verdict() == Verdict::deadlock || verdict() == Verdict::livelock || verdict() == Verdict::limit;
  }

  bool is_programs_verdict() const { return verdict() == Verdict::exit || verdict() == Verdict::outcome; }

  std::string stuck_methods() const {
    std::string text;
    for (const Event* state : last_states_) {
      const Runtime::Place* place = names_.managed_place(state->site);
      if (!place || place->calls.empty()) continue;
      const Runtime::Call& outermost = place->calls.back();
      text +=
          concat(text.empty() ? ", with " : " and ", thread_name(state->thread), " in ", printable(outermost.method));
    }
    return text;
  }

  std::string ending() const {
    if (verdict() == Verdict::deadlock || verdict() == Verdict::livelock) return outcome_.ending.what + stuck_methods();
    if (is_programs_verdict()) return outcome_.ending.what;
    return concat(names_.with_names(outcome_.ending.what), ", in ", thread_name(outcome_.thread), " at ",
                  names_.where(events_.back()->site).outer);
  }

  std::string ending_place() const {
    if (is_programs_verdict()) return "";
    std::set<std::string> places;
    for (const Event* event : is_hang() ? last_states_ : std::vector{events_.back()}) {
      const SourcePlace& place = names_.where(event->site).source;
      if (!place.file.empty()) places.insert(concat(place.file, ":", place.line));
    }
    return join({places.begin(), places.end()});
  }

  // One line would only repeat what has been said.
  std::string stack(const Event& event) const {
    const std::string lines = names_.stack(event.site);
    return std::ranges::count(lines, '\n') > 1 ? lines : "";
  }

  std::string failing_stack() const {
    if (is_programs_verdict() && !names_.where(events_.back()->site).has_source) return "";  // main() has returned.
    const std::string lines = stack(*events_.back());
    return lines.empty() ? "" : concat(thread_name(outcome_.thread), "'s stack at the end:\n", lines, "\n");
  }

  std::string cited_stacks(const Cause& cause) const {
    std::string text;
    for (const std::size_t index : cause.with_stack) {
      const std::string lines = stack(*events_[index]);
      if (!lines.empty()) text += concat("  ", describe_access(*events_[index], names_), "\n", lines);
    }
    return text.empty() ? "" : concat("The stacks of the accesses in the cause:\n", text, "\n");
  }

  std::string last_state(const Event& state) const {
    const int signal = names_.handled_signal(state.site);
    const std::string site =
        concat(names_.where(state.site).outer, signal == 0 ? "" : concat(", in the handler of ", signal_name(signal)));
    if (state.kind == Kind::waiting)
      return state.address == 0 ? concat(state.text, " in ", site)
                                : concat("waits on ", names_.memory(state), " in ", site);
    if (verdict() != Verdict::livelock) return "runs in " + site;
    return concat("spins in ", site,
                  names_.is_variable(state.address) && !names_.managed_place(state.site)
                      ? "; the last variable that it read is " + names_.memory(state)
                      : "");
  }

  std::string thread_states() const {
    std::string text = "At the end:\n";
    for (const Event* state : std::span(last_states_).first(std::min(last_states_.size(), most_states)))
      text += concat("  ", thread_name(state->thread), " ", last_state(*state), "\n", stack(*state));
    if (last_states_.size() > most_states)
      text += concat("  and ", last_states_.size() - most_states, " more threads\n");
    return text + "\n";
  }

  // A test that goes on after a failed check may print much more, so the first such check is kept too.
  std::string output() const {
    constexpr std::size_t longest_line = 300;
    if (trim(outcome_.output).empty()) return "";
    const std::vector<std::string_view> all = split(trim(outcome_.output), '\n');
    const std::size_t check = static_cast<std::size_t>(std::ranges::find_if(all, tells_of_failure) - all.begin());
    std::string text = "The program's output:\n";
    std::size_t left_out = 0;
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (all.size() - i > most_output_lines && (i < check || i >= check + most_output_lines / 3)) {
        ++left_out;
        continue;
      }
      if (left_out != 0) text += concat("  (", count_of(std::exchange(left_out, 0), "line"), " not shown)\n");
      text += concat("  ", printable(all[i].substr(0, longest_line)), all[i].size() > longest_line ? " ...\n" : "\n");
    }
    return text + "\n";
  }

  Names names_;
  const Outcome& outcome_;
  bool was_cut_;
  std::vector<const Event*> events_;
  std::vector<const Event*> last_states_;
};

}  // namespace

Account account_of(std::span<const Module> modules, const EventLog& log, const Outcome& outcome,
                   const Diagnosis& diagnosis, bool in_full) {
  return Trace(modules, log, outcome).account(diagnosis, in_full);
}

bool tells_of_failure(std::string_view line) {
  const std::string lower = lower_case(line);
  return std::ranges::any_of(std::array{"fail", "assert", "panic", "error"},
                             [&](const char* word) { return contains(lower, word); });
}

std::string format_refusals(const Reports& reports) {
  constexpr std::size_t most_shown = 10;
  std::string text;
  std::size_t count = 0;
  for (const std::string& name : reports.refused) {
    if (++count <= most_shown) text += concat("refused: ", printable(name), "\n");
  }
  if (count > most_shown) text += concat("refused: ", count - most_shown, " more\n");
  if (count != 0 && reports.refused.begin()->starts_with('/'))
    text +=
        "The program may read plain files in the sysroot, its own folder, the working directory and each --share "
        "DIR.\n";
  return text;
}

}  // namespace fastlock::explorer
