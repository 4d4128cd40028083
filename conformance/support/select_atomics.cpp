// Makes an AArch64 test program use the atomic instructions that its target stands for.
// In each program and shared object, a constructor of the compiler's runtime asks getauxval() about the CPU, and sets
// the flag that the fast path and the compiler's atomics read. The linker sends that call here, so the order of
// constructors does not matter.
#include <sys/auxv.h>

#include <cstdio>
#include <cstdlib>

#include "atomics.hpp"

namespace conformance {

// NOLINTBEGIN(misc-use-internal-linkage): the linker needs the names.
unsigned long real_auxiliary_value(unsigned long type) asm("__real_getauxval");
[[gnu::visibility("hidden")]] unsigned long auxiliary_value(unsigned long type) asm("__wrap_getauxval");
// libgcc calls it by this name, and compiler-rt by the other.
[[gnu::visibility("hidden"), gnu::alias("__wrap_getauxval")]] unsigned long auxiliary_value_for_libgcc(
    unsigned long type) asm("__wrap___getauxval");
// NOLINTEND(misc-use-internal-linkage)

unsigned long auxiliary_value(unsigned long type) {
  constexpr unsigned long hwcap_atomics = 1 << 8;
  const unsigned long value = real_auxiliary_value(type);
  if (type != AT_HWCAP) return value;
  if (wanted_atomics() == "lse" && (value & hwcap_atomics) == 0) {
    std::fputs("This CPU has no LSE atomics, so it cannot run the target aarch64-lse. Use aarch64.\n", stderr);
    std::_Exit(2);
  }
  return wanted_atomics() == "llsc" ? value & ~hwcap_atomics : value;
}

}  // namespace conformance
