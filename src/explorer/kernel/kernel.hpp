// The Linux that a guest sees. No call reaches the host, except to read a file that the program may read.
#pragma once

#include <deque>

#include "explorer/core/outcome.hpp"
#include "explorer/kernel/state.hpp"
#include "explorer/memory/heap.hpp"
#include "explorer/memory/memory_model.hpp"

namespace fastlock::explorer {

class Kernel;

// What the machine must do after a call.
struct CallResult {
  struct Child {
    ThreadId id;
    Address stack;
    std::optional<Address> thread_pointer;
  };
  enum class Then : std::uint8_t {
    returns,
    waits,    // The registers stay as they are until resume().
    sleeps,   // The same, for a wait that has a deadline and has changed nothing.
    repeats,  // The call is made again, after a signal's handler.
    leaves_handler,
    begins_schedules,
    awaits_cue,  // Start-up pauses, and then the call is made again.
  };

  std::int64_t value = 0;
  Then then = Then::returns;
  std::optional<Turn> turn{};
  std::optional<Ending> ending{};
  std::optional<Child> child{};
  std::optional<Address> thread_pointer{};
  bool idle = false;  // The call could not have ended any thread's spin.
};

template <std::integral Value>
CallResult returning(Value value) {
  return {static_cast<std::int64_t>(value)};
}

// A handler may throw CallError, or the schedule's Ending.
struct CallHandler {
  enum class Ordering : std::uint8_t {
    loads,  // Every thread starts with some of these, and a full fence there would hide most stale reads.
    point,  // The same, and in every revision a point at which to switch threads.
    full,   // A full fence, and a point.
  };

  std::string_view names;
  Ordering ordering;
  CallResult (*run)(Kernel& kernel, const Arguments& arguments);
};
using CallTable = std::vector<CallHandler>;

[[noreturn]] void unsupported(const std::string& what);
[[noreturn]] void reach_limit(const std::string& what);
std::vector<std::string_view> system_call_names(const Isa& isa);

class Kernel {
 public:
  Kernel(const Launch& a_launch, Choices& a_choices);

  // Until this is given a model, calls use guest memory directly.
  void attach(MemoryModel* model, EventLog* log) {
    model_ = model;
    log_ = log;
  }

  // Both are for the current thread.
  CallResult call(std::uint64_t number, const Arguments& arguments);
  CallResult resume(Wakening wakening);
  // Whether the call gives a schedule something to choose: a thread, a process or a timer.
  bool starts_concurrency(std::uint64_t number) const;
  Upcoming::Kind kind_of_call(std::uint64_t number) const;

  const Launch& launch;
  const Isa& isa;
  Choices& choices;
  KernelState state;
  Heap heap;                                    // Of the program's own process.
  std::function<Address()> read_stack_pointer;  // The current thread's. The machine sets this.

  // What the handlers work with.
  RunQueue& queue() { return state.run_queue; }
  Nanoseconds now() const { return state.run_queue.now(); }
  ThreadId current() const { return state.run_queue.current(); }
  KernelState::Thread& self() { return state.threads[current()]; }
  KernelState::Process& process() { return state.processes[self().process]; }
  std::int32_t process_id() { return first_task + process().leader; }
  AddressSpace& space(unsigned number);
  AddressSpace& space() { return spaces_[process().space]; }
  MemoryModel* model() { return self().process == 0 ? model_ : nullptr; }  // A child process shares no memory.
  ThreadId add_thread(KernelState::Thread thread);
  ThreadId thread_with_id(std::uint64_t task);  // 0 is the caller. Throws ESRCH.

  bool keeps_log() const { return log_ != nullptr; }
  void note(std::string text, Address address = 0) const;
  void add_module(const Module& module);
  void add_region(MemoryLog::Region::Kind kind, Address begin, Address end);  // Memory that is newly mapped.
  void look_at_clock() { looked_at_clock_ = true; }  // The call's answer may change with time alone.

  // Blocks the current thread, unless a signal is due. `may_repeat` says whether SA_RESTART applies to the call.
  CallResult wait(Wait wait, bool may_repeat);
  // Wakes the threads whose waits have these bits and no futex.
  void announce(std::uint32_t events);
  void fence_before_waking();  // Linux has a full fence before it wakes a thread.
  // Orders memory as taking and releasing one of the kernel's locks does.
  void pass_through_lock(std::uint32_t number);

  // guest_memory.cpp. A bad address throws EFAULT.
  void copy_in(Address address, void* bytes, std::size_t size);
  void copy_out(Address address, const void* bytes, std::size_t size);
  std::string read_bytes(Address address, std::size_t size);
  std::string read_text(Address address);
  std::uint32_t read_futex(Address address);
  Address untagged(Address address);
  void refuse_freed(Address address, std::size_t size, std::string_view action);  // Throws the Ending.
  // These two ignore the pages' permissions.
  std::string peek(Address address, std::size_t size);
  void poke(Address address, std::string_view bytes);
  template <typename Value>
  Value get(Address address) {
    Value value{};
    copy_in(address, &value, sizeof value);
    return value;
  }
  template <typename Value>
  void put(Address address, const Value& value) {
    copy_out(address, &value, sizeof value);
  }
  template <typename Value>
  void put_if_wanted(Address address, const Value& value) {
    if (address != 0) put(address, value);
  }

 private:
  const CallHandler& handler_of(std::uint64_t number);
  CallResult run(const CallHandler& handler);
  void note_effect(const CallResult& result);

  std::deque<AddressSpace> spaces_;
  MemoryModel* model_ = nullptr;
  EventLog* log_ = nullptr;
  std::vector<std::string_view> names_;
  std::vector<const CallHandler*> handlers_;
  std::vector<bool> is_private_;
  bool looked_at_clock_ = false;
  std::uint64_t hash_of_input_ = 0;  // What the current call has read from memory.
};

// A bit of Wait::bitset, for a signal or the end of a child. Files share the others.
constexpr std::uint32_t process_event = 1U << 31;

// Each file's system calls. Those of revision 1 take the place of others with the same names.
CallTable first_revision_calls();
CallTable futex_calls();
CallTable mapping_calls();
CallTable mark_calls();
CallTable process_calls();
CallTable resource_calls();
CallTable scheduler_calls();
CallTable signal_calls();
CallTable time_calls();
CallTable timer_calls();
CallTable descriptor_calls();
CallTable transfer_calls();
CallTable path_calls();
CallTable status_calls();
CallTable stream_calls();
CallTable event_file_calls();
CallTable poll_calls();

}  // namespace fastlock::explorer
