// The instructions with which a hand-written fast path really reads and writes the header, caught by page faults.
// QEMU ignores acquire and release, so no other test that runs under it notices if one goes missing.
#ifndef FASTLOCK_PORTABLE

#include <array>
#include <cstring>
#include <string>

#include "states/inspect.hpp"
#include "support/atomics.hpp"

namespace conformance {
namespace {

struct Encoding {
  std::uint32_t mask;
  std::uint32_t bits;
  const char* name;
};

struct Expected {
  const char* lock;  // The first read, then the first write.
  const char* unlock;
};

#if defined(__x86_64__)
auto program_counter(const mcontext_t& context) { return context.gregs[REG_RIP]; }
constexpr Encoding encodings[] = {{0x00ffffff, 0x00b00ff0, "lock-cmpxchgb"}, {0xfffff0ff, 0xb00f40f0, "lock-cmpxchgb"}};
Expected expected() { return {"lock-cmpxchgb lock-cmpxchgb", "lock-cmpxchgb lock-cmpxchgb"}; }
#elif defined(__aarch64__)
auto program_counter(const mcontext_t& context) { return context.pc; }
constexpr Encoding encodings[] = {{0xfffffc00, 0x085ffc00, "ldaxrb"}, {0xfffffc00, 0x085f7c00, "ldxrb"},
                                  {0xffe0fc00, 0x0800fc00, "stlxrb"}, {0xffe0fc00, 0x08007c00, "stxrb"},
                                  {0xffe0fc00, 0x08e07c00, "casab"},  {0xffe0fc00, 0x08a0fc00, "caslb"}};
Expected expected() {
  const bool lse = wanted_atomics().empty() ? fastlock_internal::cpu_has_lse : wanted_atomics() == "lse";
  return lse ? Expected{"casab casab", "caslb caslb"} : Expected{"ldaxrb stxrb", "ldxrb stlxrb"};
}
#elif defined(__riscv)
auto program_counter(const mcontext_t& context) { return context.__gregs[REG_PC]; }
constexpr Encoding encodings[] = {{0xfff0707f, 0x1400302f, "lr.d.aq"},
                                  {0xfff0707f, 0x1000302f, "lr.d"},
                                  {0xfe00707f, 0x1a00302f, "sc.d.rl"},
                                  {0xfe00707f, 0x1800302f, "sc.d"}};
Expected expected() { return {"lr.d.aq sc.d", "lr.d sc.d.rl"}; }
#else
#error "Give this port's instructions here."
#endif

std::string name_of(std::uint32_t instruction) {
  for (const Encoding& encoding : encodings) {
    if ((instruction & encoding.mask) == encoding.bits) return encoding.name;
  }
  return "unknown-" + std::to_string(instruction);
}

// The first fault allows reading, and the second writing.
std::string accesses_during(const HeaderPage& page, const Callback<void()>& body) {
  std::array<std::uint32_t, 2> faulted{};
  std::size_t faults = 0;
  page.trap(PROT_NONE, body, [&](const ucontext_t& context) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it is an address.
    const auto* code = reinterpret_cast<const void*>(program_counter(context.uc_mcontext));
    std::memcpy(&faulted.at(faults), code, sizeof(std::uint32_t));
    page.protect(++faults == 1 ? PROT_READ : PROT_READ | PROT_WRITE);
  });
  return name_of(faulted[0]) + " " + name_of(faulted[1]);
}

TEST(ModesInLightweight, TheFastPathRunsTheTargetsOwnAtomicInstructions) {
  const HeaderPage page;
  attach_this_thread();
  EXPECT_EQ(accesses_during(page, [&] { page.header().lock(); }), expected().lock);
  EXPECT_EQ(page.header().state(), State::fast_locked);
  EXPECT_EQ(accesses_during(page, [&] { page.header().unlock(); }), expected().unlock);
  EXPECT_EQ(page.header().state(), State::unlocked);
}

}  // namespace
}  // namespace conformance

#endif
