// Asks fastlock for its contract, and has this CPU's emitter fill a page of code.
#define _DEFAULT_SOURCE  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming): for MAP_ANONYMOUS.
#include "generated_lock.h"

#include <sys/auxv.h>
#include <sys/mman.h>

#include "emitter.h"

enum { contract_version = 1, function_size = 0x100, code_size = 3 * function_size };

typedef fastlock_status Function(fastlock_header* header);

static Function* emit(Emitter* emitter, uint8_t* start, struct Target target, Function* slow_path) {
  target.slow_path = (uintptr_t)slow_path;
  struct Code code = {.bytes = start};
  emitter(&code, &target);
  code.size = 0;
  emitter(&code, &target);
  return (Function*)(uintptr_t)start;  // NOLINT(performance-no-int-to-ptr): ISO C has no direct cast.
}

const char* generate_lock(struct GeneratedLock* generated) {
  struct Target target = {0};
  if (fastlock_jit_init(contract_version, &target.lock_stack_offset) != FASTLOCK_OK) return fastlock_last_error();
#if defined(__x86_64__)
  Emitter* const lock = emit_x86_64_lock;
  Emitter* const unlock = emit_x86_64_unlock;
#elif defined(__aarch64__)
  Emitter* const lock = emit_aarch64_lock;
  Emitter* const unlock = emit_aarch64_unlock;
  target.has_lse = (getauxval(AT_HWCAP) & HWCAP_ATOMICS) != 0;
#else  // The library has refused any other CPU.
  Emitter* const lock = emit_riscv64_lock;
  Emitter* const unlock = emit_riscv64_unlock;
#endif

  uint8_t* const code = mmap(NULL, code_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (code == MAP_FAILED) return "there is no memory for the generated code";
  uint8_t* const second = code + function_size;
  const struct GeneratedLock functions = {
      .lock = emit(lock, code, target, fastlock_jit_lock_slow),
      .try_lock = emit(lock, second, target, fastlock_jit_try_lock_slow),
      .unlock = emit(unlock, second + function_size, target, fastlock_jit_unlock_slow)};
  if (mprotect(code, code_size, PROT_READ | PROT_EXEC) != 0) {
    munmap(code, code_size);
    return "this system does not let the program run code that it has generated";
  }
  __builtin___clear_cache((char*)code, (char*)code + code_size);
  *generated = functions;
  return NULL;
}
