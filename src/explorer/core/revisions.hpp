// What differs between the revisions of the explorer's behaviour. A search uses the newest, and a replay its own.
//
// A change to a switch point, a system call's answer, a CPU feature or a memory rule makes saved schedules run
// differently. Such a change adds a row and a column here, and keeps the old behaviour for the earlier rows.
#pragma once

#include <array>

#include "explorer/core/basics.hpp"

namespace fastlock::explorer {

struct Revision {
  unsigned number;
  // Files, signal handlers, fork, marks and Linux's own answers. Otherwise those of kernel/first_revision.cpp.
  bool whole_kernel = false;
  bool pinned_cpu = false;            // x86-64-v2 with BMI, and a syscall that clobbers. Otherwise Unicorn 2.0's own.
  bool computing_takes_time = false;  // The clock advances when a thread has used up its quantum.
  bool watches_sleepers = false;      // Threads that keep sleeping and looking are a livelock.
  bool hashes_own_stores = false;     // The state of a thread that may hang counts its buffered stores.
  bool fetches_from_model = false;    // A fetch commits the stores to its page.
  bool summarises_pages = false;      // A schedule that uses much memory has one Cell for a private page.
  bool checks_heap = false;           // A use of freed memory ends a schedule, unless the launch turns that off.
  unsigned start_up_factor = 1;       // Start-up may run this many times the instructions of a schedule.
  Address address_space = Address{32} << 30;

  bool switches_before = false;      // Threads may also switch just before a shared access or a system call.
  bool chooses_waiters = false;      // A futex wakes any of its waiters. Otherwise the earliest.
  bool repeats_old_reads = false;    // A cell may give an old value more than three times in a row.
  bool hands_over_by_join = false;   // Only a start or a join hands a cell over. Otherwise the order in time does.
  bool defers_instructions = false;  // What only computes with a late load's value waits with it. Its end is a point.
  bool orders_sparingly = false;     // dsb, cas, csel, mprotect and a reservation do no more than they must.
  bool fails_any_store = false;      // A store-exclusive may fail for no reason, even on a cell that is not contended.
  bool has_every_point = false;      // Also after a free, any call that others could notice, and a wake in a probe.
  bool keeps_float_status = false;   // Each RISC-V thread has its own. Unicorn's contexts leave it out.
  std::size_t late_loads = 4;        // Of one thread at once, as are the next.
  std::size_t buffered_stores = 32;
  std::size_t readable_stores = 16;  // How far back a load looks.

  bool computes_extrema = false;  // What an atomic minimum or maximum stores. Otherwise Unicorn's own, often wrong.
};

// Each row is the one before it, with its own changes.
inline constexpr std::array<Revision, 4> revisions = [] {
  const Revision first{.number = 1};

  Revision second = first;
  second.number = 2;
  second.whole_kernel = true;
  second.pinned_cpu = true;
  second.computing_takes_time = true;
  second.watches_sleepers = true;
  second.hashes_own_stores = true;
  second.fetches_from_model = true;
  second.summarises_pages = true;
  second.checks_heap = true;
  second.start_up_factor = 10;
  second.address_space = limits::address_space;

  Revision third = second;
  third.number = 3;
  third.switches_before = true;
  third.chooses_waiters = true;
  third.repeats_old_reads = true;
  third.hands_over_by_join = true;
  third.defers_instructions = true;
  third.orders_sparingly = true;
  third.fails_any_store = true;
  third.has_every_point = true;
  third.keeps_float_status = true;
  third.late_loads = 16;
  third.buffered_stores = 512;
  third.readable_stores = 1024;

  Revision fourth = third;
  fourth.number = 4;
  fourth.computes_extrema = true;
  return std::array{first, second, third, fourth};
}();

}  // namespace fastlock::explorer
