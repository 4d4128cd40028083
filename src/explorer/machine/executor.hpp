// Runs one thread at a time on the Cpu, and puts each of its accesses to the memory model.
#pragma once

#include "base/clock.hpp"
#include "explorer/kernel/signals/signals.hpp"
#include "explorer/machine/code_cache.hpp"
#include "explorer/machine/cpu/unicorn_cpu.hpp"
#include "explorer/machine/deferred_work.hpp"
#include "explorer/machine/sleep_watch.hpp"
#include "explorer/machine/spin_watch.hpp"
#include "explorer/memory/heap.hpp"
#include "explorer/memory/memory_model.hpp"

namespace fastlock::explorer {

class Executor {
 public:
  // What the executor asks of the machine around it.
  class Host {
   public:
    virtual ~Host() = default;
    virtual bool take_turn(Turn turn) = 0;  // Whether the same thread goes on.
    virtual bool switches_before(const Upcoming& upcoming) = 0;
    virtual void shared_value_changed() = 0;
    virtual void used_quantum(std::uint64_t instructions) = 0;
    virtual bool is_out_of_time() const = 0;
    virtual void fault(const Fault& fault) = 0;
    virtual void end(Ending ending) = 0;
  };

  // A thread yields after this many instructions in a row. It is prime, so that a loop which polls under a lock is not
  // stopped at the same place, holding the lock, every time.
  static constexpr std::uint32_t quantum = 9973;

  Executor(const Launch& launch, AddressSpace& space, SpinWatch& spins, SleepWatch& sleeps, Host& host);

  // With no model, accesses go straight to guest memory.
  void start(MemoryModel* model, EventLog* log, std::uint64_t step_limit, bool has_threads = true);
  void take_over_from(const Executor& other);  // Goes on counting its instructions.
  void select(ThreadId thread);
  void watch_heap(Heap& heap);  // From now on, a use of a freed block ends the schedule.
  void watch_library(LibraryCalls& library);
  LibraryPart library_part() const;  // That the thread is in.

  // Runs until the host says to stop, a fault, or `most_steps`, and returns null; or up to an instruction that the host
  // must carry out.
  const Instruction* run(Address pc, std::uint64_t most_steps);
  // Then the registers are as they were before the instruction at pc().
  bool faulted() const { return faulted_ && !taken_back_; }
  bool has_turn_due() const { return requested_.has_value(); }
  // Lets the host switch threads before the instruction at pc(). If it does, that instruction has not run.
  bool is_left_before(Upcoming::Kind kind, Address address = 0);

  void request(Turn turn);  // Before the next instruction.
  void halt();              // Before the next instruction, for good.
  void check_memory_limit();
  void charge(std::uint64_t steps);               // For work in the kernel.
  void settle(RegisterSet registers);             // Gives these registers their final values.
  void complete_all_work();                       // The deferred instructions of every thread.
  void stop_at(Address pc) { thread_end_ = pc; }  // Arrival there counts as a system call. 0 is nowhere.

  // The thread has entered a signal's handler, whose stack starts at `frame`; or with 0, it has left. The cells that
  // the handler shares with the code that it interrupted become contended, so that later schedules stop at them.
  void watch_handler(Address frame, Position since = 0);

  // For a StateSpace, at a turn.
  struct Checkpoint;
  void save(Checkpoint& checkpoint) const;
  void restore(const Checkpoint& checkpoint);
  void hash_steps(bool on) { hashes_steps_ = on; }
  const DeferredWork* work_of(ThreadId thread) const {  // Null if it is idle.
    return thread < works_.size() && !works_[thread].is_idle() ? &works_[thread] : nullptr;
  }

  CodeCache& code() { return code_; }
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
  void forget_work();
  void check_limits();
  bool check_limits_and_turn();
  const Instruction* fetch();
  // A wild address keeps its tag, so that a report shows it whole.
  Address untagged(Address address) const {
    return (address & ~isa_.pointer_tag) < limits::address_space ? address & ~isa_.pointer_tag : address;
  }
  bool may_fetch_from(Address address);
  bool is_watching_stores() const { return spins_.probing() || sleeps_.watching(); }
  bool is_watching_handler() const { return steps_ < handler_.last_step && thread_ == handler_.thread; }
  void note_use_by_handler(Address address, bool writes);
  void fault(const Fault& fault);
  void follow_calls();
  void show_access(Address address, unsigned size, bool writes) const;
  void propagate_views(RegisterSet reads, RegisterSet writes);
  void begin_special();
  void load_atomically(const Access& access);
  bool store_atomically(const Access& access, std::uint64_t value);
  void deliver(const Access& access, const Loaded& loaded);
  void store_parts(const Access& whole, std::uint64_t value, bool atomically = false);
  void announce_arrival(const RegisterValue& late);
  void follow_select();
  void watch_store(const Access& access, std::uint64_t value);
  bool is_left_before_access(Address address, bool stores);
  bool faults_on_alignment(Address address, unsigned size);
  void misaligned_access(Address address);
  void bad_access(std::string_view kind, Address address, unsigned size);
  void explain(Cpu::Exit exit);
  void refuse_instruction();

