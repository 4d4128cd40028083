// Emits the contract's sequences for x86_64. %rdi has the header, %rsi the lock stack's offset, and %rcx its room.
#include "emitter.h"

enum { jump_if_equal = 0x74, jump_if_not_equal = 0x75, lock_prefix = 0xf0 };

#define BYTES(code, ...) put_bytes(code, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

static void put_bytes(struct Code* code, const uint8_t* bytes, size_t count) {
  for (size_t index = 0; index < count; ++index) put(code, bytes[index], 1);
}

static void jump(struct Code* code, uint8_t condition, enum Label label) {
  BYTES(code, condition, (uint8_t)(distance_to(code, label) - 2));
}

static void load_room(struct Code* code, const struct Target* target) {
  BYTES(code, 0x48, 0xbe);  // movabs $offset, %rsi
  put(code, (uint64_t)target->lock_stack_offset, 8);
  BYTES(code, 0x64, 0x48, 0x8b, 0x4e, FASTLOCK_JIT_ROOM_OFFSET);  // mov %fs:room(%rsi), %rcx
}

static void compare_with_header(struct Code* code, uint8_t entry) {
  BYTES(code, 0x64, 0x48, 0x39, 0x7c, 0xce, entry);  // cmp %rdi, %fs:entry(%rsi,%rcx,8)
}

static void load_lock_bytes(struct Code* code, uint8_t expected, uint8_t wanted) {
  BYTES(code, 0xb8, expected, 0, 0, 0);  // mov $expected, %eax
  BYTES(code, 0xba, wanted, 0, 0, 0);    // mov $wanted, %edx
}

static void store_room_and_leave(struct Code* code, const struct Target* target) {
  BYTES(code, 0x64, 0x48, 0x89, 0x4e, FASTLOCK_JIT_ROOM_OFFSET);  // mov %rcx, %fs:room(%rsi)
  BYTES(code, 0xb8, FASTLOCK_OK, 0, 0, 0);                        // mov $FASTLOCK_OK, %eax
  BYTES(code, 0xc3);                                              // ret
  place(code, slow_label);
  BYTES(code, 0x48, 0xb8);  // movabs $slow_path, %rax
  put(code, target->slow_path, 8);
  BYTES(code, 0xff, 0xe0);  // jmp *%rax
}

void emit_x86_64_lock(struct Code* code, const struct Target* target) {
  load_room(code, target);
  BYTES(code, 0x48, 0x85, 0xc9);  // test %rcx, %rcx
  jump(code, jump_if_equal, slow_label);
  compare_with_header(code, top_entry);
  jump(code, jump_if_equal, done_label);

  load_lock_bytes(code, FASTLOCK_JIT_UNLOCKED, FASTLOCK_JIT_FAST_LOCKED);
  BYTES(code, lock_prefix, 0x0f, 0xb0, 0x17);  // lock cmpxchg %dl, (%rdi), which acquires
  jump(code, jump_if_not_equal, slow_label);

  place(code, done_label);
  BYTES(code, 0x64, 0x48, 0x89, 0x7c, 0xce, free_entry);  // mov %rdi, %fs:free_entry(%rsi,%rcx,8)
  BYTES(code, 0x48, 0xff, 0xc9);                          // dec %rcx
  store_room_and_leave(code, target);
}

void emit_x86_64_unlock(struct Code* code, const struct Target* target) {
  load_room(code, target);
  compare_with_header(code, top_entry);
  jump(code, jump_if_not_equal, slow_label);
  compare_with_header(code, second_entry);
  jump(code, jump_if_equal, done_label);

  load_lock_bytes(code, FASTLOCK_JIT_FAST_LOCKED, FASTLOCK_JIT_UNLOCKED);
  BYTES(code, lock_prefix, 0x0f, 0xb0, 0x17);  // lock cmpxchg %dl, (%rdi), which releases
  jump(code, jump_if_not_equal, slow_label);

  place(code, done_label);
  BYTES(code, 0x48, 0xff, 0xc1);  // inc %rcx
  store_room_and_leave(code, target);
}
