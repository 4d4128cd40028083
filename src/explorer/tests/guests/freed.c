// Uses of freed memory, and correct programs that come close to one.
#include <malloc.h>
#include <stdint.h>
#include <sys/wait.h>
#include <unistd.h>

#include "guest.h"

// NOLINTBEGIN(clang-analyzer-unix.Malloc, bugprone-suspicious-realloc-usage): those faults are the subject.

struct Node {
  struct Node* next;
  long spare[3];
  long value;
  atomic_long users;
};

static struct Node* volatile node;
static _Atomic(struct Node*) shared;
static atomic_int done;
static volatile long sink;
static volatile size_t length = 24;

__attribute__((noinline)) static void make_node(void) {
  struct Node* made = calloc(1, sizeof *made);
  ((volatile struct Node*)made)->value = 1;
  node = made;
  STORE(&shared, made, release);
}

static void drop_node(void) { free(atomic_exchange(&shared, NULL)); }

static void read_node(void) {
  const struct Node* found = LOAD(&shared, acquire);
  if (found) sink = found->value;
}

static void reader_races_free(void) {
  make_node();
  together(read_node, drop_node);
}

static void free_unless_done(void) {
  if (LOAD(&done, acquire)) return;
  STORE(&done, 1, release);
  free(node);
}

static void two_frees(void) {
  make_node();
  together(free_unless_done, free_unless_done);
}

static void free_when_done(void) {
  while (!LOAD(&done, acquire)) sched_yield();
  free(node);
}

static void run_before_free(void (*use)(void)) {
  make_node();
  together(use, free_when_done);
}

static void store_then_signal(void) {
  ((volatile struct Node*)node)->value = 2;
  STORE(&done, 1, relaxed);
}
static void store_outlives(void) { run_before_free(store_then_signal); }

static void load_then_signal(void) {
  const long value = ((volatile struct Node*)node)->value;
  STORE(&done, 1, relaxed);
  sink = value;
}
static void load_outlives(void) { run_before_free(load_then_signal); }

// The load is the first thing after the fence. The word of data puts mapping symbols into the function.
static void fence_load_signal(void) {
  const volatile struct Node* own = node;
#ifdef __riscv
  __asm__ volatile(".4byte 0x00000013");  // nop
#endif
  atomic_thread_fence(memory_order_seq_cst);
  const long value = own->value;
  STORE(&done, 1, relaxed);
  sink = value;
}
static void fence_too_early(void) { run_before_free(fence_load_signal); }

static void use_then_release(void) {
  ((volatile struct Node*)node)->value += 1;
  STORE(&done, 2, release);
}
static void use_then_fence(void) {
  ((volatile struct Node*)node)->value += 1;
  atomic_thread_fence(memory_order_release);
  STORE(&done, 2, relaxed);
}
// Its write may still be buffered, but it depends on nothing that the allocator could overwrite first.
static void update_then_signal(void) {
  if (atomic_fetch_add_explicit(&node->users, 1, memory_order_relaxed) == 0) STORE(&done, 1, relaxed);
}
static void ordered_uses(void) {
  void (*const uses[])(void) = {use_then_release, use_then_fence, update_then_signal};
  for (size_t i = 0; i < sizeof uses / sizeof *uses; ++i) {
    STORE(&done, 0, relaxed);
    run_before_free(uses[i]);
  }
}

static void free_and_read(void* block) {
  node = block;
  free(node);
  sink = node->value;
}
static void after_memalign(void) {
  void* block = NULL;
  CHECK(posix_memalign(&block, 64, sizeof(struct Node)) == 0);
  free_and_read(block);
}
static void after_large_block(void) { free_and_read(malloc(1 << 20)); }

static void after_realloc(void) {
  make_node();
  shared = malloc(sizeof(struct Node));
  shared = realloc(node, 4096);
  sink = node->value;
}

static void realloc_after_free(void) {
  make_node();
  drop_node();
  shared = realloc(node, 32);
}

static void measure_after_free(void) {
  make_node();
  drop_node();
  sink = (long)malloc_usable_size(node);
}

static void before_an_aligned_block(void) {
  node = malloc(5000);
  shared = malloc(5000);
  free(node);
  shared = aligned_alloc(2048, 1024);
  CHECK((uintptr_t)shared - (uintptr_t)node < 5000);
  sink = node->value;
}

static void in_system_call(void) {
  make_node();
  drop_node();
  sink = write(1, node, 1);
}

static void in_memcpy(void) {
  static unsigned char copy[64];
  make_node();
  drop_node();
  memcpy(copy, node, length);
  sink = copy[0];
}

// Every other block is freed, so each string has freed neighbours.
static void scan_strings(void) {
  enum { count = 24 };
  char* volatile blocks[count];
  for (size_t i = 0; i < count; ++i) blocks[i] = malloc(length + i / 2 * 16);
  for (size_t i = 0; i < count; i += 2) free(blocks[i]);
  blocks[count - 1][0] = '\0';
  for (size_t i = 1; i < count; i += 2) {
    const size_t size = length + i / 2 * 16;
    memset(blocks[i], 'a', size - 1);
    blocks[i][size - 1] = '\0';
    for (const char* text = blocks[i]; text < blocks[i] + size; text += size - 2) {
      char copy[256];
      sink += (long)strlen(text) + !strchr(text, 'b') + !strrchr(text, 'b') + (strcmp(text, blocks[count - 1]) == 0);
      sink += snprintf(copy, sizeof copy, "%s.", text) + !memchr(text, 'b', strlen(text));
    }
    free(blocks[i]);
  }
}
static void strings_beside_freed_blocks(void) { together(scan_strings, scan_strings); }

static void use_allocator(void) {
  char* volatile block = malloc(200);
  free(block);
  block = malloc(193);
  memset(block, 1, malloc_usable_size(block));
  CHECK(realloc(block, SIZE_MAX / 2 - length) == NULL);
  block[0] = 2;
  block = realloc(block, 20);
  block[1] = 3;
  free(block);
  malloc_trim(0);
  sink = (long)mallinfo2().fordblks;
}
static void allocator_at_work(void) {
  together(use_allocator, use_allocator);
  together(use_allocator, use_allocator);
}

static void allocate_many(void) {
  long* volatile blocks[8] = {NULL};
  for (size_t i = 0; i < 40; ++i) {
    free(blocks[i % 8]);
    blocks[i % 8] = malloc(length + i % 3 * 16);
    blocks[i % 8][2] = 1;
  }
}
static void many_blocks(void) { together(allocate_many, allocate_many); }

static void child_frees_its_copy(void) {
  make_node();
  const pid_t child = fork();
  if (child == 0) {
    free(node);
    _exit(0);
  }
  CHECK(waitpid(child, NULL, 0) == child);
  sink = node->value;
  free(node);
}

// NOLINTEND(clang-analyzer-unix.Malloc, bugprone-suspicious-realloc-usage)

MAIN(CASE(reader_races_free), CASE(two_frees), CASE(store_outlives), CASE(load_outlives), CASE(fence_too_early),
     CASE(ordered_uses), CASE(after_memalign), CASE(after_large_block), CASE(after_realloc), CASE(realloc_after_free),
     CASE(measure_after_free), CASE(before_an_aligned_block), CASE(in_system_call), CASE(in_memcpy),
     CASE(strings_beside_freed_blocks), CASE(allocator_at_work), CASE(many_blocks), CASE(child_frees_its_copy))
