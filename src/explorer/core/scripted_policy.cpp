// A policy that repeats a list of choices.
#include "explorer/core/scripted_policy.hpp"

#include <algorithm>
#include <tuple>

namespace fastlock::explorer {
namespace {

bool earlier(const Choice& a, const Choice& b) {
  return std::tie(a.kind, a.thread, a.index) < std::tie(b.kind, b.thread, b.index);
}

}  // namespace

ScriptedPolicy::ScriptedPolicy(std::vector<Choice> script) : script_(std::move(script)) {
  std::ranges::sort(script_, earlier);
}

std::uint32_t ScriptedPolicy::value_at(const Choice& at) const {
  const auto found = std::ranges::lower_bound(script_, at, earlier);
  return found == script_.end() || earlier(at, *found) ? 0 : found->value;
}

std::uint32_t ScriptedPolicy::choose(const Choice& at, std::uint32_t count) {
  return std::min(value_at(at), count - 1);
}

ThreadId ScriptedPolicy::choose_thread(const Choice& at, Turn, std::span<const ThreadId> runnable) {
  const auto found = std::ranges::find(runnable, value_at(at) - 1);
  return found == runnable.end() ? nobody : *found;
}

}  // namespace fastlock::explorer
