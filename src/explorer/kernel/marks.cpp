// The prctl call. Besides what Linux has, a program uses it to mark where schedules begin and end, and to tell the
// search what it came to. docs/explorer.md describes those.
#include <linux/prctl.h>

#include <cerrno>

#include "explorer/kernel/rounds.hpp"

namespace fastlock::explorer {
namespace {

CallResult speak_to_search(Kernel& kernel, std::uint64_t request, Address text) {
  enum Request : std::uint8_t { expects = 1, has_seen, begins, ends };
  if (kernel.launch.harness && request > ends) return serve_harness(kernel, static_cast<HarnessRequest>(request), text);
  require(request >= expects && request <= ends, EINVAL);
  if (request == begins) return {.then = CallResult::Then::begins_schedules};
  Reports& reports = kernel.state.reports;
  if (request == ends) {
    // GoogleTest prints this for a check that fails, and goes on. Only the program's exit status will tell.
    reports.ended_at_mark = kernel.model() != nullptr && !contains(kernel.state.output, ": Failure\n");
    return {.ending = reports.ended_at_mark ? std::optional(Ending{}) : std::nullopt};
  }
  if (request == expects) reports.expected.insert(kernel.read_text(text));
  if (request == has_seen) reports.seen[kernel.read_text(text)] = 1;
  if (reports.expected.size() + reports.seen.size() > limits::reported_outcomes)
    reach_limit(concat(limits::reported_outcomes, " reported outcomes"));
  return {.idle = true};
}

CallResult control_process(Kernel& kernel, const Arguments& arguments) {
  constexpr int explorer_option = 0x464c4f43;  // "FLOC"
  std::array<char, 16>& name = kernel.self().name;
  switch (static_cast<int>(arguments[0])) {
    case explorer_option:
      return speak_to_search(kernel, arguments[1], arguments[2]);
    case PR_SET_NAME:
      name = {};
      kernel.read_text(arguments[1]).copy(name.data(), name.size() - 1);
      return {};
    case PR_GET_NAME:
      kernel.put(arguments[1], name);
      return {};
    case PR_SET_TAGGED_ADDR_CTRL:
      require(kernel.isa.pointer_tag != 0 && arguments[1] <= PR_TAGGED_ADDR_ENABLE, EINVAL);
      kernel.process().takes_tagged_pointers = arguments[1] != 0;
      return {};
    case PR_GET_TAGGED_ADDR_CTRL:
      require(kernel.isa.pointer_tag != 0, EINVAL);
      return returning(kernel.process().takes_tagged_pointers);
    case PR_GET_DUMPABLE:
      return {1};
    case PR_GET_TIMERSLACK:
      return {50'000};
    case PR_SET_DUMPABLE:
    case PR_SET_PDEATHSIG:
    case PR_SET_TIMERSLACK:
    case PR_SET_NO_NEW_PRIVS:
      return {};
    default:
      return {-EINVAL};
  }
}

}  // namespace

CallTable mark_calls() { return {{"prctl", CallHandler::Ordering::loads, control_process}}; }

}  // namespace fastlock::explorer
