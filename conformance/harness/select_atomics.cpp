// Hides LSE from an AArch64 test program whose target stands for LL/SC.
// In each program and shared object, a constructor of libgcc asks __getauxval() about the CPU and sets the flag that
// the fast path and the compiler's atomics read. The linker sends that call here, so no order of constructors can undo
// it.
#include <sys/auxv.h>

#include "atomics.hpp"

namespace conformance {

// NOLINTNEXTLINE(misc-use-internal-linkage): the linker needs the name.
[[gnu::visibility("hidden")]] unsigned long auxiliary_value(unsigned long type) asm("__wrap___getauxval");

unsigned long auxiliary_value(unsigned long type) {
  constexpr unsigned long hwcap_atomics = 1 << 8;
  const bool hide = type == AT_HWCAP && wanted_atomics() == "llsc";
  return getauxval(type) & ~(hide ? hwcap_atomics : 0);
}

}  // namespace conformance
