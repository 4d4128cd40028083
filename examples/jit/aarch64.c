// Emits the contract's sequences for AArch64, with LSE or with LL/SC.
#include "emitter.h"

enum Register { header = 0, stack = 9, room = 10, slot = 11, seen = 12, wanted = 13, far = 16 };
enum Condition { equal = 0, not_equal = 1 };
enum Order { relaxed, acquire, release };

// Most instructions have this form: a register, another, and then an immediate or a third register.
static void instruction(struct Code* code, uint32_t opcode, uint32_t first, uint32_t second, uint32_t immediate) {
  put(code, opcode | immediate << 10 | second << 5 | first, 4);
}

static uint32_t third(enum Register source) { return (uint32_t)source << 16; }

static void branch(struct Code* code, uint32_t opcode, enum Label label) {
  put(code, opcode | (distance_to(code, label) >> 2 & 0x7ffff) << 5, 4);
}

static void branch_if(struct Code* code, enum Condition condition, enum Label label) {
  branch(code, 0x54000000U | condition, label);  // b.cond
}

static void move_16_bits(struct Code* code, enum Register to, uint32_t value) {
  put(code, 0xd2800000U | value << 5 | to, 4);  // movz
}

static void move_64_bits(struct Code* code, enum Register to, uint64_t value) {
  move_16_bits(code, to, (uint16_t)value);
  for (uint32_t part = 1; part < 4; ++part)
    put(code, 0xf2800000U | part << 21 | (value >> 16 * part & 0xffff) << 5 | to, 4);  // movk
}

static void load_room_and_slot(struct Code* code, const struct Target* target) {
  move_64_bits(code, room, (uint64_t)target->lock_stack_offset);
  put(code, 0xd53bd040U | stack, 4);                                          // mrs stack, tpidr_el0
  instruction(code, 0x8b000000U | third(room), stack, stack, 0);              // add stack, stack, room
  instruction(code, 0xf9400000U, room, stack, FASTLOCK_JIT_ROOM_OFFSET / 8);  // ldr room, [stack, #room]
  instruction(code, 0x8b000000U | third(room), slot, stack, 3);               // add slot, stack, room, lsl #3
}

static void compare_with_header(struct Code* code, uint32_t entry) {
  instruction(code, 0xf9400000U, seen, slot, entry / 8);       // ldr seen, [slot, #entry]
  instruction(code, 0xeb00001fU | third(header), 0, seen, 0);  // cmp seen, header
}

static void give_up_unless_seen(struct Code* code, uint32_t byte) {
  instruction(code, 0x7100001fU, 0, seen, byte);  // cmp seen, #byte
  branch_if(code, not_equal, slow_label);
}

static void cas_lock_byte(struct Code* code, const struct Target* target, uint32_t from, uint32_t to,
                          enum Order order) {
  const uint32_t acquires = order == acquire;
  const uint32_t releases = order == release;
  move_16_bits(code, wanted, to);
  if (target->has_lse) {
    move_16_bits(code, seen, from);
    // cas[a][l]b seen, wanted, [header]
    instruction(code, 0x08a07c00U | acquires << 22 | releases << 15 | third(seen), wanted, header, 0);
    give_up_unless_seen(code, from);
    return;
  }
  place(code, cas_label);
  instruction(code, 0x085f7c00U | acquires << 15, seen, header, 0);  // ld[a]xrb seen, [header]
  give_up_unless_seen(code, from);
  instruction(code, 0x08007c00U | releases << 15 | third(seen), wanted, header, 0);  // st[l]xrb seen, wanted, [header]
  branch(code, 0x35000000U | seen, cas_label);                                       // cbnz seen
}

static void store_room_and_leave(struct Code* code, const struct Target* target) {
  instruction(code, 0xf9000000U, room, stack, FASTLOCK_JIT_ROOM_OFFSET / 8);  // str room, [stack, #room]
  move_16_bits(code, header, FASTLOCK_OK);
  put(code, 0xd65f03c0U, 4);  // ret
  place(code, slow_label);
  move_64_bits(code, far, target->slow_path);
  instruction(code, 0xd61f0000U, 0, far, 0);  // br far
}

void emit_aarch64_lock(struct Code* code, const struct Target* target) {
  load_room_and_slot(code, target);
  branch(code, 0xb4000000U | room, slow_label);  // cbz room
  compare_with_header(code, top_entry);
  branch_if(code, equal, done_label);

  cas_lock_byte(code, target, FASTLOCK_JIT_UNLOCKED, FASTLOCK_JIT_FAST_LOCKED, acquire);

  place(code, done_label);
  instruction(code, 0xf9000000U, header, slot, free_entry / 8);  // str header, [slot, #free_entry]
  instruction(code, 0xd1000000U, room, room, 1);                 // sub room, room, #1
  store_room_and_leave(code, target);
}

void emit_aarch64_unlock(struct Code* code, const struct Target* target) {
  load_room_and_slot(code, target);
  compare_with_header(code, top_entry);
  branch_if(code, not_equal, slow_label);
  compare_with_header(code, second_entry);
  branch_if(code, equal, done_label);

  cas_lock_byte(code, target, FASTLOCK_JIT_FAST_LOCKED, FASTLOCK_JIT_UNLOCKED, release);

  place(code, done_label);
  instruction(code, 0x91000000U, room, room, 1);  // add room, room, #1
  store_room_and_leave(code, target);
}
