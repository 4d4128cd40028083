// Measures how long a failure takes to shrink and explain.
#include "explorer/tests/bench/explanation_time.hpp"

#include "explorer/audit/sites.hpp"
#include "explorer/diagnosis/shrink.hpp"
#include "explorer/replay/rerun.hpp"

namespace fastlock::explorer {
namespace {

void remove_ordering(Architecture architecture, char* instruction) {
  if (architecture == Architecture::x86_64) instruction[0] = '\x90';  // A nop for the prefix.
  if (architecture == Architecture::aarch64) instruction[1] &= 0x7f;
  if (architecture == Architecture::riscv64) instruction[3] &= ~2;
}

Program with_broken_fast_path(Program program, const CpuModel& cpu) {
  const Module module{"", program.file, program.bias};
  for (const BarrierSite& site : find_sites(*program.isa, {&module, 1}, cpu, {}).all) {
    if (!site.file.ends_with("/fast_path.hpp") ||
        (site.ordering != Ordering::release && site.ordering != Ordering::lock))
      continue;
    for (const Copy& copy : site.copies) {
      for (const Segment& segment : program.segments) {
        if (copy.pc - segment.address < segment.file_size)
          remove_ordering(program.isa->architecture, &program.file[segment.file_offset + copy.pc - segment.address]);
      }
    }
  }
  return program;
}

}  // namespace

double seconds_to_explain(Launch launch) {
  const Program program = with_broken_fast_path(*launch.program, *launch.cpu);
  launch.program = &program;
  const std::optional<Finding> finding = search(launch, {}).finding;
  if (!finding) throw Error("the scenario passes with a broken fast path");

  const Clock::time_point start = Clock::now();
  const Shrunk shrunk = shrink(*std::make_unique<Laboratory>(launch, finding->snapshot), *finding);
  const Rerun shown = rerun(program, {.path = "",
                                      .sha256 = sha256(program.file),
                                      .architecture = std::string(program.isa->name),
                                      .cpu = std::string(launch.cpu->name),
                                      .arguments = launch.arguments,
                                      .environment = launch.environment,
                                      .contended = shrunk.contended,
                                      .choices = shrunk.outcome.choices,
                                      .verdict = shrunk.outcome.ending.verdict,
                                      .steps = shrunk.outcome.steps,
                                      .found_in = finding->schedule});
  if (!contains(shown.cause, "fast_path.hpp")) throw Error("the report does not blame the fast path:\n" + shown.trace);
  return Seconds(Clock::now() - start).count();
}

}  // namespace fastlock::explorer