  // heap_calls.cpp
  bool follow_heap_call();  // For a watched instruction. Whether the thread goes on.
  void check_arguments(const HeapFunction& function);
  Address return_address() const;  // At a function's first instruction.
  void enter_heap_call(Heap::Call& call, const HeapSymbols::Entry& entry);
  void deliver_argument(const RegisterValue& late);
  void free_block_of(Heap::Call& call);
  void leave_heap_call(Heap::Call& call);
  bool uses_freed(Address address, unsigned size, bool stores);
  void note_pointers(Address address);

  // deferred_work.cpp
  void prepare_registers();  // Settles those that the instruction uses, or else defers it.
  bool may_run_ahead(RegisterSet pending) const;
  void show_overwritten(unsigned slot);
  bool reloads_held_store(Address address, unsigned size);
  void begin_step(Position view);
  void cancel_step();
  void load_for_step(const Access& access);
  void guess(const Access& access);
  void hold_store(Address address, unsigned size, std::uint64_t value);
  void complete_step(ThreadId thread, DeferredWork::Step& step);
  void complete_steps(ThreadId thread);
  void finish_work();

  // library_calls.cpp
  void follow_library_call();  // For a watched instruction.

  // x86_repairs.cpp
  bool run_repaired();  // Whether the instruction is done.

  // pair_atomics.cpp
  using PairValue = std::array<std::uint64_t, 2>;
  bool run_pair();  // Whether the instruction is done.
  PairValue load_pair(std::span<const Access> halves);
  bool claim_pair(std::span<const Access> halves);
  void store_pair(std::span<const Access> halves, const PairValue& value);

  const Launch& launch_;
  const Isa& isa_;
  AddressSpace& space_;
  SpinWatch& spins_;
  SleepWatch& sleeps_;
  Host& host_;
  CodeCache code_;
  Cpu cpu_;
  MemoryModel* model_ = nullptr;
  EventLog* log_ = nullptr;
  Heap* heap_ = nullptr;
  bool checks_freed_ = false;  // There is a heap, and the thread is not in its allocator.

  LibraryCalls* library_ = nullptr;
  LibraryCalls::Frame no_frame_;
  LibraryCalls::Frame* frame_ = &no_frame_;

  ThreadId thread_ = 0;
  RegisterViews no_views_;
  RegisterViews* views_ = &no_views_;
  std::vector<DeferredWork> works_{1};  // By thread.
  DeferredWork* work_ = works_.data();
  std::unique_ptr<SpareCpu> spare_;
  bool hashes_steps_ = false;
  Address thread_end_ = 0;
  std::uint64_t steps_ = 0;
  std::uint64_t step_limit_ = 0;
  std::uint64_t quantum_end_ = 0;
  std::uint64_t pause_ = 0;
  std::uint64_t next_look_at_clock_ = 0;
  std::uint64_t next_check_ = 0;  // The step before which check_limits_and_turn() is due.
  std::optional<Turn> requested_;
  bool halted_ = false;
  bool has_threads_ = true;
  bool faulted_ = false;
  bool taken_back_ = false;  // The instruction is undone as after a fault, but only to run again later.
  std::optional<CodeCache::Change> changed_code_;
  const Instruction* for_host_ = nullptr;
  struct WatchedHandler {
    ThreadId thread = nobody;
    Address frame = 0;
    Position since = 0;
    std::uint64_t last_step = 0;  // It may leave by a jump, which nothing announces.
  } handler_;

  // The instruction that is running.
  Address pc_ = 0;
  const Instruction* instruction_ = nullptr;
  struct Progress {
    Position view = 0;
    bool loaded = false;
    bool stored = false;
    std::uint8_t short_bytes = 0;  // That it has loaded by the short cut.
    bool plain = false;            // Its accesses may take the short cut.
    bool drops_store = false;      // The emulator will announce a store that the instruction does not make.
    bool is_deferred = false;      // It is the last step of the thread's DeferredWork.
  } progress_;
  struct Changes {  // By it, to that work's provisional registers.
    RegisterSet overwritten = 0;
    RegisterSet made_provisional = 0;
  } changes_;
  std::vector<DeferredWork::Part> parts_;  // That it has loaded, if it may be deferred.
  std::uint64_t operand_ = 0;              // What a compare-and-swap expects, or an Extremum compares with.
  Position address_view_ = 0;              // Of an atomic update.
  struct ReservedPair {
    ThreadId thread = nobody;
    Address address = 0;
    PairValue value{};
  } reserved_pair_;
};

struct Executor::Checkpoint {
  ThreadId thread = nobody;
  Address pc = 0;
  std::uint64_t steps = 0;
  std::uint64_t quantum_end = 0;
  std::optional<Turn> requested;
  WatchedHandler handler;
  ReservedPair reserved_pair;
  std::vector<std::pair<ThreadId, DeferredWork>> works;
};

}  // namespace fastlock::explorer
