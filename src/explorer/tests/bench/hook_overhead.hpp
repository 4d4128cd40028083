// Runs the same machine code in the explorer, and in Unicorn with empty code and memory hooks.
#pragma once

#include "explorer/machine/bare_machine.hpp"

namespace fastlock::explorer {

// A scenario needs threads and a kernel, which Unicorn lacks. So this code is made up: one thread, and about 3,000
// instructions with no loop, a third of which load or store.
class HookOverhead {
 public:
  explicit HookOverhead(const Isa& isa);

  // Each runs the code once, and returns the number of instructions.
  std::uint64_t run_in_explorer();
  std::uint64_t run_with_empty_hooks();

 private:
  struct EmptyHooks {
    void on_instruction(Address) {}
    void on_load(Address, unsigned) {}
    void on_store(Address, unsigned, std::uint64_t) {}
  };

  BareProgram made_up_;
  Launch launch_;
  BareMachine machine_;
  AddressSpace space_;
  EmptyHooks hooks_;
  Cpu cpu_;
  std::uint64_t steps_ = 0;
};

}  // namespace fastlock::explorer
