// A subject for the audit whose fences are in code that it writes at run time.
#include <stdint.h>
#include <sys/mman.h>

#include "../guest.h"

// Each is a function of one instruction and a return. The other fence is weaker, or on x86 a `lock or` on the stack.
#if defined(__x86_64__)
static const uint32_t full_fence[] = {0xc3f0ae0f}, other_fence[] = {0x240c83f0, 0xc300};
#elif defined(__aarch64__)
static const uint32_t full_fence[] = {0xd5033bbf, 0xd65f03c0}, other_fence[] = {0xd50339bf, 0xd65f03c0};
#else
static const uint32_t full_fence[] = {0x0330000f, 0x00008067}, other_fence[] = {0x0220000f, 0x00008067};
#endif

typedef void Function(void);

static char* page;
static Function* fence;
static atomic_int wants[2], saw[2];

static Function* generate(size_t offset, const uint32_t* code, size_t size) {
  if (!page) page = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(page != MAP_FAILED);
  memcpy(page + offset, code, size);
  __builtin___clear_cache(page + offset, page + offset + size);
  return (Function*)(page + offset);
}

static void first(void) {
  STORE(&wants[0], 1, relaxed);
  fence();
  STORE(&saw[0], LOAD(&wants[1], relaxed), relaxed);
}

static void second(void) {
  STORE(&wants[1], 1, relaxed);
  atomic_thread_fence(memory_order_seq_cst);  // <compiled>
  STORE(&saw[1], LOAD(&wants[0], relaxed), relaxed);
}

static void needed(void) {
  fence = generate(0x40, full_fence, sizeof full_fence);
  fence();  // A barrier that has run in start-up must still be seen in the schedules.
  together(first, second);
  CHECK(LOAD(&saw[0], relaxed) || LOAD(&saw[1], relaxed));
}

static void needless(void) {
  Function* const after_join = generate(0x80, full_fence, sizeof full_fence);
  needed();
  after_join();
}

static void patched(void) {
  fence = generate(0x40, other_fence, sizeof other_fence);
  together(fence, fence);
  needed();
}

MAIN(CASE(needed), CASE(needless), CASE(patched))
