// How the cases about fastlock's own states see which path ran.
#pragma once

#include <sys/mman.h>
#include <ucontext.h>

#include <cstdint>
#include <ostream>
#include <string>
#include <vector>

#include <fastlock/fastlock.hpp>

#include "support/lock_checks.hpp"
#include "support/mode.hpp"

namespace fastlock {
void PrintTo(State state, std::ostream* out);  // NOLINT(readability-identifier-naming): GoogleTest's name.
}  // namespace fastlock

namespace conformance {

using fastlock::Guard;
using fastlock::Header;
using fastlock::State;

inline constexpr std::uint32_t max_payload = (1U << 25) - 1;

// Of a header that one Guard holds, and of one that a bare lock() holds.
inline State guarded_state() { return by_mode(State::fast_locked, State::stack_locked, State::inflated); }
inline State bare_state() { return by_mode(State::fast_locked, State::inflated, State::inflated); }

// The causes, each as often as it inflated, such as "wait" or "overflow overflow"; "" for none.
std::string inflations_during(const Callback<void()>& body);
std::uint64_t slow_path_entries_during(const Callback<void()>& body);

enum class Owner { no_monitor, nobody, anonymous, named };
Owner monitor_owner(Header& header);

// Gives the calling thread its record, so that its later locks are not its first.
void attach_this_thread();

std::uint64_t header_bits(const Header& header);
void forge_header(Header& header, std::uint64_t bits);

// Each takes a free lock, calls `inside`, and releases the lock.
struct EntryPoint {
  const char* name;
  bool is_guard;
  void (*hold)(Header& header, const Callback<void()>& inside);
};
const std::vector<EntryPoint>& entry_points();

// A Header on a page of its own, so that a test can make any touch of it a crash.
class HeaderPage {
 public:
  HeaderPage();
  ~HeaderPage();
  HeaderPage(const HeaderPage&) = delete;
  HeaderPage& operator=(const HeaderPage&) = delete;

  Header& header() const { return *header_; }
  void protect(int access) const { mprotect(header_, sizeof(Header), access); }

  // Runs the body with the page protected, and calls on_fault, which must allow more, when the body is refused.
  void trap(int access, const Callback<void()>& body, const Callback<void(const ucontext_t&)>& on_fault) const;

 private:
  Header* header_;
};

}  // namespace conformance
