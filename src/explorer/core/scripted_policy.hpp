// A policy that repeats a list of choices.
#pragma once

#include "explorer/core/choices.hpp"

namespace fastlock::explorer {

// A choice that no longer fits gives the default.
class ScriptedPolicy final : public Policy {
 public:
  explicit ScriptedPolicy(std::vector<Choice> script);
  std::uint32_t choose(const Choice& at, std::uint32_t count) override;
  ThreadId choose_thread(const Choice& at, Turn turn, std::span<const ThreadId> runnable) override;

 private:
  std::uint32_t value_at(const Choice& at) const;

  std::vector<Choice> script_;
};

}  // namespace fastlock::explorer
