// Correct programs that use what language runtimes use. This one is also built as a static PIE.
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include "guest.h"

static void nothing(void) {}

static void* map(size_t size) { return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); }

static _Thread_local volatile int own = 5;

static void count_own(void) {
  for (int i = 0; i < 3; ++i) own = own + 1;
  CHECK(own == 8);
}

static void thread_locals(void) {
  together(count_own, count_own);
  CHECK(own == 5);
}

static void ignore(int signal) { (void)signal; }

static void surroundings(void) {
  cpu_set_t cpus;
  CHECK(sched_getaffinity(0, sizeof cpus, &cpus) == 0 && CPU_COUNT(&cpus) > 1);
  CHECK(sysconf(_SC_NPROCESSORS_ONLN) > 1);
  CHECK(signal(SIGUSR1, ignore) == SIG_DFL && signal(SIGUSR1, SIG_IGN) == ignore && raise(SIGUSR1) == 0);
  CHECK(sigaltstack(&(stack_t){.ss_sp = map(65536), .ss_size = 65536}, NULL) == 0);
  CHECK(open("created-by-the-guest", O_WRONLY | O_CREAT | O_EXCL, 0600) >= 0);
  puts("this line is captured");

  pthread_attr_t attributes;
  void* stack = NULL;
  size_t size = 0;
  CHECK(pthread_getattr_np(pthread_self(), &attributes) == 0 && pthread_attr_getstack(&attributes, &stack, &size) == 0);
  CHECK((uintptr_t)&size - (uintptr_t)stack < size);
  CHECK(pthread_setname_np(pthread_self(), "named") == 0);
  together(nothing, nothing);
}

// Fails unless GREETING is set, and shows its value.
static void environment(void) {
  const char* greeting = getenv("GREETING");
  fprintf(stderr, "GREETING is %s\n", greeting ? greeting : "not set");
  CHECK(greeting);
}

// Writes a function that returns `value`, and calls it.
static int generate_and_call(uint32_t* code, uint32_t value) {
  CHECK(mprotect(code, 4096, PROT_READ | PROT_WRITE) == 0);
#if defined(__x86_64__)
  code[0] = 0xb8 | value << 8;  // mov $value, %eax
  code[1] = 0xc300;             // ret
#elif defined(__aarch64__)
  code[0] = 0x52800000 | value << 5;  // mov w0, #value
  code[1] = 0xd65f03c0;               // ret
#else
  code[0] = 0x513 | value << 20;  // li a0, value
  code[1] = 0x8067;               // ret
#endif
  __builtin___clear_cache((char*)code, (char*)(code + 2));
  CHECK(mprotect(code, 4096, PROT_READ | PROT_EXEC) == 0);
  int (*function)(void) = NULL;
  memcpy((void*)&function, (void*)&code, sizeof code);
  return function();
}

// The code at an address differs from one schedule to the next, and within each.
static void generate_twice(void) {
  static atomic_uint next = 1;
  uint32_t* code = map(4096);
  for (int i = 0; i < 2; ++i) {
    const uint32_t value = next++;
    CHECK(generate_and_call(code, value) == (int)value);
  }
}

static void generated_code(void) { together(generate_twice, generate_twice); }

// Each schedule must start from clean memory, whatever the one before did.
static void remap(void) {
  enum { size = 8192 };
  volatile char* bytes = map(size);
  CHECK(bytes[0] == 0 && bytes[size - 1] == 0);
  bytes[0] = bytes[size - 1] = 1;
  CHECK(madvise((void*)bytes, 4096, MADV_DONTNEED) == 0 && bytes[0] == 0 && bytes[size - 1] == 1);
  bytes = mremap((void*)bytes, size, (size_t)4 * size, MREMAP_MAYMOVE);
  CHECK(bytes[size - 1] == 1 && bytes[size] == 0);
  CHECK(munmap((void*)bytes, (size_t)4 * size) == 0);
}

static void mappings(void) { together(remap, remap); }

// Unaligned and wide accesses to shared bytes on both sides of a page boundary.
static _Alignas(4096) char pages[8192];
static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;
static void* (*volatile copy_bytes)(void*, const void*, size_t) = memcpy;

struct __attribute__((packed)) Unaligned {
  volatile uint64_t value;
};

static void add_across_pages(void) {
  static const uint64_t ones = 0x0101010101010101;
  struct Unaligned* word = (struct Unaligned*)(pages + 4093);
  char before[40];
  pthread_mutex_lock(&guard);
  copy_bytes(before, pages + 4075, sizeof before);
  CHECK(before[18] == before[25] && before[17] == 0 && before[26] == 0);
  word->value = word->value + ones;
  copy_bytes(pages + 1011, pages + 4075, sizeof before);
  CHECK(pages[1011 + 18] == before[18] + 1);
  pthread_mutex_unlock(&guard);
}

static void unaligned(void) {
  together(add_across_pages, add_across_pages);
  CHECK(pages[4093] == 2 && pages[4100] == 2);
}

static uint64_t read_counter(void) {
  uint64_t ticks = 0;
#if defined(__x86_64__)
  ticks = __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
  __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
#else
  __asm__ volatile("rdtime %0" : "=r"(ticks));
#endif
  return ticks;
}

static void counter(void) {
  const uint64_t before = read_counter();
  usleep(1000);
  const uint64_t elapsed = read_counter() - before;
  CHECK(elapsed >= 1000000 && elapsed < 1001000);
}

// On x86 the cast reloads the x87 control word.
static void long_double(void) {
  volatile long double value = 16777217.0L;
  CHECK((long)value == 16777217);
  CHECK(value + 2 == 16777219.0L);
}

// The load may run late, and its value then brings the other thread's store to `swapped` with it.
static _Alignas(64) atomic_int swapped;
static _Alignas(64) atomic_int published;
static int seen_late;

static void store_then_publish(void) {
  STORE(&swapped, 1, relaxed);
  STORE(&published, 1, release);
  for (int i = 0; i < 3; ++i) (void)LOAD(&published, relaxed);
}

static void release_update_is_atomic(void) {
  struct Actor other;
  start(&other, store_then_publish);
  const int seen = LOAD(&published, relaxed);
  const int old = atomic_exchange_explicit(&swapped, 2, memory_order_release);
  *(volatile int*)&seen_late = seen;
  join(&other);
  CHECK(old == 1 || swapped == 1);
}

MAIN(CASE(long_double), CASE(release_update_is_atomic), CASE(thread_locals), CASE(surroundings), CASE(environment),
     CASE(generated_code), CASE(mappings), CASE(unaligned), CASE(counter))
