// Emits the contract's sequences for RISC-V 64.
#include "emitter.h"

enum Register { zero = 0, ra = 1, tp = 4, stack = 5, room = 6, slot = 7, header = 10, seen = 28, test = 29 };
enum Condition { equal = 0, not_equal = 1 };
enum Order { relaxed, acquire, release };
enum Opcode {
  addi = 0x13,
  slli = 0x1013,
  xori = 0x4013,
  andi = 0x7013,
  add = 0x33,
  auipc = 0x17,
  jalr = 0x67,
  ld = 0x3003,
  sd = 0x3023,
  lr_d = 0x1000302f,
  sc_d = 0x1800302f
};

// `last` is an immediate of 12 bits, or a second source register.
static void instruction(struct Code* code, uint32_t opcode, uint32_t to, uint32_t from, uint32_t last) {
  put(code, opcode | last << 20 | from << 15 | to << 7, 4);
}

// The offset must be less than 32.
static void store(struct Code* code, enum Register value, enum Register base, uint32_t offset) {
  instruction(code, sd, offset, base, value);
}

static void branch_if(struct Code* code, enum Register left, enum Condition condition, enum Register right,
                      enum Label label) {
  const uint32_t distance = distance_to(code, label);
  const uint32_t high = (distance >> 12 & 1) << 31 | (distance >> 5 & 0x3f) << 25;
  instruction(code, 0x63 | high | (uint32_t)condition << 12, (distance & 0x1e) | (distance >> 11 & 1), left, right);
}

static void load_constant(struct Code* code, enum Register to, enum Label label) {
  const uint32_t distance = distance_to(code, label);
  instruction(code, auipc, to, 0, 0);
  instruction(code, ld, to, to, distance);
}

static void load_room_and_slot(struct Code* code) {
  load_constant(code, stack, offset_label);
  instruction(code, add, stack, stack, tp);
  instruction(code, ld, room, stack, FASTLOCK_JIT_ROOM_OFFSET);
  instruction(code, slli, slot, room, 3);
  instruction(code, add, slot, slot, stack);
}

// There is no CAS on a byte, so this goes round again if the hash or the payload has changed.
static void cas_lock_byte(struct Code* code, uint32_t from, uint32_t to, enum Order order) {
  place(code, cas_label);
  instruction(code, lr_d | (order == acquire ? 1U << 26 : 0), seen, header, zero);
  instruction(code, andi, test, seen, 0xff);
  instruction(code, xori, test, test, from);
  branch_if(code, test, not_equal, zero, slow_label);
  instruction(code, xori, seen, seen, from ^ to);
  instruction(code, sc_d | (order == release ? 1U << 25 : 0), test, header, seen);
  branch_if(code, test, not_equal, zero, cas_label);
}

static void store_room_and_leave(struct Code* code, const struct Target* target) {
  store(code, room, stack, FASTLOCK_JIT_ROOM_OFFSET);
  instruction(code, addi, header, zero, FASTLOCK_OK);
  instruction(code, jalr, zero, ra, 0);
  place(code, slow_label);
  load_constant(code, room, slow_path_label);
  instruction(code, jalr, zero, room, 0);

  put(code, 0, code->size % 8);
  place(code, offset_label);
  put(code, (uint64_t)target->lock_stack_offset, 8);
  place(code, slow_path_label);
  put(code, target->slow_path, 8);
}

void emit_riscv64_lock(struct Code* code, const struct Target* target) {
  load_room_and_slot(code);
  branch_if(code, room, equal, zero, slow_label);
  instruction(code, ld, seen, slot, top_entry);
  branch_if(code, seen, equal, header, done_label);

  cas_lock_byte(code, FASTLOCK_JIT_UNLOCKED, FASTLOCK_JIT_FAST_LOCKED, acquire);

  place(code, done_label);
  store(code, header, slot, free_entry);
  instruction(code, addi, room, room, (uint32_t)-1);
  store_room_and_leave(code, target);
}

void emit_riscv64_unlock(struct Code* code, const struct Target* target) {
  load_room_and_slot(code);
  instruction(code, ld, seen, slot, top_entry);
  branch_if(code, seen, not_equal, header, slow_label);
  instruction(code, ld, seen, slot, second_entry);
  branch_if(code, seen, equal, header, done_label);

  cas_lock_byte(code, FASTLOCK_JIT_FAST_LOCKED, FASTLOCK_JIT_UNLOCKED, release);

  place(code, done_label);
  instruction(code, addi, room, room, 1);
  store_room_and_leave(code, target);
}
