// Generated code and C++ share headers, in any mode. On a CPU that has no contract, the library must say so.
#include <array>
#include <atomic>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <thread>

#include <fastlock/jit.h>
#include <fastlock/fastlock.hpp>

#include "generated_lock.h"

#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#endif

namespace {

using fastlock::Header;

#if defined(__LP64__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && \
    (defined(__x86_64__) || defined(__aarch64__) || defined(__riscv))
constexpr bool cpu_has_contract = true;
#else
constexpr bool cpu_has_contract = false;
#endif

GeneratedLock generated;

void require(bool holds, const char* rule) {
  if (holds) return;
  std::fprintf(stderr, "FAILED: %s\n", rule);
  std::abort();
}

bool mentions(const char* text, std::string_view part) {
  return text != nullptr && std::string_view(text).find(part) != std::string_view::npos;
}

fastlock_header* in_c(Header& header) { return reinterpret_cast<fastlock_header*>(&header); }
std::uint64_t slow_path_entries() { return fastlock::stats().slow_path_entries; }

// ThreadSanitizer cannot see generated code, so these tell it what that code orders.
fastlock_status acquire(fastlock_status (*function)(fastlock_header*), Header& header) {
  const fastlock_status status = function(in_c(header));
#ifdef __SANITIZE_THREAD__
  if (status == FASTLOCK_OK) __tsan_acquire(&header);
#endif
  return status;
}

void lock(Header& header) { require(acquire(generated.lock, header) == FASTLOCK_OK, "lock succeeds"); }

void unlock(Header& header) {
#ifdef __SANITIZE_THREAD__
  __tsan_release(&header);
#endif
  require(generated.unlock(in_c(header)) == FASTLOCK_OK, "the holder's unlock succeeds");
}

void check_bad_calls_are_refused() {
  std::int64_t offset = 1;
  require(fastlock_jit_init(77, &offset) == FASTLOCK_INVALID_ARGUMENT && offset == 1, "a wrong version is refused");
  require(mentions(fastlock_last_error(), "version 77") && mentions(fastlock_last_error(), "has version 1"),
          "the error names both versions");
  require(fastlock_jit_init(1, nullptr) != FASTLOCK_OK, "a null result is refused");
  require(fastlock_jit_lock_slow(nullptr) == FASTLOCK_INVALID_ARGUMENT, "a null header is refused");
}

void check_reentry(bool is_lightweight) {
  Header header(FASTLOCK_MAX_PAYLOAD);
  const std::uint32_t hash = header.identity_hash();
  lock(header);  // A thread's first lock opens its lock stack.
  unlock(header);

  const std::uint64_t before = slow_path_entries();
  for (int hold = 1; hold < FASTLOCK_JIT_CAPACITY; ++hold) lock(header);
  require(acquire(generated.try_lock, header) == FASTLOCK_OK, "the holder's try_lock succeeds");
  require(header.hold_count() == FASTLOCK_JIT_CAPACITY, "C++ sees each generated hold");
  for (int hold = 0; hold < FASTLOCK_JIT_CAPACITY; ++hold) unlock(header);
  require(slow_path_entries() - before == (is_lightweight ? 0 : 2 * FASTLOCK_JIT_CAPACITY),
          "uncontended calls enter no slow path in lightweight mode, and always do in the others");

  require(header.state() == fastlock::State::unlocked, "the last unlock frees the lock");
  require(header.payload() == FASTLOCK_MAX_PAYLOAD && header.identity_hash() == hash, "the other bits stay");
  require(generated.unlock(in_c(header)) == FASTLOCK_ILLEGAL_MONITOR_STATE, "one unlock too many is refused");
}

void check_full_lock_stack() {
  std::array<Header, FASTLOCK_JIT_CAPACITY + 3> headers;
  for (Header& header : headers) lock(header);
  lock(headers.back());
  headers.back().unlock();
  for (const Header& header : headers) require(header.hold_count() == 1, "a full lock stack loses no hold");
  for (Header& header : headers) unlock(header);
  for (const Header& header : headers) require(header.state() == fastlock::State::unlocked, "each is free again");
}

void check_each_keeps_the_other_out() {
  Header header;
  lock(header);
  std::thread([&] { require(!header.try_lock(), "a generated hold keeps C++ out"); }).join();
  header.unlock();

  const fastlock::Guard held(header);
  std::thread([&] {
    Header own;
    lock(own);
    require(generated.try_lock(in_c(header)) == FASTLOCK_BUSY, "a C++ hold keeps generated code out");
    unlock(own);
  }).join();
}

void check_no_update_is_lost() {
  constexpr int rounds = 2000;
  Header header;
  int counter = 0;
  std::atomic<bool> has_started = false;
  std::thread in_cxx([&] {
    has_started = true;
    for (int round = 0; round < rounds; ++round) {
      const fastlock::Guard held(header);
      ++counter;
    }
  });
  while (!has_started) std::this_thread::yield();
  for (int round = 0; round < rounds; ++round) {
    lock(header);
    const int seen = counter;
    if (round % 500 == 0) std::this_thread::yield();
    counter = seen + 1;
    unlock(header);
  }
  in_cxx.join();
  require(counter == 2 * rounds, "generated code and C++ exclude each other");
}

}  // namespace

int main(int argc, char** argv) {
  require(argc == 2, "usage: FASTLOCK_MODE=MODE mixed_callers MODE");
  check_bad_calls_are_refused();
  const char* failure = generate_lock(&generated);
  if (cpu_has_contract) {
    require(failure == nullptr, failure);
    check_reentry(std::string_view(argv[1]) == "lightweight");
    check_full_lock_stack();
    check_each_keeps_the_other_out();
    check_no_update_is_lost();
  } else {
    require(mentions(failure, "no contract for generated code on this CPU"), "another CPU is refused");
  }
  std::puts("the contract holds");
}
