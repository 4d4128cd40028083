// Prints a hash of what each instruction of the explorer's x86-64 CPU gives, so that a test can compare it with the
// host.
#include <stdint.h>

#include "guest.h"

static const uint64_t values[] = {0,
                                  1,
                                  2,
                                  7,
                                  8,
                                  31,
                                  32,
                                  33,
                                  63,
                                  64,
                                  65,
                                  0xff,
                                  0x100,
                                  0x408,
                                  0x2020,
                                  0x4000,
                                  0xff00,
                                  0x7fffffff,
                                  0x80000000,
                                  0xffffffff,
                                  1ULL << 32,
                                  0x0123456789abcdef,
                                  0xf0f0f0f0f0f0f0f0,
                                  1ULL << 63,
                                  ~0ULL,
                                  0};
enum { value_count = sizeof values / sizeof *values - 1 };  // The last is there for a load of 16 bytes.
enum { carry = 1, parity = 4, zero = 0x40, sign = 0x80, overflow = 0x800, usual = carry | zero | sign | overflow };
static _Thread_local uint64_t in_thread;
static uint64_t in_program;

// In `text`, %0 is the result, %2 and %3 are registers, and %4, %5 and %6 are three kinds of memory that hold %2.
#define TRY(text, defined_flags)                                                                                       \
  do {                                                                                                                 \
    uint64_t hash = 0;                                                                                                 \
    for (unsigned i = 0; i < value_count * value_count; ++i) {                                                         \
      uint64_t result = 0x5555555555555555;                                                                            \
      uint64_t flags = 0;                                                                                              \
      in_thread = in_program = values[i / value_count];                                                                \
      __asm__ volatile("cmp %2, %3; " text "; lea -128(%%rsp), %%rsp; pushf; pop %1; lea 128(%%rsp), %%rsp"            \
                       : "+&r"(result), "=&r"(flags)                                                                   \
                       : "r"(in_program), "d"(values[i % value_count]), "m"(values[i / value_count]), "m"(in_program), \
                         "m"(in_thread)                                                                                \
                       : "cc", "rax", "rcx", "xmm0", "xmm1");                                                          \
      hash = ((hash ^ result) * 0x100000001b3 + (hash >> 29) + (flags & (defined_flags))) * 0x100000001b3;             \
    }                                                                                                                  \
    printf("%016lx %s\n", hash, text);                                                                                 \
  } while (0)

#define TWO(name, flags)        \
  TRY(name " %2, %0", flags);   \
  TRY(name " %k2, %k0", flags); \
  TRY(name " %4, %0", flags);   \
  TRY(name " %5, %k0", flags)
// The operand that may be memory is the first or the second.
#define THREE(name, flags)           \
  TRY(name " %2, %3, %0", flags);    \
  TRY(name " %k2, %k3, %k0", flags); \
  TRY(name " %4, %3, %0", flags);    \
  TRY(name " %5, %k3, %k0", flags)
#define SHIFT(name, flags)           \
  TRY(name " %3, %2, %0", flags);    \
  TRY(name " %k3, %k2, %k0", flags); \
  TRY(name " %3, %4, %0", flags);    \
  TRY(name " %k3, %5, %k0", flags)
#define VECTOR(text)                                                                          \
  TRY("movq %2, %%xmm0; pinsrq $1, %3, %%xmm0; movq %3, %%xmm1; pinsrq $1, %2, %%xmm1; " text \
      " %%xmm1, %%xmm0; movq %%xmm0, %0; pextrq $1, %%xmm0, %1; lea (%1, %0, 2), %0",         \
      usual)

static void counts(void) {
  TWO("popcnt", usual | parity);
  TRY("popcnt %w2, %w0", usual);
  TRY("popcnt %6, %0", usual);
  TWO("lzcnt", carry | zero);
  TWO("tzcnt", carry | zero);
  TRY("crc32 %2, %0", usual);
}

static void bmi1(void) {
  TWO("blsi", usual);
  TWO("blsr", usual);
  TWO("blsmsk", usual);
  THREE("andn", usual);
  SHIFT("bextr", carry | zero | overflow);
}

static void bmi2(void) {
  SHIFT("bzhi", usual);
  SHIFT("shlx", usual);
  SHIFT("shrx", usual);
  SHIFT("sarx", usual);
  THREE("pdep", usual);
  THREE("pext", usual);
  TRY("mulx %2, %1, %0; lea (%1, %0, 2), %0", usual);
  TRY("mulx %k2, %k1, %k0; lea (%1, %0, 2), %0", usual);
  TRY("mulx %5, %0, %0", usual);
  TRY("rorx $13, %2, %0", usual);
  TRY("rorx $13, %k2, %k0", usual);
  TRY("rorx $13, %5, %0", usual);
}

static void vectors(void) {
  VECTOR("movddup");
  VECTOR("movshdup");
  VECTOR("pshufb");
  VECTOR("palignr $3,");
  VECTOR("pmaddubsw");
  VECTOR("pminud");
  VECTOR("pmulld");
  VECTOR("pcmpgtq");
  VECTOR("ptest");
  VECTOR("pcmpistrm $0x40,");
  VECTOR("pcmpistrm $0x4c,");
  VECTOR("pcmpistrm $0x3d,");
  VECTOR("mov %k2, %%eax; pcmpestrm $0x1c,");
  TRY("movq %2, %%xmm0; movq %3, %%xmm1; pcmpistri $0x1a, %%xmm1, %%xmm0; mov %%rcx, %0", usual);
  TRY("movq %3, %%xmm0; pcmpistri $0x0c, %4, %%xmm0; mov %%rcx, %0", usual);
  TRY("movq %2, %%xmm0; movq %2, %%xmm1; mov %k2, %%eax; pcmpestri $0x4c, %%xmm1, %%xmm0; mov %%rcx, %0", usual);
}

int main(void) {
  counts();
  bmi1();
  bmi2();
  vectors();
}
