// Checks the atomic minimum and maximum of each width against plain comparisons. x86 has no such instruction.
#include <stdint.h>

#include "guest.h"

#ifdef __aarch64__
#define UPDATE(name, width) ".arch_extension lse\n" name " %" width "2, %" width "1, %0" : "+Q"(place)
#else
#define UPDATE(name, width) name " %1, %2, %0" : "+A"(place)
#endif

// Only the low bits of the operand count.
#define CHECK_ONE(name, width, Type, keeps)                                             \
  do {                                                                                  \
    Type place = (Type)old;                                                             \
    uint64_t result = 0;                                                                \
    __asm__ volatile(UPDATE(name, width), "=&r"(result) : "r"(operand));                \
    const int is_kept = (Type)old keeps(Type) operand;                                  \
    CHECK((Type)result == (Type)old && place == (is_kept ? (Type)old : (Type)operand)); \
  } while (0)

static void check_signed(uint64_t old, uint64_t operand) {
#ifdef __aarch64__
  CHECK_ONE("ldsmaxb", "w", int8_t, >);
  CHECK_ONE("ldsminh", "w", int16_t, <);
  CHECK_ONE("ldsmaxal", "w", int32_t, >);
  CHECK_ONE("ldsmin", "x", int64_t, <);
#else
  CHECK_ONE("amomax.w", "", int32_t, >);
  CHECK_ONE("amomin.w.aqrl", "", int32_t, <);
  CHECK_ONE("amomax.d", "", int64_t, >);
#endif
}

static void check_unsigned(uint64_t old, uint64_t operand) {
#ifdef __aarch64__
  CHECK_ONE("lduminb", "w", uint8_t, <);
  CHECK_ONE("ldumaxh", "w", uint16_t, >);
  CHECK_ONE("ldumin", "w", uint32_t, <);
  CHECK_ONE("ldumax", "x", uint64_t, >);
#else
  CHECK_ONE("amomaxu.w", "", uint32_t, >);
  CHECK_ONE("amominu.w", "", uint32_t, <);
  CHECK_ONE("amominu.d", "", uint64_t, <);
#endif
}

static void in_start_up(void) {
  static const uint64_t values[] = {0, 1, 0x80, 0x8000, 0x7fffffff, 0x80000000, 0x100000001, 1ULL << 63, ~1ULL};
  enum { count = sizeof values / sizeof *values };
  for (int i = 0; i < count * count; ++i) {
    check_signed(values[i / count], values[i % count]);
    check_unsigned(values[i / count], values[i % count]);
  }
}
static void in_threads(void) { together(in_start_up, in_start_up); }

MAIN(CASE(in_start_up), CASE(in_threads))
