// Runs the same machine code in the explorer, and in Unicorn with empty code and memory hooks.
#include "explorer/tests/bench/hook_overhead.hpp"

#include "base/text.hpp"
#include "explorer/core/scripted_policy.hpp"
#include "explorer/isa/machine_code.hpp"

namespace fastlock::explorer {
namespace {

constexpr Address code_address = 0x100000;
constexpr Address data_address = 0x200000;
constexpr std::size_t data_size = 0x4000;

struct Workload {
  std::string_view start;  // Points a register at the data.
  std::string_view step;   // No branch depends on memory, since Unicorn alone drops stores.
  std::string_view trap;   // Ends a run that no hook stops.
};

// In the order of Architecture.
constexpr std::array<Workload, 3> workloads{{
    {"movq $0x200000, %rbx",
     "movq (%rbx), %rax; addq $1, %rax; movq %rax, (%rbx); leaq 2f(%rip), %rsi; jmp 1f\n"
     "1: movq %rsi, 8(%rbx); jmp *%rsi\n"
     "2: movq 8(%rbx), %rdx; addq $8, %rbx; xorl %ecx, %ecx; testq %rbx, %rbx; je 2b",
     "ud2"},
    {"mov x19, #0x200000",
     "ldr x0, [x19]; add x0, x0, #1; str x0, [x19]; mov x1, x19; bl 1f; b 2f\n"
     "1: str x30, [x1, #8]; ret\n"
     "2: ldr x2, [x19, #8]; add x19, x19, #8; cmp x19, #0; b.eq 2b",
     "brk #0"},
    {"li s1, 0x200000",
     "ld a0, 0(s1); addi a0, a0, 1; sd a0, 0(s1); mv a1, s1; jal 1f; j 2f\n"
     "1: sd ra, 8(a1); ret\n"
     "2: ld a2, 8(s1); addi s1, s1, 8; li a3, 0; beq s1, a3, 2b",
     "unimp"},
}};

BareProgram made_up_program(const Isa& isa) {
  const Workload& workload = workloads.at(static_cast<std::size_t>(isa.architecture));
  Program program;
  program.isa = &isa;
  program.file = assemble(isa, concat(workload.start, "\n.rept 250\n", workload.step, "\n.endr\n"));
  const BareThread thread{code_address, code_address + program.file.size(), {}};
  program.file += assemble(isa, std::string(workload.trap));
  program.segments = {{code_address, program.file.size(), 0, program.file.size(), false, true},
                      {data_address, data_size, 0, 0, true, false}};
  return {program, {thread}};
}

}  // namespace

HookOverhead::HookOverhead(const Isa& isa)
    : made_up_(made_up_program(isa)),
      launch_{&made_up_.program, &isa.cpus.front(), {}, {}},
      machine_(launch_, made_up_.threads),
      cpu_(isa, isa.cpus.front(), space_.host(0), hooks_) {
  std::memcpy(space_.host(code_address), made_up_.program.file.data(), made_up_.program.file.size());
  steps_ = run_in_explorer();
  run_with_empty_hooks();
}

std::uint64_t HookOverhead::run_in_explorer() {
  ScriptedPolicy defaults({});
  const Outcome outcome = machine_.run(defaults);
  if (outcome.ending.verdict != Verdict::passed) throw Error(concat("the made-up code failed: ", outcome.ending.what));
  return outcome.steps;
}

std::uint64_t HookOverhead::run_with_empty_hooks() {
  if (cpu_.run(code_address) != Cpu::Exit::invalid_instruction) throw Error("the made-up code did not reach its end");
  return steps_;
}

}  // namespace fastlock::explorer
