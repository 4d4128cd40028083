#include "states/inspect.hpp"

#include <atomic>
#include <csignal>
#include <mutex>
#include <new>
#include <utility>

#include <fastlock/fastlock.h>

#include "monitor_access.hpp"

void fastlock::PrintTo(State state, std::ostream* out) {
  constexpr const char* names[] = {"unlocked", "fast_locked", "stack_locked", "inflated"};
  *out << names[static_cast<int>(state)];
}

namespace conformance {
namespace {

using Inside = const Callback<void()>&;

void finish_hold(bool locked, Header& header, Inside inside) {
  ASSERT_TRUE(locked);
  inside();
  header.unlock();
}

fastlock_header* for_c(Header& header) { return reinterpret_cast<fastlock_header*>(&header); }

void finish_c_hold(fastlock_status status, Header& header, Inside inside) {
  ASSERT_EQ(status, FASTLOCK_OK);
  inside();
  EXPECT_EQ(fastlock_unlock(for_c(header)), FASTLOCK_OK);
}

}  // namespace

std::string inflations_during(const Callback<void()>& body) {
  using fastlock_internal::Inflations;
  const Inflations before = fastlock::stats().inflations;
  body();
  const Inflations after = fastlock::stats().inflations;
  std::string causes;
  for (const auto& [name, cause] : {std::pair{"contention", &Inflations::contention},
                                    {"wait", &Inflations::wait},
                                    {"overflow", &Inflations::overflow},
                                    {"reentry", &Inflations::reentry},
                                    {"mode", &Inflations::mode},
                                    {"header_write", &Inflations::header_write},
                                    {"unlock", &Inflations::unlock}}) {
    for (auto count = after.*cause - before.*cause; count > 0; --count)
      causes.append(causes.empty() ? "" : " ") += name;
  }
  return causes;
}

std::uint64_t slow_path_entries_during(const Callback<void()>& body) {
  const std::uint64_t before = fastlock::stats().slow_path_entries;
  body();
  return fastlock::stats().slow_path_entries - before;
}

Owner monitor_owner(Header& header) {
  const fastlock_internal::MonitorAccess access(reinterpret_cast<fastlock_internal::Word&>(header));
  if (access.monitor() == nullptr) return Owner::no_monitor;
  if (access.monitor()->owner == fastlock_internal::no_thread) return Owner::nobody;
  return access.monitor()->owner == fastlock_internal::anonymous_owner ? Owner::anonymous : Owner::named;
}

void attach_this_thread() {
  Header first;
  const Guard held(first);
}

std::uint64_t header_bits(const Header& header) {
  return reinterpret_cast<const std::atomic<std::uint64_t>&>(header).load(std::memory_order_relaxed);
}

void forge_header(Header& header, std::uint64_t bits) {
  reinterpret_cast<std::atomic<std::uint64_t>&>(header).store(bits, std::memory_order_relaxed);
}

const std::vector<EntryPoint>& entry_points() {
  static const std::vector<EntryPoint> all{
      {"lock", false,
       [](Header& h, Inside inside) {
         const std::lock_guard held(h);
         inside();
       }},
      {"try_lock", false, [](Header& h, Inside inside) { finish_hold(h.try_lock(), h, inside); }},
      {"try_lock_for", false, [](Header& h, Inside inside) { finish_hold(h.try_lock_for(long_time), h, inside); }},
      {"try_lock_until", false,
       [](Header& h, Inside inside) {
         const std::unique_lock held(h, std::chrono::system_clock::now() + long_time);
         ASSERT_TRUE(held.owns_lock());
         inside();
       }},
      {"Guard", true,
       [](Header& h, Inside inside) {
         const Guard held(h);
         inside();
       }},
      {"fastlock_lock", false, [](Header& h, Inside inside) { finish_c_hold(fastlock_lock(for_c(h)), h, inside); }},
      {"fastlock_try_lock", false,
       [](Header& h, Inside inside) { finish_c_hold(fastlock_try_lock(for_c(h)), h, inside); }},
      {"fastlock_try_lock_for", false,
       [](Header& h, Inside inside) { finish_c_hold(fastlock_try_lock_for(for_c(h), INT64_MAX), h, inside); }},
      {"fastlock_try_lock_until", false,
       [](Header& h, Inside inside) {
         finish_c_hold(fastlock_try_lock_until(for_c(h), FASTLOCK_CLOCK_REALTIME, 0), h, inside);
       }},
      {"fastlock_guard_enter", true, [](Header& h, Inside inside) {
         fastlock_guard guard;
         ASSERT_EQ(fastlock_guard_enter(&guard, for_c(h)), FASTLOCK_OK);
         inside();
         EXPECT_EQ(fastlock_guard_exit(&guard), FASTLOCK_OK);
       }}};
  return all;
}

HeaderPage::HeaderPage() {
  void* page = mmap(nullptr, sizeof(Header), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) throw std::bad_alloc();
  header_ = new (page) Header;
}

void HeaderPage::trap(int access, const Callback<void()>& body,
                      const Callback<void(const ucontext_t&)>& on_fault) const {
  static const Callback<void(const ucontext_t&)>* current = nullptr;
  current = &on_fault;
  struct sigaction handler{};
  struct sigaction old{};
  handler.sa_sigaction = [](int, siginfo_t*, void* context) { (*current)(*static_cast<ucontext_t*>(context)); };
  handler.sa_flags = SA_SIGINFO;
  sigaction(SIGSEGV, &handler, &old);
  protect(access);
  body();
  protect(PROT_READ | PROT_WRITE);
  sigaction(SIGSEGV, &old, nullptr);
  current = nullptr;
}

HeaderPage::~HeaderPage() { munmap(header_, sizeof(Header)); }

}  // namespace conformance
