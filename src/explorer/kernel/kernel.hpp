// The Linux that a guest sees. No call reaches the host.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "explorer/core/outcome.hpp"
#include "explorer/kernel/run_queue.hpp"
#include "explorer/memory/memory_model.hpp"
#include "explorer/program/program.hpp"

namespace fastlock::explorer {

std::vector<std::string_view> system_call_names(const Isa& isa);

// Where things are in the guest. The program's own segments lie below limits::image_end.
namespace layout {
constexpr Address heap = limits::image_end;
constexpr Address stack_size = 8 << 20;
constexpr Address stack_top = heap + (Address{2} << 30);
constexpr Address heap_end = stack_top - 2 * stack_size;
constexpr Address mappings = stack_top + page::size;
}  // namespace layout

class Kernel {
 public:
  using Arguments = std::array<std::uint64_t, 6>;

  struct NewThread {
    ThreadId id;
    Address stack;
    std::optional<Address> thread_pointer;
  };

  // What the machine must do after a call.
  struct Result {
    std::int64_t value = 0;
    std::optional<Turn> turn{};
    std::optional<Ending> ending{};
    std::optional<NewThread> child{};
    std::optional<Address> thread_pointer{};
    bool idle = false;  // The call could not have ended any thread's spin.
  };

  // All that a schedule changes, so that a copy is a snapshot.
  struct State {
    struct Thread {
      Address clear_on_exit = 0;
      Address robust_list = 0;
      std::uint64_t blocked_signals = 0;
      std::uint64_t pending_signals = 0;
    };
    struct SignalAction {
      Address handler = 0;
      std::uint64_t flags = 0;
    };

    RunQueue run_queue;
    std::vector<Thread> threads{1};
    std::array<SignalAction, 65> signal_actions{};
    std::uint64_t pending_signals = 0;  // For the first thread that unblocks them.
    Address heap_top = layout::heap;
    Address next_mapping = layout::mappings;
    std::optional<std::size_t> maps_offset;  // Set while /proc/self/maps is open.
    std::uint64_t random_words = 0;
    std::uint64_t membarrier_registrations = 0;
    std::string output;
    Reports reports;
  };

  Kernel(const Launch& launch, AddressSpace& space, Choices& choices);

  // Maps the program and its stack, as exec does. Returns the stack pointer.
  Address load_program();

  // Until this is given a model, calls use guest memory directly.
  void attach(MemoryModel* model, EventLog* log) {
    model_ = model;
    log_ = log;
  }

  bool is_clone(std::uint64_t number) const { return number < names_.size() && names_[number] == "clone"; }
  Result call(std::uint64_t number, const Arguments& arguments);

  // What becomes of the program when the running thread faults.
  Ending fault(int signal, std::string what) const;

  State state;

 private:
  struct BadAddress {};
  struct Handler;
  static const Handler* handler_named(std::string_view name);

  // guest_memory.cpp. All of these throw BadAddress, which a call returns as EFAULT.
  std::uint32_t read_futex(Address address);
  void copy_in(Address address, void* bytes, std::size_t size);
  void copy_out(Address address, const void* bytes, std::size_t size);
  std::string read_path(Address address);
  void zero_pages(Address begin, Address end);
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

  // mappings.cpp
  Result brk(const Arguments&);
  Result mmap(const Arguments&);
  Result munmap(const Arguments&);
  Result mprotect(const Arguments&);
  Result madvise(const Arguments&);
  Result mremap(const Arguments&);
  std::optional<Result> refuse_range(Address address, std::uint64_t size, bool changes_code) const;

  // threads.cpp
  Result clone(const Arguments&);
  Result exit(const Arguments&);
  Result futex(const Arguments&);
  Result futex_wait(const Arguments&, std::uint32_t bitset, bool absolute);
  Result futex_wake(const Arguments&, std::uint32_t bitset);
  Result futex_requeue(const Arguments&, bool compare);
  Result membarrier(const Arguments&);
  Result sleep(std::uint64_t clock, bool absolute, Address time);
  Result read_clock(std::uint64_t clock, Address time, std::uint64_t unit);
  std::optional<Nanoseconds> deadline_from(Address time, bool absolute, bool wall_clock);

  // files.cpp
  Result open(Address path);
  Result read(const Arguments&);
  Result write(std::uint64_t descriptor, Address bytes, std::uint64_t size);
  Result writev(const Arguments&);
  Result poll(Address descriptors, std::uint64_t count, bool waits);

  // resources.cpp
  Result getrandom(const Arguments&);
  Result resource_limit(std::uint64_t resource, Address limit);

  // signals.cpp
  Result sigaction(const Arguments&);
  Result sigprocmask(const Arguments&);
  Result signal_process(std::uint64_t process, std::uint64_t signal);
  Result send_signal(std::uint64_t task, std::uint64_t signal);
  Result signal_any_of(std::span<const State::Thread> threads, std::uint64_t signal, std::uint64_t& pending) const;
  Result deliver(int signal) const;

  // reports.cpp
  Result report_outcome(std::uint64_t kind, Address text);

  static Result unsupported(const std::string& what);
  static Result at_limit(const std::string& what);
  void note(std::string text, Address address = 0) const;
  ThreadId current() const { return state.run_queue.current(); }
  State::Thread& self() { return state.threads[current()]; }

  static constexpr std::int64_t process_id = 1000;  // Also the main thread's id. The others count up from it.
  static constexpr unsigned cpu_count = 4;
  static constexpr Nanoseconds wall_clock_offset = 1'700'000'000'000'000'000;

  const Launch& launch_;
  AddressSpace& space_;
  Choices& choices_;
  MemoryModel* model_ = nullptr;
  EventLog* log_ = nullptr;
  std::vector<std::string_view> names_;
  std::vector<const Handler*> handlers_;
};

}  // namespace fastlock::explorer
