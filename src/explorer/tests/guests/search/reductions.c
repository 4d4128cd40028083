// Programs that fail only through a choice which an exhaustive search would leave out, if it did not check.
#include <fcntl.h>
#include <linux/membarrier.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../guest.h"

static volatile long data;
static volatile long flag;
static volatile long other;
static volatile long calm;  // Both threads write it, but never race for it.
static _Alignas(8) atomic_int word;

static void yield(void) {
#ifdef __aarch64__
  __asm__ volatile("yield" ::: "memory");
#elif defined __riscv
  __asm__ volatile(".4byte 0x0100000f" ::: "memory");
#else
  __asm__ volatile("pause" ::: "memory");
#endif
}

// In each of these, the second thread must act just after the first has raised the flag.
static void raise_flag(void) {
  while (!LOAD(&word, acquire)) yield();
  flag = 1;
}
static void await_flag(void) {
  calm = 1;
  STORE(&word, 1, release);
  while (!flag) yield();
}

static void set_data(void) {
  raise_flag();
  data = 1;
  calm = 2;
}
static void check_data(void) {
  await_flag();
  CHECK(data);
}
static void store_after_flag(void) { together(set_data, check_data); }

static void check_just_before_exit(void) {
  struct Actor child;
  start(&child, set_data);
  check_data();
  _exit(0);
}

static void check_no_flag(void) { CHECK(!flag); }
static void exit_after_flag(void) {
  struct Actor child;
  start(&child, check_no_flag);
  flag = 1;
  _exit(0);
}

static long* volatile block;
static void read_block(void) {
  raise_flag();
  calm = block[8];
}
static void free_block(void) {
  await_flag();
  free(block);
}
static void free_after_flag(void) {
  block = calloc(1, 200);
  together(read_block, free_block);
}

// The fence after the update comes too late, and on RISC-V it has no store left to commit.
static atomic_long done;
static void write_block(void) {
  while (!LOAD(&word, acquire)) yield();
  block[8] = 1;
  atomic_fetch_add_explicit(&done, 1, memory_order_relaxed);
  other = 1;  // Otherwise the fence would be a point.
  atomic_thread_fence(memory_order_seq_cst);
  calm = 2;
}
static void free_when_done(void) {
  calm = 1;
  atomic_thread_fence(memory_order_seq_cst);
  STORE(&word, 1, relaxed);
  while (!LOAD(&done, acquire)) yield();
  free(block);
}
static void free_before_a_fence(void) {
  block = calloc(1, 200);
  together(write_block, free_when_done);
}

// The load may run after the free, and by the end of that step the block is live again.
static void* volatile kept;
static void read_block_late(void) {
  const volatile long* own = block;
  while (!LOAD(&word, acquire)) yield();
  const long seen = own[8];
  flag = 1;
  if (seen) other = 1;
  while (!data) yield();
}
static void reallocate_block(void) {
  kept = malloc(8);
  await_flag();
  kept = realloc(block, 200);
  data = 1;
}
static void replace_block(void) {
  kept = malloc(8);
  free_block();
  kept = malloc(200);
  data = 1;
}
static void realloc_after_flag(void) {
  block = calloc(1, 200);
  together(read_block_late, reallocate_block);
}
static void reuse_after_flag(void) {
  block = calloc(1, 200);
  together(read_block_late, replace_block);
}

static void unmap_block(void) {
  await_flag();
  munmap(block, 4096);
}
static void unmap_after_flag(void) {
  block = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  together(read_block, unmap_block);
}

