// Unicorn's numbers for each architecture's registers and exceptions.
#pragma once

#include <unicorn/unicorn.h>

#include "explorer/machine/cpu/unicorn_cpu.hpp"

namespace fastlock::explorer {

struct Cpu::Registers {
  // Where a register is in the ucontext of a signal's frame.
  struct Saved {
    int id;
    unsigned offset;
    unsigned size = 8;
    std::uint64_t changeable = ~0ULL;  // The bits of its first word that a handler may change.
  };
  // A word of the ucontext that no register gives.
  struct Fixed {
    unsigned offset;
    std::uint64_t value;
    bool is_relative = false;  // To the ucontext's address.
  };
  struct AtomicAccess {
    unsigned slot;  // It has the address.
    int size;
  };

  uc_arch architecture;
  uc_mode mode;
  Address page_size;
  std::vector<int> integer;  // By slot.
  std::vector<int> other;
  int thread_pointer;
  int flags;
  int float_status;
  std::vector<std::pair<std::uint32_t, Exit>> exceptions;  // Any other is an invalid instruction.
  std::vector<std::pair<int, std::uint64_t>> modes;        // As Linux starts a program or a handler.
  std::vector<Saved> saved{};                              // The last one ends last.
  std::vector<Fixed> fixed{};
  int pc = 0;
  // The access of the instruction that has raised an exception, if that is an atomic one.
  std::optional<AtomicAccess> (*faulting_atomic)(const std::uint8_t* memory, Address pc) = nullptr;

  static const Registers& of(const Isa& isa);

 private:
  static Registers of_x86_64();
  static Registers of_aarch64();
  static Registers of_riscv64();
  void save_run(std::span<const int> ids, unsigned offset, unsigned size, unsigned stride);
};

}  // namespace fastlock::explorer
