// A saved schedule that can be stopped and looked at before any of its instructions, in any order.
//
// The machine runs on a thread of its own, and stands still inside Observer::before_instruction(). So it takes the same
// path as a run that nobody stops. The way back is to run again: from the snapshot, or from exec for start-up.
#pragma once

#include <semaphore>
#include <thread>

#include "explorer/machine/machine.hpp"
#include "explorer/replay/replay_file.hpp"

namespace fastlock::explorer::debugger {

// How many instructions the program's own process has run since exec; or for a harness, since start-up.
using Moment = std::uint64_t;

class Playback : Observer {
 public:
  struct Options {
    std::function<void()> while_busy = [] {};   // Called twice a second during a long run.
    std::size_t window = std::size_t{1} << 22;  // How many instructions are remembered at once.
  };
  // Runs the schedule once. Throws Error if it does not repeat. The program and the replay must outlive this.
  Playback(const Program& program, const Replay& replay, std::shared_ptr<HostFiles> files, Options options);
  ~Playback() override;

  const Launch& launch() const { return launch_; }
  const Outcome& outcome() const { return outcome_; }  // Of the latest run that came to its end.

  // Where the failure is shown. After a fault or an exit, that is before the last instruction; otherwise after it.
  Moment end() const { return end_; }
  Moment length() const { return length_; }
  ThreadId failing_thread() const { return failing_thread_; }
  Moment first_moment_of(ThreadId thread) const { return thread < first_.size() ? first_[thread] : length_; }

  struct Touch {
    Address address;
    unsigned size;
    bool writes;
  };
  struct Step {
    Address pc;
    ThreadId thread;
    std::span<const Touch> touches;  // Valid until the next step_at().
  };
  Step step_at(Moment moment);  // Below length(). It may move the machine.

  // The rest describes the moment that this was last given.
  void go_to(Moment moment);
  Machine& machine() { return *machine_; }
  EventLog& log() { return log_; }
  bool has_thread(ThreadId thread) const;  // Even one that has ended.
  std::vector<ThreadId> live_threads() const;
  Address pc(ThreadId thread) const;
  const Cpu& registers(ThreadId thread) { return machine_->registers_of(thread, spare_); }
  // The value that each waiting register will get. It has none if the schedule ends first.
  std::vector<MemoryModel::LateRegister> late_registers(ThreadId thread) const;

 private:
  struct Abandoned {};
  struct Idle {
    static void on_instruction(Address) {}
    static void on_load(Address, unsigned) {}
    static void on_store(Address, unsigned, std::uint64_t) {}
  };
  struct Recorded {
    Address pc;
    std::uint32_t first_touch;
    ThreadId thread;
  };

  void before_instruction(ThreadId thread, Address pc) override;
  void access(Address address, unsigned size, bool writes) override;
  void late_load_arrived(ThreadId thread, unsigned slot, std::optional<std::uint64_t> value) override;
  void overwritten_load_arrived(ThreadId thread, unsigned slot, std::uint64_t value) override;

  void restart(Moment from, Moment target);
  void run();
  void start_up();
  void take_back_instruction();
  void note_false_start(ThreadId thread);
  void wait_for_machine();
  void abandon_run();
  void record_from(Moment first);
  ThreadId choose_failing_thread() const;

  const Replay& replay_;
  Options options_;
  Launch launch_;
  EventLog log_;
  std::unique_ptr<Machine> machine_;
  Idle idle_;
  SparseArray<std::uint8_t> no_memory_{limits::address_space};
  Cpu spare_;  // For the registers of a thread that is not running.

  // Only one of the two threads runs at a time.
  std::thread runner_;
  std::binary_semaphore may_run_{0};
  std::binary_semaphore stands_still_{0};
  std::exception_ptr error_;
  bool has_ended_ = false;
  bool abandons_ = false;
  Moment target_ = 0;
  Moment next_ = 0;
  std::size_t next_false_start_ = 0;
  ThreadId running_ = nobody;
  Address running_pc_ = 0;
  std::optional<Moment> snapshot_at_;

  // What the first run found.
  Outcome outcome_;
  Moment length_ = 0;
  Moment end_ = 0;
  ThreadId failing_thread_ = 0;
  std::vector<Moment> first_;
  std::vector<Moment> false_starts_;  // When a thread announced an instruction, and was left before it ran that.
  std::map<std::tuple<ThreadId, unsigned, Moment>, std::optional<std::uint64_t>> late_values_;

  bool records_ = false;
  bool records_touches_ = false;
  Moment window_begin_ = 0;
  std::vector<Recorded> window_;
  std::vector<Touch> touches_;
};

}  // namespace fastlock::explorer::debugger