// Here the page stays readable, and it is the kernel that changes what it holds.
static void check_block(void) {
  const volatile long* own = block;
  raise_flag();
  CHECK(own[8]);
  calm = 2;
}
static void beside_a_filled_page(void (*change)(void)) {
  block = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  block[8] = 1;
  together(check_block, change);
}
static void remap_block(void) {
  await_flag();
  CHECK(mmap(block, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == block);
}
static void drop_block(void) {
  await_flag();
  CHECK(madvise(block, 4096, MADV_DONTNEED) == 0);
}
static void read_into_block(void) {
  const int zeros = open("/dev/zero", O_RDONLY);
  await_flag();
  CHECK(read(zeros, block, 128) == 128);
}
static void remap_after_flag(void) { beside_a_filled_page(remap_block); }
static void drop_after_flag(void) { beside_a_filled_page(drop_block); }
static void read_after_flag(void) { beside_a_filled_page(read_into_block); }

static pthread_t main_thread;
static void check_calm(int number) {
  if (number != SIGUSR1 || calm != 2) abort();
}
static void send_signal(void) {
  await_flag();
  pthread_kill(main_thread, SIGUSR1);
}
static void signal_after_flag(void) {
  struct Actor sender;
  main_thread = pthread_self();
  signal(SIGUSR1, check_calm);
  start(&sender, send_signal);
  raise_flag();
  calm = 2;
  join(&sender);
}

// The code has been translated before it changes, and no cell records its fetch.
static long (*generated)(void);
static void generate(unsigned result) {
#ifdef __aarch64__
  const unsigned code[] = {0xd2800000 | result << 5, 0xd65f03c0};  // mov x0, result; ret
#elif defined __riscv
  const unsigned code[] = {0x00000513 | result << 20, 0x00008067};  // li a0, result; ret
#else
  const unsigned code[] = {0x000000b8 | result << 8, 0x0000c300};  // mov eax, result; ret
#endif
  memcpy((void*)generated, code, sizeof code);
}
static void call_generated(void) {
  raise_flag();
  calm = generated();
}
static void patch(void) {
  await_flag();
  generate(1);
}
static void patch_after_flag(void) {
  generated = (long (*)(void))mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  generate(0);
  together(call_generated, patch);
  CHECK(calm == 0);
}

// The fence orders the two stores only if it comes after the first.
static void publish(void) {
  data = 1;
  other = 1;
}
static void read_in_reverse(void) {
  const long seen = other;
  atomic_thread_fence(memory_order_acquire);
  CHECK(!seen || data);
}
static void publish_after_flag(void) {
  raise_flag();
  publish();
  yield();
}
static void fence_all_then_read(void) {
  await_flag();
  CHECK(syscall(SYS_membarrier, MEMBARRIER_CMD_GLOBAL, 0, 0) == 0);
  while (!other) yield();
  read_in_reverse();
}
static void membarrier_after_flag(void) { together(publish_after_flag, fence_all_then_read); }

// Four equal reads are a yield, but only if the preemption comes before them all. Two instructions may share a count,
// by their addresses, and then neither yields. So each case has three rounds, with another instruction in each.
typedef long Reader(const volatile long*);
__attribute__((noinline)) static long value_of_calm(void) { return calm; }
#define READER(name)                            \
  static long name(const volatile long* cell) { \
    __asm__ volatile("/* " #name " */");        \
    return *cell;                               \
  }
READER(first_reader)
READER(second_reader)
READER(third_reader)
static Reader* volatile reader;
static volatile int reads = 4;

static void answer_twice(void) {
  await_flag();
  data = 1;
  yield();
  other = 1;
}
static void with_each_reader(void (*spin)(void)) {
  Reader* const readers[] = {first_reader, second_reader, third_reader};
  for (int round = 0; round < 3; ++round) {
    reader = readers[round];
    data = flag = other = 0;
    STORE(&word, 0, relaxed);
    together(spin, answer_twice);
  }
}

static void read_four_times(void) {
  const int count = reads;
  long seen = 0;
  raise_flag();
  for (int i = 0; i < count; ++i) {
    value_of_calm();
    if (i == 2) seen = reader(&data);
  }
  CHECK(!seen || !other);
}
static void spin_after_flag(void) { with_each_reader(read_four_times); }

// With a fence in the loop, two schedules meet that differ only in whether the first read counts.
static void read_four_times_with_fences(void) {
  const int count = reads;
  long seen = 0;
  raise_flag();
  for (int i = 0; i < count; ++i) {
    const long before = i == 3 && reader(&other);
    value_of_calm();
    CHECK(i != 3 || !seen || before || !other);
    atomic_thread_fence(memory_order_seq_cst);
    const long now = reader(&data);
    if (i == 0) seen = now;
  }
}
static void fenced_spin_after_flag(void) { with_each_reader(read_four_times_with_fences); }

// These need no preemption.
static void load_store_yield(void) {
  long seen = data;
  flag = 1;
  yield();
  __asm__ volatile("" : "+r"(seen));
  CHECK(!seen);
}
static void answer_flag(void) {
  if (flag) data = 1;
}
static void load_across_a_yield(void) { together(load_store_yield, answer_flag); }

static void early_commit(void) { together(publish, read_in_reverse); }

// This one passes.
static volatile long guarded[64];
static void add_to_all(void) {
  while (atomic_exchange_explicit(&word, 1, memory_order_acquire)) yield();
  for (int i = 0; i < 64; ++i) guarded[i] = guarded[i] + 1;
  STORE(&word, 0, release);
}
static void add_to_all_twice(void) {
  add_to_all();
  add_to_all();
}
static void long_sections(void) { together(add_to_all_twice, add_to_all_twice); }

MAIN(CASE(store_after_flag), CASE(exit_after_flag), CASE(free_after_flag), CASE(unmap_after_flag),
     CASE(signal_after_flag), CASE(patch_after_flag), CASE(membarrier_after_flag), CASE(load_across_a_yield),
     CASE(early_commit), CASE(check_just_before_exit), CASE(free_before_a_fence), CASE(spin_after_flag),
     CASE(long_sections), CASE(realloc_after_flag), CASE(reuse_after_flag), CASE(remap_after_flag),
     CASE(drop_after_flag), CASE(read_after_flag), CASE(fenced_spin_after_flag))
