// Runs a saved schedule again, and puts it into words.
#include "explorer/replay/rerun.hpp"

#include "base/text.hpp"
#include "explorer/core/scripted_policy.hpp"
#include "explorer/diagnosis/diagnose.hpp"
#include "explorer/hotspot/java_runtime.hpp"
#include "explorer/machine/machine.hpp"
#include "explorer/program/symbols.hpp"
#include "explorer/report/names.hpp"
#include "explorer/report/trace.hpp"

namespace fastlock::explorer {
namespace {

// A log of a VM's start-up would take long. It has only the last cue's part, and only if the program ends there.
void start_up_vm(Launch& launch, Machine& machine, EventLog& log) {
  log.set_runtime(hotspot::java_runtime(machine, *launch.program->isa));
  const auto shorter = std::make_shared<Harness>(*launch.harness);
  if (!shorter->cues.empty()) shorter->cues.pop_back();
  const auto whole = std::exchange(launch.harness, shorter);
  machine.start_up();
  const std::shared_ptr<const Snapshot> before = machine.snapshot();
  launch.harness = whole;
  if (before) machine.take_over(*before);
  const bool has_ended = !machine.has_snapshot();
  machine.set_log(&log);
  if (before && has_ended) machine.take_over(*before);
  if (!before) log.add({.kind = Event::Kind::end});
}

}  // namespace

const CpuModel* find_cpu(const Isa& isa, std::string_view name) {
  for (const CpuModel& cpu : isa.cpus) {
    if (cpu.name == name) return &cpu;
  }
  return nullptr;
}

std::string model_name(const Isa& isa, std::string_view cpus) {
  return concat(isa.name, " (", isa.memory_model, cpus.empty() ? "" : ", ", cpus, ")");
}

std::function<Address(const Module&)> start_finder(const std::string& name) {
  if (name.empty()) return nullptr;
  return [name](const Module& module) {
    const auto matches = [&](const std::string& whole) { return whole == name || short_name(whole) == name; };
    const std::vector<Address> found = Symbols(module.file, module.bias).functions_named(name, matches);
    if (found.size() > 1) {
      throw Error(concat(found.size(), " functions in ", shell_word(printable(module.path)), " are named ",
                         shell_word(printable(name)),
                         ". Give --from the parameters' types too, or the symbol as nm prints it"));
    }
    return found.empty() ? 0 : found.front();
  };
}

Launch launch_of(const Program& program, const Replay& replay, std::shared_ptr<HostFiles> files) {
  const std::string hash = sha256(program.file);
  if (hash != replay.sha256) {
    throw Error(concat("this is a different binary: its SHA-256 hash is ", hash, ", and the schedule was saved for ",
                       printable(replay.sha256)));
  }
  Launch launch{&program, find_cpu(*program.isa, replay.cpu), replay.arguments, replay.environment};
  launch.revision = revisions.at(replay.revision - 1);
  launch.files = std::move(files);
  launch.path = replay.guest_path;
  launch.directory = replay.directory;
  launch.find_start = start_finder(replay.from);
  launch.waits_for_mark = replay.waits_for_mark;
  launch.checks_heap = replay.checks_heap;
  launch.step_limit = replay.step_limit;
  launch.memory_limit = replay.memory_limit;
  launch.horizon = replay.horizon;
  if (replay.harness) launch.harness = std::make_shared<Harness>(*replay.harness);
  if (!launch.cpu || replay.architecture != program.isa->name)
    throw Error("the replay file names an architecture or CPU that is not the program's");
  return launch;
}

Replay replay_of(const Launch& launch, const Finding& finding, const Shrunk& shrunk) {
  return {.sha256 = sha256(launch.program->file),
          .architecture = std::string(launch.program->isa->name),
          .cpu = std::string(launch.cpu->name),
          .arguments = launch.arguments,
          .environment = launch.environment,
          .contended = shrunk.contended,
          .choices = shrunk.outcome.choices,
          .ordered_schedules = shrunk.ordered_schedules,
          .verdict = shrunk.outcome.ending.verdict,
          .steps = shrunk.outcome.steps,
          .guest_path = launch.path,
          .directory = launch.directory,
          .waits_for_mark = launch.waits_for_mark,
          .step_limit = launch.step_limit,
          .memory_limit = launch.memory_limit,
          .found_in = finding.schedule,
          .shrinker_gave_up = shrunk.gave_up,
          .checks_heap = launch.checks_heap,
          .horizon = launch.horizon,
          .harness = launch.harness ? std::optional(*launch.harness) : std::nullopt};
}

void require_repeated(const Replay& replay, const Outcome& outcome) {
  if (outcome.ending.verdict != replay.verdict || outcome.steps != replay.steps || outcome.choices != replay.choices) {
    throw Error(concat("the schedule did not repeat: it was saved as '", name_of(replay.verdict), "' after ",
                       replay.steps, " instructions, and came to '", name_of(outcome.ending.verdict), "' after ",
                       outcome.steps));
  }
}

Rerun rerun(const Program& program, const Replay& replay, std::shared_ptr<HostFiles> files, bool in_full) {
  Launch launch = launch_of(program, replay, std::move(files));
  EventLog log;
  Machine machine(launch, launch.harness ? nullptr : &log);
  if (launch.harness) start_up_vm(launch, machine, log);
  machine.set_contended(replay.contended);
  ScriptedPolicy policy(replay.choices);
  const Outcome outcome = machine.run(policy);
  require_repeated(replay, outcome);
  Diagnosis diagnosis{.found_in = replay.found_in,
                      .ordered_schedules = replay.ordered_schedules,
                      .shrinker_gave_up = replay.shrinker_gave_up};
  const std::vector<Module> modules = machine.modules();
  Laboratory laboratory(launch, machine.snapshot());
  laboratory.set_contended(replay.contended);
  diagnose(laboratory, outcome, diagnosis);
  return {account_of(modules, log, outcome, diagnosis, in_full), outcome};
}

}  // namespace fastlock::explorer
