// One guest process. It runs start-up once, as far as the first clone, and then any number of schedules from there.
#pragma once

#include "explorer/kernel/kernel.hpp"
#include "explorer/machine/executor.hpp"

namespace fastlock::explorer {

class Machine : Executor::Host {
 public:
  // The launch, its program and the log must outlive the machine. A machine with a log is for one schedule.
  explicit Machine(const Launch& launch, EventLog* log = nullptr);

  // A schedule depends on nothing but the launch, these cells and the policy's answers.
  void set_contended(std::span<const Address> cells) { model_.set_contended(cells); }
  Outcome run(Policy& policy, std::uint64_t step_limit = limits::steps);

 protected:
  // Makes the threads that every schedule starts with. Here that is the main thread, which runs start-up.
  virtual void set_up_threads(Address stack);
  virtual void begin_schedule() {}
  virtual void system_call();

  // For set_up_threads(). The thread has the registers that the Cpu has now, and makes a system call at `end`.
  void add_first_thread(Address entry, Address end);
  void enter(ThreadId thread);  // Puts its registers on the Cpu.
  bool take_turn(Turn turn) final;
  void end(Ending ending) final;

  // The Cpu's contexts hold each thread's registers at the snapshot, and while another thread runs.
  static std::size_t at_snapshot(ThreadId thread) { return 2 * std::size_t{thread}; }
  static std::size_t suspended(ThreadId thread) { return at_snapshot(thread) + 1; }

  Executor& executor() { return executor_; }
  MemoryModel& model() { return model_; }
  RunQueue& run_queue() { return kernel_.state.run_queue; }

 private:
  void shared_value_changed() final;
  void fault(int signal, std::string what) final { end(kernel_.fault(signal, std::move(what))); }

  void start_up();
  void restore_snapshot(std::uint64_t step_limit);
  void run_threads();
  void carry_out(const Instruction& instruction);
  void start_child(const Kernel::NewThread& child);
  void probe_for_livelock();
  void note_progress();
  void log_final_state();
  Outcome outcome();

  const Launch& launch_;
  const Isa& isa_;
  EventLog* log_;
  AddressSpace space_;
  Choices choices_;
  MemoryModel model_;
  Kernel kernel_;
  SpinWatch watch_;
  Executor executor_;

  struct ThreadState {
    Address pc = 0;
    std::size_t context = 0;
    Address end = 0;
  };
  enum class Phase { unstarted, starting, scheduling, ended_in_start_up };
  Phase phase_ = Phase::unstarted;
  Kernel::State kernel_snapshot_;
  std::vector<ThreadState> threads_snapshot_;
  std::vector<ThreadState> threads_;
  ThreadId on_cpu_ = nobody;
  bool ended_ = false;
  Ending ending_;
  bool probing_ = false;
  std::uint64_t changes_seen_ = 0;
};

}  // namespace fastlock::explorer
