// A program that replaces malloc. Its free list runs through the freed blocks.
#include "guest.h"

enum { block_size = 512, block_count = 64 };
union Block {
  union Block* next;
  _Alignas(16) char bytes[block_size];
};

static union Block pool[block_count];
static union Block* free_list;
static size_t used;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
__attribute__((noinline)) void* malloc(size_t size) {
  pthread_mutex_lock(&mutex);
  CHECK(size <= block_size && used < block_count);
  union Block* block = free_list ? free_list : &pool[used++];
  if (free_list) free_list = block->next;
  pthread_mutex_unlock(&mutex);
  return block;
}

__attribute__((noinline)) void free(void* block) {
  if (!block) return;
  pthread_mutex_lock(&mutex);
  ((union Block*)block)->next = free_list;
  free_list = block;
  pthread_mutex_unlock(&mutex);
}

__attribute__((noinline)) void* calloc(size_t count, size_t size) {
  return memset(malloc(count * size), 0, count * size);
}
__attribute__((noinline)) void* realloc(void* block, size_t size) {
  return block && size <= block_size ? block : malloc(size);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

static void use_blocks(void) {
  for (int i = 0; i < 2; ++i) {
    volatile long* block = malloc(sizeof *block);
    *block = i;
    free((void*)block);
  }
}
static void correct(void) { together(use_blocks, use_blocks); }

static void after_free(void) {
  static long* volatile block;
  block = malloc(sizeof *block);
  free(block);
  *block = 1;  // NOLINT(clang-analyzer-unix.Malloc)
}

MAIN(CASE(correct), CASE(after_free))
