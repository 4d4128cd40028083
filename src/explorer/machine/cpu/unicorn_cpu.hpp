// The emulated processor. Only this and unicorn_registers.hpp see Unicorn.
#pragma once

#include <exception>
#include <memory>
#include <optional>
#include <vector>

#include "explorer/core/revisions.hpp"
#include "explorer/isa/isa.hpp"

struct uc_struct;

namespace fastlock::explorer {

class Cpu {
 public:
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
  // stores. It has on_instruction(pc), on_load(address, size) and on_store(address, size, value). Each call comes
  // before the instruction or access that it announces, and an access is of at most 8 bytes. Its address still
  // has its tag.
  template <typename Listener>
  // NOLINTNEXTLINE(readability-non-const-parameter): the other constructor maps it for writing.
  Cpu(const Isa& isa, const CpuModel& model, std::uint8_t* memory, Listener& listener,
      const Revision& revision = revisions.back())
      : Cpu(isa, model, revision, memory, &listener,
            {announce_instruction<Listener>, announce_load<Listener>, announce_store<Listener>}) {}
  ~Cpu() = default;
  Cpu(const Cpu&) = delete;
  Cpu& operator=(const Cpu&) = delete;

  static std::string emulator_version();

  // Runs until the listener calls stop() from on_instruction(), in which case that instruction does not run.
  Exit run(Address pc);
  void stop();
  Address wild_address() const { return wild_address_; }

  std::uint64_t get(unsigned slot) const;
  void set(unsigned slot, std::uint64_t value);  // Ignores no_register.
  void set_thread_pointer(Address address);
  std::uint64_t hash_of_registers() const;
  std::uint64_t hash_of_state() const;  // It has the modes of floating point too.

  Address thread_pointer() const;
  std::uint64_t flags() const;
  void set_flags(std::uint64_t value);
  std::uint64_t float_status() const;  // With the exceptions that have occurred.
  void set_float_status(std::uint64_t value);
  std::array<std::uint64_t, 2> vector(unsigned number) const;
  void set_vector(unsigned number, const std::array<std::uint64_t, 2>& value);

  // A copy of the registers. Any Cpu of the same model can restore it. Saving leaves a Context's copies as they were.
  struct Saved;
  using Context = std::shared_ptr<Saved>;
  void save(Context& context);
  void restore(const Context& context);

  // For a fault. Called from on_load() or on_store(), it makes run() undo what the instruction does to registers.
  void undo_instruction();

  // The registers, except the pc, as the ucontext of a signal's frame holds them.
  std::size_t context_size() const;
  void write_context(std::span<std::uint8_t> context, Address address) const;
  void read_context(std::span<const std::uint8_t> context);
  void reset_modes();

  void forget_translations(Address begin, Address end);

  struct DirectAccess;

 private:
  struct Hooks;
  struct Registers;

  // What Unicorn calls. They are templates so that the listener's code is inlined in them.
  struct Announcers {
    void (*instruction)(uc_struct*, Address pc, std::uint32_t size, void* self);
    void (*load)(uc_struct*, int type, Address address, int size, std::int64_t value, void* self);
    void (*store)(uc_struct*, int type, Address address, int size, std::int64_t value, void* self);
  };
  Cpu(const Isa& isa, const CpuModel& model, const Revision& revision, std::uint8_t* memory, void* listener,
      Announcers announcers);
  void ignore_tags_in_jumps();
  bool admit_tag(Address address);
  void forget_exception();

  template <typename Listener, typename Call>
  void tell(Call call) noexcept {
    try {
      call(*static_cast<Listener*>(listener_));
    } catch (...) {
      keep_exception();
    }
  }
  [[gnu::cold, gnu::noinline]] void keep_exception() noexcept;

  template <typename Listener>
  [[gnu::flatten, gnu::hot]] static void announce_instruction(uc_struct*, Address pc, std::uint32_t, void* self) {
    static_cast<Cpu*>(self)->tell<Listener>([&](Listener& listener) { listener.on_instruction(pc); });
  }

  template <typename Listener>
  [[gnu::flatten, gnu::hot]] static void announce_load(uc_struct*, int, Address address, int size, std::int64_t,
                                                       void* self) {
    Cpu& cpu = *static_cast<Cpu*>(self);
    // Before 2.1.2, Unicorn announces a load that crosses a page again, as two aligned halves.
    if (cpu.repeated_loads_ != 0) [[unlikely]] {
      --cpu.repeated_loads_;
      return;
    }
    const auto bytes = static_cast<unsigned>(size);
    if ((address & (cpu.page_size_ - 1)) + bytes > cpu.page_size_) [[unlikely]]
      cpu.repeated_loads_ = cpu.repeats_of_split_load_;
    cpu.tell<Listener>([&](Listener& listener) { listener.on_load(address, bytes); });
  }

  template <typename Listener>
  [[gnu::flatten, gnu::hot]] static void announce_store(uc_struct*, int, Address address, int size, std::int64_t value,
                                                        void* self) {
    const auto bytes = static_cast<unsigned>(size);
    static_cast<Cpu*>(self)->tell<Listener>([&](Listener& listener) {
      listener.on_store(address, bytes, static_cast<std::uint64_t>(value) & low_bytes(bytes));
    });
  }

  static inline constinit thread_local Cpu* running = nullptr;

  const Registers& registers_;
  void* listener_;
  std::uint8_t* memory_;
  Address pointer_tag_;
  Address page_size_;
  unsigned repeats_of_split_load_;
  Announcers announcers_;
  bool saves_float_status_;
  std::unique_ptr<uc_struct, void (*)(uc_struct*)> engine_;
  mutable struct {
    std::vector<int> ids;
    std::vector<std::array<std::uint64_t, 2>> values;
    std::vector<void*> places;
  } state_;  // Room for reading every register in one call.
  Context at_start_;
  Context before_instruction_;
  std::optional<std::uint64_t> flags_to_restore_;  // Set while an instruction is to be undone.
  unsigned repeated_loads_ = 0;
  Exit exit_ = Exit::stopped;
  Address wild_address_ = 0;
  std::exception_ptr thrown_;  // An exception cannot unwind through translated code.
};

}  // namespace fastlock::explorer
