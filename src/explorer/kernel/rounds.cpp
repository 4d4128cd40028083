// The marks by which the explorer's own harness takes its cues, brings its actors together, and reports an outcome.
//
// The actors meet in the kernel, so that the harness adds no contended memory to a schedule.
#include "explorer/kernel/rounds.hpp"

#include <cerrno>

namespace fastlock::explorer {
namespace {

constexpr Futex meeting_place{layout::kernel_locks, UINT32_MAX};  // No program can name it.

CallResult give_cue(Kernel& kernel, Address buffer) {
  KernelState::Rounds& rounds = kernel.state.rounds;
  require(!kernel.model(), EINVAL);
  rounds.awaits_cue = !rounds.awaits_cue;  // The call is made twice, and start-up pauses between the two.
  if (rounds.awaits_cue) return {.then = CallResult::Then::awaits_cue};
  const std::string& cue = kernel.launch.harness->cues.at(rounds.cues);
  rounds = {.cues = rounds.cues + 1, .first_thread = static_cast<ThreadId>(kernel.state.threads.size())};
  kernel.state.reports = {};  // What the VM was refused as it started is no concern of a test.
  kernel.copy_out(buffer, cue.c_str(), cue.size() + 1);
  return {};
}

CallResult arrive(Kernel& kernel, std::uint64_t parties) {
  const Wakening wakening = kernel.self().call.wakening;
  if (wakening == Wakening::woken) return {};
  if (kernel.model()) kernel.model()->synchronize(kernel.current());
  const auto has_arrived = [](const Wait& wait) { return wait.futex == meeting_place; };
  if (std::cmp_equal(std::ranges::count_if(kernel.queue().waits(), has_arrived) + 1, parties)) return {1};
  CallResult result = kernel.wait({meeting_place, 0, ~0U}, true);
  if (result.value == -EINTR) result = {.then = CallResult::Then::repeats};
  return result;
}

CallResult release(Kernel& kernel, std::uint64_t round, CallResult::Then then) {
  KernelState::Rounds& rounds = kernel.state.rounds;
  rounds.round = std::max(rounds.round, round);
  rounds.released_at = kernel.now();
  rounds.idle_steps = 0;
  kernel.state.clock_reads = 0;  // So that the actors are not taken to be waiting for the clock.
  kernel.queue().wake(meeting_place, UINT32_MAX);
  return {.then = then};
}

}  // namespace

CallResult serve_harness(Kernel& kernel, HarnessRequest request, std::uint64_t argument) {
  using enum HarnessRequest;
  if (request == cue) return give_cue(kernel, argument);
  if (request == HarnessRequest::arrive) return explorer::arrive(kernel, argument);
  if (request == HarnessRequest::release) return explorer::release(kernel, argument, CallResult::Then::returns);
  if (request == begin) return explorer::release(kernel, argument, CallResult::Then::begins_schedules);
  const std::string text = kernel.read_text(argument);
  if (request == failure) return {.ending = Ending{Verdict::outcome, 0, printable(text)}};
  if (request == refusal) return {.ending = Ending{Verdict::unsupported, 0, printable(text)}};
  require(request == outcome, EINVAL);
  if (!kernel.model() && kernel.launch.harness->accepts(text)) return {};
  kernel.state.reports.seen[text] = 1;
  return {.ending = kernel.launch.harness->judge(text)};
}

Ending judge_round(Kernel& kernel, Ending ending) {
  const Harness& harness = *kernel.launch.harness;
  std::map<std::string, std::uint64_t>& seen = kernel.state.reports.seen;
  if (ending.verdict == Verdict::passed && seen.empty())
    return {Verdict::exit, 0, "the VM exited before the actors had finished"};
  const bool is_hang = ending.verdict == Verdict::deadlock || ending.verdict == Verdict::livelock;
  if (!is_hang || harness.outcome_of_hang.empty() || kernel.state.rounds.round == 0) return ending;
  seen[harness.outcome_of_hang] = 1;
  return harness.accepts(harness.outcome_of_hang) ? Ending{} : std::move(ending);
}

Nanoseconds next_deadline_of_test(const KernelState& state) {
  Nanoseconds next = never;
  for (const Wait& wait : state.run_queue.waits()) {
    if (wait.thread >= state.rounds.first_thread) next = std::min(next, wait.deadline);
  }
  return next;
}

bool is_busy_with_test(const KernelState& state, ThreadId thread) {
  return thread >= state.rounds.first_thread && std::ranges::none_of(state.run_queue.waits(), [&](const Wait& wait) {
           return wait.thread == thread && wait.futex == meeting_place;
         });
}

}  // namespace fastlock::explorer
