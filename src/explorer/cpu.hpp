// The emulated processor. This is the only code that sees Unicorn.
#pragma once

#include <exception>
#include <memory>
#include <vector>

#include "explorer/isa/isa.hpp"

struct uc_struct;
struct uc_context;

namespace fastlock::explorer {

class Cpu {
 public:
  // Each call comes before the instruction or access that it announces. An access is of at most 8 bytes.
  class Listener {
   public:
    virtual ~Listener() = default;
    virtual void on_instruction(Address pc) = 0;
    virtual void on_load(Address address, unsigned size) = 0;
    virtual void on_store(Address address, unsigned size, std::uint64_t value) = 0;
  };

  enum class Exit {
    stopped,
    wild_load,
    wild_store,
    wild_jump,
    arithmetic_fault,
    protection_fault,
    misaligned,
    invalid_instruction
  };

  // `memory` backs every guest address below limits::address_space. The listener enforces permissions, and makes the
  // stores.
  Cpu(const Isa& isa, const CpuModel& model, std::uint8_t* memory, Listener& listener);
  ~Cpu();
  Cpu(const Cpu&) = delete;
  Cpu& operator=(const Cpu&) = delete;

  // Runs until the listener calls stop() from on_instruction(), in which case that instruction does not run.
  Exit run(Address pc);
  void stop();
  Address wild_address() const { return wild_address_; }

  std::uint64_t get(unsigned slot) const;
  void set(unsigned slot, std::uint64_t value);  // Ignores no_register.
  void set_thread_pointer(Address address);
  std::uint64_t hash_of_registers() const;

  // Numbered copies of the registers.
  void save(std::size_t context);
  void restore(std::size_t context);

  void forget_translations(Address begin, Address end);

 private:
  struct Hooks;
  struct Registers;

  const Registers& registers_;
  Listener& listener_;
  std::unique_ptr<uc_struct, void (*)(uc_struct*)> engine_;
  std::vector<uc_context*> contexts_;
  unsigned repeated_loads_ = 0;
  Exit exit_ = Exit::stopped;
  Address wild_address_ = 0;
  std::exception_ptr thrown_;  // An exception cannot unwind through translated code.
};

}  // namespace fastlock::explorer
