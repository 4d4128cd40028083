// The instructions of one thread that wait with a late load, because they only copy its value or compute with it.
//
// The emulator runs each at once, on a guess: the value that memory had. Its results are provisional, and its stores
// are held back. When a branch, an address or a barrier needs the truth, the loads are made, and each instruction whose
// inputs turn out to differ runs again on a spare Cpu. So a guess never steers a thread, and no other thread sees one.
#pragma once

#include "explorer/machine/cpu/unicorn_cpu.hpp"
#include "explorer/memory/memory_model.hpp"

namespace fastlock::explorer {

struct DeferredWork {
  static constexpr std::size_t most_steps = 256;

  // A load within one cell, or a store as the emulator announced it.
  struct Part {
    Address address = 0;
    unsigned size = 0;
    std::uint64_t value = 0;
    Position view = 0;
    Position late = 0;  // The serial of a load that has yet to be made.
    bool is_store = false;
    bool is_reload = false;  // Of a private cell that an earlier step stores to.
  };

  struct Step {
    Address pc = 0;  // 0 if it only takes over a register that a late load is to fill.
    RegisterSet waits_for = 0;
    RegisterSet results = 0;
    Position view = 0;  // Of its other inputs.
    std::uint64_t hash_of_inputs = 0;
    Cpu::Context registers{};  // From before it ran.
    Site site{};
    std::vector<Part> parts{};
    std::vector<RegisterValue> overwritten{};  // Its guesses that an Observer has seen, and that are gone.
  };

  bool is_idle() const { return steps.empty() && provisional == 0; }
  // A reload stands for its store, which may have been made without it.
  static bool holds_cell(const Part& part) { return part.is_store || part.is_reload; }
  bool holds_store_to(Address address, unsigned size) const {
    const auto shares_cell = [&](const Part& part) {
      return holds_cell(part) && cell_of(part.address) < address + size && cell_of(address) < part.address + part.size;
    };
    return has_stores &&
           std::ranges::any_of(steps, [&](const Step& step) { return std::ranges::any_of(step.parts, shares_cell); });
  }

  std::vector<Step> steps;
  RegisterSet provisional = 0;
  bool has_stores = false;
  bool is_due = false;  // It ends before the next instruction.

  // What the steps that have been completed came to. Only a wrong guess has a value here.
  RegisterSet corrected = 0;
  std::array<std::uint64_t, flags_slot + 1> values{};
  std::vector<std::array<std::uint64_t, 2>> vectors;  // And last, the status of floating point.
  std::array<Position, slot_count> views{};
};

// Runs one step again.
class SpareCpu {
 public:
  SpareCpu(const Launch& launch, AddressSpace& space);

  // It takes the corrected registers from `work`, and puts its results there and in the step's stores.
  void run(DeferredWork::Step& step, DeferredWork& work);
  Cpu& cpu() { return cpu_; }

 private:
  friend class Cpu;
  void on_instruction(Address);
  void on_load(Address, unsigned) {}
  void on_store(Address, unsigned, std::uint64_t value);

  AddressSpace& space_;
  Cpu cpu_;
  bool has_begun_ = false;
  std::span<DeferredWork::Part> stores_;
};

}  // namespace fastlock::explorer
