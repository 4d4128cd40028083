// Runs each fast path once, in a function of its own, for driver/instructions.py to find in QEMU's trace.
#include <array>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <stdexcept>
#include <string>

#include <fastlock/fastlock.hpp>

using fastlock::Header;
using fastlock::State;

extern "C" {

void probe_lock(Header& header) { header.lock(); }
void probe_unlock(Header& header) { header.unlock(); }
void probe_hash(Header& header) { asm volatile("" : : "r"(header.identity_hash())); }

// A step is all that runs from the call here to its return.
[[gnu::noinline]] void call_probe(void (*probe)(Header&), Header& header) {
  asm volatile("" : "+r"(probe));  // Prevents inlining.
  probe(header);
  asm volatile("");  // Prevents a tail call.
}
}

namespace {

void step(const char* name, void (*probe)(Header&), Header& header, State before) {
  if (header.state() != before) throw std::logic_error(std::string("the header is in the wrong state for ") + name);
  std::puts(name);
  call_probe(probe, header);
}

}  // namespace

int main() try {
  fastlock::configure({.mode = fastlock::Mode::lightweight});
  static Header header;
  header.lock();  // Attaches this thread.
  header.unlock();
  header.identity_hash();

  step("hash, unlocked", probe_hash, header, State::unlocked);
  step("lock", probe_lock, header, State::unlocked);
  step("hash, fast-locked", probe_hash, header, State::fast_locked);
  step("re-entry", probe_lock, header, State::fast_locked);
  step("inner unlock", probe_unlock, header, State::fast_locked);
  step("unlock", probe_unlock, header, State::fast_locked);

  header.lock();
  static std::array<Header, 64> overflow;
  for (Header& other : overflow) {
    if (header.state() != State::inflated) other.lock();
  }
  step("hash, inflated", probe_hash, header, State::inflated);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "probe: %s\n", error.what());
  return 2;
}
