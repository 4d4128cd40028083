// Runs one thread at a time on the Cpu, and puts each of its accesses to the memory model.
#pragma once

#include "explorer/core/outcome.hpp"
#include "explorer/machine/code_cache.hpp"
#include "explorer/machine/spin_watch.hpp"
#include "explorer/machine/unicorn_cpu.hpp"
#include "explorer/memory/memory_model.hpp"

namespace fastlock::explorer {

class Executor {
 public:
  // What the executor asks of the machine around it.
  class Host {
   public:
    virtual ~Host() = default;
    virtual bool take_turn(Turn turn) = 0;  // Whether the same thread goes on.
    virtual void shared_value_changed() = 0;
    virtual void fault(int signal, std::string what) = 0;
    virtual void end(Ending ending) = 0;
  };

  Executor(const Launch& launch, AddressSpace& space, SpinWatch& watch, Host& host);

  // With no model, accesses go straight to guest memory.
  void start(MemoryModel* model, EventLog* log, std::uint64_t step_limit);

  // Runs until the host says to stop, and returns null; or up to an instruction that the host must carry out.
  const Instruction* run(ThreadId thread, Address pc);

  void request(Turn turn);  // Before the next instruction.
  void halt();              // Before the next instruction, for good.
  void check_memory_limit();
  void settle(RegisterSet registers);             // Gives these registers their final values.
  void stop_at(Address pc) { thread_end_ = pc; }  // Arrival there counts as a system call. 0 is nowhere.

  Cpu& cpu() { return cpu_; }
  Address pc() const { return pc_; }
  std::uint64_t steps() const { return steps_; }

 private:
  // Each has a short cut for the usual case, an ordinary instruction on private memory, and leaves the rest to its
  // counterpart below. A run with a log takes no short cut, so it checks them.
  friend class Cpu;
  void on_instruction(Address pc);
  void on_load(Address address, unsigned size);
  void on_store(Address address, unsigned size, std::uint64_t value);

  [[gnu::noinline]] void any_instruction(Address pc);
  [[gnu::noinline]] void any_load(Address address, unsigned size);
  [[gnu::noinline]] void any_store(Address address, unsigned size, std::uint64_t value);

  bool is_plain_access(Address address, unsigned size, std::uint8_t permission) const;
  void begin(Address pc, const Instruction* instruction);
  bool check_limits_and_turn();
  const Instruction* fetch();
  void follow_calls();
  void propagate_views();
  void begin_special();
  void load_atomically(const Access& access);
  bool store_atomically(const Access& access, std::uint64_t value);
  void deliver(const Access& access, const Loaded& loaded);
  void watch_store(const Access& access, std::uint64_t value);
  bool faults_on_alignment(Address address, unsigned size);
  void bad_access(std::string_view kind, Address address, unsigned size);
  void explain(Cpu::Exit exit);
  void refuse_instruction();

  const Launch& launch_;
  AddressSpace& space_;
  SpinWatch& watch_;
  Host& host_;
  CodeCache code_;
  Cpu cpu_;
  MemoryModel* model_ = nullptr;
  EventLog* log_ = nullptr;

  ThreadId thread_ = 0;
  RegisterViews no_views_;
  RegisterViews* views_ = &no_views_;
  Address thread_end_ = 0;
  std::uint64_t steps_ = 0;
  std::uint64_t step_limit_ = 0;
  std::uint64_t quantum_end_ = 0;
  std::uint64_t next_check_ = 0;  // The step before which check_limits_and_turn() is due.
  std::optional<Turn> requested_;
  bool halted_ = false;
  bool retranslate_ = false;
  const Instruction* for_host_ = nullptr;

  // The instruction that is running.
  Address pc_ = 0;
  const Instruction* instruction_ = nullptr;
  struct Progress {
    Position view = 0;
    bool loaded = false;
    bool stored = false;
    bool plain = false;        // Its accesses may take the short cut.
    bool drops_store = false;  // The emulator will announce a store that the instruction does not make.
  } progress_;
  std::uint64_t expected_ = 0;
};

}  // namespace fastlock::explorer
