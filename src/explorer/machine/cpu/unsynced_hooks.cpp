// Spares Unicorn a search at each load and store, through the linker's --wrap=cpu_restore_state_ARCH.
//
// Before a memory hook, Unicorn 2.1.4 searches its translations for the program counter, which the explorer knows
// already. Only an exception needs that search, and it passes will_exit. A shared Unicorn has none of the real
// functions, calls none of these, and is just slower.
#include <cstdint>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {
[[gnu::weak]] bool __real_cpu_restore_state_x86_64(void* cpu, std::uintptr_t host_pc, bool will_exit);
[[gnu::weak]] bool __real_cpu_restore_state_aarch64(void* cpu, std::uintptr_t host_pc, bool will_exit);
[[gnu::weak]] bool __real_cpu_restore_state_riscv64(void* cpu, std::uintptr_t host_pc, bool will_exit);

bool __wrap_cpu_restore_state_x86_64(void* cpu, std::uintptr_t host_pc, bool will_exit) {
  return will_exit && __real_cpu_restore_state_x86_64(cpu, host_pc, will_exit);
}
bool __wrap_cpu_restore_state_aarch64(void* cpu, std::uintptr_t host_pc, bool will_exit) {
  return will_exit && __real_cpu_restore_state_aarch64(cpu, host_pc, will_exit);
}
bool __wrap_cpu_restore_state_riscv64(void* cpu, std::uintptr_t host_pc, bool will_exit) {
  return will_exit && __real_cpu_restore_state_riscv64(cpu, host_pc, will_exit);
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
