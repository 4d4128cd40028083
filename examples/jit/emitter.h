// What the three emitters share: a buffer with labels, and the form of the functions that they write.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <fastlock/jit.h>

enum Label { cas_label, done_label, slow_label, offset_label, slow_path_label, label_count };

// Each function is emitted twice over the same bytes. The first pass finds the labels, and the second uses them.
struct Code {
  uint8_t* bytes;
  size_t size;
  size_t labels[label_count];
};

// What is known only at run time.
struct Target {
  int64_t lock_stack_offset;
  uint64_t slow_path;
  bool has_lse;
};

// Each writes a C function that takes a header and returns a status. It gives up by jumping to the slow path.
typedef void Emitter(struct Code* code, const struct Target* target);
Emitter emit_x86_64_lock, emit_x86_64_unlock;
Emitter emit_aarch64_lock, emit_aarch64_unlock;
Emitter emit_riscv64_lock, emit_riscv64_unlock;

// From the address of the lock stack plus 8 * room: the free entry, the newest hold, and the hold before that.
enum {
  free_entry = FASTLOCK_JIT_ENTRIES_OFFSET - 8,
  top_entry = FASTLOCK_JIT_ENTRIES_OFFSET,
  second_entry = FASTLOCK_JIT_ENTRIES_OFFSET + 8
};

static inline void put(struct Code* code, uint64_t little_endian, size_t size) {
  for (size_t byte = 0; byte < size; ++byte) code->bytes[code->size++] = (uint8_t)(little_endian >> 8 * byte);
}

static inline void place(struct Code* code, enum Label label) { code->labels[label] = code->size; }

// In bytes from the next one to be written, as two's complement.
static inline uint32_t distance_to(const struct Code* code, enum Label label) {
  return (uint32_t)(code->labels[label] - code->size);
}
