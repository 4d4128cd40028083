// A machine whose threads exist from the start and never call the kernel, as those of a litmus test do.
#pragma once

#include <utility>

#include "explorer/machine/machine.hpp"

namespace fastlock::explorer {

// It has no stack, and ends when it reaches `end`.
struct BareThread {
  Address entry = 0;
  Address end = 0;
  std::vector<std::pair<unsigned, std::uint64_t>> registers;  // Slot and value.
};

struct BareProgram {
  Program program;  // Its entry point is not used.
  std::vector<BareThread> threads;
};

class BareMachine final : public Machine {
 public:
  // The launch and the threads must outlive the machine.
  BareMachine(const Launch& launch, std::span<const BareThread> threads) : Machine(launch), bare_threads_(threads) {}

  // The state that the last schedule left.
  std::uint64_t register_value(ThreadId thread, unsigned slot);
  std::uint64_t memory_value(Address address, unsigned size) { return model().newest_value(address, size); }

 private:
  void set_up_threads(Address pc, Address stack) override;
  void begin_schedule() override { take_turn(Turn::point); }
  void system_call() override;

  std::span<const BareThread> bare_threads_;
};

}  // namespace fastlock::explorer
