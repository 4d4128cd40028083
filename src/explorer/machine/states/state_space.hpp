// Lets a search tell a machine's states apart, and go back to one, at the turns where threads may switch.
#pragma once

#include "explorer/machine/machine.hpp"
#include "explorer/memory/memory_hash.hpp"

namespace fastlock::explorer {

class StateSpace {
 public:
  static constexpr std::size_t most_threads = 64;
  static constexpr std::size_t most_changes = 4'000'000;  // To cells, in one schedule.

  // `at_turn` is called before each turn, and returns whether the schedule goes on. It hears of Turn::before only
  // after such a switch. The machine has no log.
  StateSpace(Machine& machine, std::function<bool(Turn)> at_turn);
  ~StateSpace();
  StateSpace(const StateSpace&) = delete;
  StateSpace& operator=(const StateSpace&) = delete;

  // These run a schedule to its end, and return whether it came to one.
  bool run(Policy& policy, std::uint64_t step_limit);
  struct Checkpoint;
  bool resume(const Checkpoint& checkpoint);  // From this schedule's own past. That turn is not announced again.

  Ending ending() const { return machine_.ending_.value_or(Ending{}); }
  Outcome outcome() const { return machine_.outcome(); }
  const KernelState& kernel_state() const { return machine_.kernel_.state; }
  const KernelState& first_kernel_state() const { return machine_.kernel_snapshot_; }
  std::vector<Address> learnt_cells() const { return machine_.learnt_cells(); }
  bool has_learnt() { return memory_.has_learnt(); }
  std::optional<Cap> take_cap() { return machine_.model_.take_cap(); }
  std::uint64_t load_barriers() const { return machine_.model_.load_barriers(); }
  bool order_is_settled() const { return memory_.order_is_settled(); }

  bool has_taken_away(const CellUse& use) const;  // Whether the last step freed its cell, or left it to fault.

  // What has happened between two calls of take_stock().
  struct Step {
    ThreadId thread = nobody;
    Address pc = 0;  // Where it ended.
    std::span<const CellUse> uses;
    bool changes_layout = false;        // Of the pages or the heap.
    bool reaches_every_thread = false;  // By a fence, a change to code, or perhaps a signal.
    bool is_local = false;              // It ended at a point, and other threads can notice it only in those cells.
  };

  const Step& last_step() const { return step_; }  // After a run, that is the one that ended it.

  void begin_step();
  // Whether the running thread has done something since begin_step() that others could notice, or that makes their
  // stores too old for it to miss, with no point after it. The latter matters only if a load may yet be stale.
  bool lacks_point(bool may_reorder) const;

  // The rest are for `at_turn`. The last three need take_stock() first, which no turn that switches threads may skip.
  LibraryPart library_part() const;  // It also serves a policy that is asked about memory.
  const SpinWatch& spins() const { return machine_.spins_; }
  std::string_view obstacle() const;  // What makes the schedule too large to follow, or nothing.
  void take_stock(Turn turn);
  std::uint64_t hash_of_memory(bool may_reorder);
  std::uint64_t hash_of_machine(bool counts_preemptions) const;  // All the rest.
  void save(Checkpoint& checkpoint);

 private:
  struct Thread {
    std::uint64_t registers = 0;
    Address stack_bottom = 0;  // 0 if it is unknown.
    Address stack_top = 0;     // The highest that it has been.
    Address stack_pointer = 0;
  };

  // Each changes when something of its kind happens.
  struct Tally {
    std::uint64_t traps_and_barriers = 0;
    std::uint64_t pages = 0;
    std::size_t blocks = 0;
    std::uint64_t broadcasts = 0;
  };

  Tally tally() const;
  void close_step(bool is_at_point);
  void follow_stack(Thread& thread);
  std::uint64_t hash_of_work(ThreadId thread) const;
  std::uint64_t awake_threads() const;
  bool finish();

  Machine& machine_;
  MemoryHash memory_;
  Interceptor* interceptor_;
  std::vector<std::uint64_t> first_interceptor_state_;
  std::vector<Thread> threads_;
  Turn turn_ = Turn::point;
  Tally tally_;
  std::size_t blocks_before_step_ = 0;
  Step step_;
  Position step_began_at_ = 0;
  bool was_abandoned_ = false;
  bool is_resuming_ = false;

 public:
  struct Checkpoint {
    Turn turn = Turn::point;
    std::vector<Thread> threads;
    std::vector<std::uint64_t> interceptor_state;
    MemoryHash::Mark memory_hash;
    MemoryModel::Checkpoint model;
    AddressSpace::Mark space;
    Heap::Mark heap;
    KernelState kernel;
    Choices::Mark choices;
    Executor::Checkpoint executor;
    SpinWatch spins;
    SleepWatch sleeps;
    std::vector<Machine::ThreadState> thread_states;
    std::vector<Cpu::Context> contexts;
    std::uint64_t flags = 0;
    ThreadId running = nobody;
    bool probing = false;
    std::uint64_t changes_seen = 0;
  };
};

}  // namespace fastlock::explorer
