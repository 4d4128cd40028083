// All that a schedule changes in the kernel, so that a copy is a snapshot.
#pragma once

#include <array>
#include <map>

#include "explorer/core/reports.hpp"
#include "explorer/kernel/io/open_file.hpp"
#include "explorer/memory/address_space.hpp"
#include "explorer/program/library_calls.hpp"
#include "explorer/program/program.hpp"

namespace fastlock::explorer {

// Where things are in the guest. The program's own segments lie below limits::image_end.
namespace layout {
constexpr Address low_mappings = Address{1} << 30;  // For MAP_32BIT.
constexpr Address heap = limits::image_end;
constexpr Address stack_size = 8 << 20;
constexpr Address stack_top = heap + (Address{2} << 30);
constexpr Address heap_end = stack_top - 2 * stack_size;
constexpr Address mappings = stack_top + page::size;
constexpr Address signal_return = limits::address_space - 2 * page::size;  // No mapping reaches this far.
constexpr Address kernel_locks = signal_return + page::size;
}  // namespace layout

constexpr std::int32_t first_task = 1000;  // The id of the process and of its main thread. Other threads count up.
constexpr std::uint32_t user_id = 1000;
constexpr unsigned cpu_count = 4;
constexpr std::uint64_t memory_size = std::uint64_t{2} << 30;  // What the machine claims to have.
constexpr Nanoseconds one_second = 1'000'000'000;
constexpr Nanoseconds wall_clock_offset = 1'700'000'000 * one_second;

using Arguments = std::array<std::uint64_t, 6>;
using Words = std::array<std::uint64_t, 2>;

using SignalSet = std::uint64_t;
constexpr int last_signal = 64;
constexpr SignalSet signal_bit(int signal) { return SignalSet{1} << (signal - 1); }

// The start of a siginfo_t.
struct SignalInfo {
  std::int32_t signal = 0;
  std::int32_t error = 0;
  std::int64_t code = 0;
  std::uint64_t source = 0;  // A process and its user, a timer and its overrun, or an address.
  std::uint64_t value = 0;
};

struct SignalAction {
  Address handler = 0;
  std::uint64_t flags = 0;
  Address restorer = 0;
  SignalSet mask = 0;
};

// As a stack_t.
struct SignalStack {
  Address base = 0;
  std::uint64_t flags = 0;
  std::uint64_t size = 0;
};

// Memory that is shared, or that starts as a file's bytes. The address space alone knows of any other.
struct Mapping {
  Address end = 0;
  std::string_view bytes{};  // What it holds until it is touched.
  InodeId inode = no_inode;
  std::uint64_t offset = 0;
  bool is_shared = false;
  bool may_write = true;
};

using ProcessId = std::uint16_t;  // In order of creation; the program's own is 0.

struct KernelState {
  // The system call that a thread is in. After a wait it runs again from its start.
  struct Call {
    std::uint64_t number = 0;
    Arguments arguments{};
    Wakening wakening = Wakening::none;
    std::optional<Nanoseconds> deadline{};
    std::uint64_t done = 0;  // Bytes of a write.
    FileId file = no_file;   // That it waits for. Closing the descriptor does not take it away.
    bool times_out = false;  // It waits for more than its deadline.
  };

  struct Thread {
    ProcessId process = 0;
    bool exited = false;
    std::uint8_t cpus = (1U << cpu_count) - 1;
    Call call{};
    Address clear_on_exit = 0;
    Address robust_list = 0;
    SignalSet blocked = 0;
    SignalSet awaited = 0;                     // By sigtimedwait.
    std::optional<SignalSet> usual_blocked{};  // While a call has its own mask.
    std::vector<SignalInfo> pending{};
    SignalSet for_process = 0;  // Those of them that another thread gets, if this one stops accepting them.
    SignalStack signal_stack{};
    std::array<char, 16> name{};
    int policy = 0;
    int niceness = 0;
  };

  struct Process {
    ThreadId leader = 0;
    ProcessId parent = 0;
    std::int32_t group = first_task;
    unsigned space = 0;           // Which address space it has. Those of children are used again.
    std::optional<int> status{};  // As wait() gives it, once the process has ended.
    bool reaped = false;
    Shared<std::array<SignalAction, last_signal + 1>> actions{};
    std::vector<SignalInfo> pending{};  // For the first thread that unblocks them.
    Shared<std::map<Address, Mapping>> mappings{};
    Shared<std::vector<Descriptor>> descriptors{};
    Shared<std::map<std::uint64_t, Words>> resource_limits{};  // Those that it has set.
    InodeId directory = root_inode;
    unsigned umask = 022;
    Address heap_top = layout::heap;
    Address next_mapping = layout::mappings;
    std::uint64_t membarrier_registrations = 0;
    bool takes_tagged_pointers = false;
  };

  // One that sends a signal.
  struct Timer {
    ProcessId process = 0;
    int id = 0;  // The three of setitimer are -1 to -3.
    bool wall_clock = false;
    bool counts_computing = false;
    SignalInfo signal{};
    ThreadId thread = nobody;
    Nanoseconds deadline = never;
    Nanoseconds interval = 0;
    std::uint64_t overrun = 0;
  };

  // Of a harness. No exhaustive search runs one, so these are not hashed.
  struct Rounds {
    std::size_t cues = 0;  // That it has taken.
    bool awaits_cue = false;
    ThreadId first_thread = nobody;  // The test has those that started after the latest cue.
    std::uint64_t round = 0;
    Nanoseconds released_at = never;
    std::uint64_t idle_steps = 0;  // That the test's threads have run since then, or since the use of memory changed.
    std::size_t memory_in_use = 0;
  };

  RunQueue run_queue;
  Rounds rounds;
  Nanoseconds skipped = 0;
  std::uint64_t clock_reads = 0;
  std::vector<Timer> timers;
  std::vector<Thread> threads{1};
  std::vector<Process> processes{1};
  Shared<FileTree> tree;
  Shared<std::vector<OpenFile>> files;
  Shared<std::vector<Module>> modules;
  bool has_mark = false;                // One of the modules has.
  Address start = 0;                    // What Launch::find_start found.
  std::uint64_t calls_with_effect = 0;  // A hash of the calls that have changed a Shared part, which stands for those.
  std::uint64_t random_words = 0;
  std::uint64_t signals_sent = 0;
  std::optional<std::size_t> maps_offset;  // For revision 1: set while /proc/self/maps is open.
  LibraryCalls library;
  std::string output;
  Reports reports;
};

}  // namespace fastlock::explorer
