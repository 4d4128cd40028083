// A HotSpot VM in the explorer, which starts once, and from there warms up any test in any tier.
//
// The VM starts with both compilers, and with a threshold that no method reaches. The harness lowers it while a test
// warms up, and turns the compilers off before the schedules begin.
#include "explorer/jcstress/java_vm.hpp"

#include "explorer/core/scripted_policy.hpp"
#include "explorer/hotspot/java_code.hpp"
#include "explorer/hotspot/java_runtime.hpp"
#include "explorer/jcstress/native_library.hpp"

namespace fastlock::explorer::jcstress {
namespace {

constexpr std::uint64_t unreachable_threshold = 1'000'000'000;
constexpr std::uint64_t warm_up_threshold = 100;  // The VM looks at a method's count after every 128 calls.

std::string library_name(const Isa& isa) { return concat("libfastlock-", isa.name, ".so"); }

bool chooses_collector(const std::string& option) { return option.starts_with("-XX:+Use") && option.ends_with("GC"); }
bool sizes_heap(const std::string& option) {
  return option.starts_with("-Xm") || contains(option, "HeapSize=") || contains(option, "NewSize=");
}

Launch with_harness(Launch launch) {
  launch.harness = std::make_shared<Harness>();
  return launch;
}

}  // namespace

void add_native_library(ClassPath& classes, const Isa& isa) { classes.add(library_name(isa), native_library(isa)); }

// docs/jcstress.md gives the reason for each.
Strings java_arguments(const Isa& isa, const Strings& options) {
  for (const std::string& option : options) {
    if (!option.starts_with('-')) {
      throw Error(concat("--jvm-option needs one option of the VM, with any value after an = sign, not ",
                         shell_word(printable(option))));
    }
    if (option == "-Xcomp" || option == "-XX:-TieredCompilation" || option.starts_with("-XX:CompilationMode="))
      throw Error(concat(printable(option),
                         " cannot be used, because the harness drives the compilers. Choose one with --tier"));
  }
  Strings all{"-XX:+UnlockDiagnosticVMOptions",
              "-XX:+UnlockExperimentalVMOptions",
              "-XX:ArchiveRelocationMode=0",
              "-XX:CompressedClassSpaceSize=32m",
              "-XX:ReservedCodeCacheSize=16m",
              "-XX:-UsePerfData",
              "-XX:-UseContainerSupport",
              "-XX:+DisableAttachMechanism",
              "-XX:+SuppressFatalErrorMessage",
              "-XX:+DebugNonSafepoints",
              "-XX:-RestrictContended",
              "-XX:TLABSize=128k",
              "-XX:-UseDynamicNumberOfGCThreads",
              "-XX:-UseDynamicNumberOfCompilerThreads",
              "-XX:CICompilerCount=2",
              "-XX:-ResizeTLAB",
              "-Xbatch",
              "-XX:-UseOnStackReplacement",
              "-XX:CompileCommand=quiet",
              concat("-XX:CompileCommand=exclude,*", hotspot::stub_infix, "*::*"),
              concat("-XX:Tier3InvocationThreshold=", unreachable_threshold),
              concat("-XX:Tier3MinInvocationThreshold=", unreachable_threshold),
              "-XX:Tier3InvokeNotifyFreqLog=7",
              "-XX:Tier4InvocationThreshold=300",
              "-XX:PerMethodTrapLimit=0",
              "-XX:PerBytecodeTrapLimit=0",
              concat("-agentpath:", class_path_folder, "/", library_name(isa))};
  if (isa.architecture == Architecture::aarch64) all.emplace_back("-XX:-UseBlockZeroing");
  if (std::ranges::none_of(options, chooses_collector)) all.insert(all.end(), {"-XX:+UseSerialGC", "-XX:TLABSize=2m"});
  if (std::ranges::none_of(options, sizes_heap)) all.insert(all.end(), {"-Xms256m", "-Xmx256m"});
  all.insert(all.end(), options.begin(), options.end());
  all.insert(all.end(), {"-cp", std::string(class_path_folder), std::string(harness_main_class)});
  return all;
}

JavaVm::JavaVm(Launch launch) : base_{with_harness(std::move(launch))}, launch_(base_.launch), machine_(launch_) {
  machine_.heed_stop_request();
  machine_.start_up();
  const Stage started = keep_stage();
  const std::optional<hotspot::VmMemory> vm = hotspot::VmMemory::of(machine_);
  if (!vm || vm->global("Abstract_VM_Version::_vm_major_version", 4) < 17)
    throw Error("the VM is not HotSpot, or is older than JDK 17");
  base_.uses_compiler = vm->flag("UseCompiler");
  base_.highest_level = vm->flag("TieredStopAtLevel");
  base_.threshold = vm->flag("Tier3InvocationThreshold");
  const auto level = vm->read(base_.uses_compiler, 1) * vm->read(base_.highest_level, 1);
  base_.tiers = hotspot::tier_of_level(static_cast<int>(level)) + 1;
  run_cue(started, rehearsal("-"));
  base_.stage = keep_stage();
}

JavaVm::JavaVm(const JavaVm& started) : base_(started.base_), launch_(base_.launch), machine_(launch_) {
  machine_.heed_stop_request();
}

std::uint64_t JavaVm::usual_rounds(Tier tier) { return std::array<std::uint64_t, 3>{8, 300, 800}.at(tier); }

void JavaVm::run_cue(const Stage& from, const std::string& cue, Harness harness) {
  harness.cues = from.cues;
  harness.cues.push_back(cue);
  launch_.harness = std::make_shared<Harness>(std::move(harness));
  machine_.take_over(*from.snapshot);
}

JavaVm::Stage JavaVm::keep_stage() {
  if (machine_.has_snapshot()) return {launch_.harness->cues, machine_.snapshot()};
  ScriptedPolicy none({});
  const Outcome end = machine_.run(none);
  throw Error(concat("the VM did not start: ", end.ending.what.empty() ? "it exited" : end.ending.what,
                     trim(end.output).empty() ? "" : "\n", printable_lines(trim(end.output))));
}

std::string JavaVm::compile_up_to(int level) const {
  if (level == 0 || !has_tier(1)) return "";
  return concat("set ", base_.highest_level, " 1 ", level, "\nset ", base_.threshold, " 4 ", warm_up_threshold,
                "\nset ", base_.uses_compiler, " 1 1\n");
}

std::string JavaVm::stop_compiling() const {
  return concat("set ", base_.uses_compiler, " 1 0\nset ", base_.threshold, " 4 ", unreachable_threshold, "\n");
}

// Compiled by C1 with no profiling, the harness is quick, and has no counters for the actors to contend for.
std::string JavaVm::rehearsal(const std::string& new_result) const {
  return concat("rehearse 2 ", new_result, "\n", compile_up_to(1), "rehearse 260 ", new_result, "\n", stop_compiling());
}

void JavaVm::warm_up(const JavaTest& test, const Stubs& stubs, Tier tier, std::uint64_t rounds) {
  const bool has_result = stubs.new_result != "-";
  if (has_result && (with_result_.cues.empty() || with_result_.cues.back() != rehearsal(stubs.new_result))) {
    with_result_ = {};
    run_cue(base_.stage, rehearsal(stubs.new_result));
    if (!machine_.has_snapshot()) return;
    with_result_ = keep_stage();
  }
  std::string cue;
  for (const std::string& line : split_lines(stop_compiling())) cue += concat("later ", line, "\n");
  cue += concat("load ",
                join({stubs.new_test, stubs.new_state, stubs.new_result, stubs.arbiter, join(stubs.actors, " ")}, " "),
                "\n", compile_up_to(std::array{0, 1, 4}.at(tier)), "test ", test.mode, " ", rounds, "\n");
  run_cue(has_result ? with_result_ : base_.stage, cue, {{}, test.outcomes, test.mode == "Continuous" ? "" : "STALE"});
}

std::string JavaVm::actor_outside(const JavaTest& test, Tier tier) {
  const std::optional<hotspot::VmMemory> vm = hotspot::VmMemory::of(machine_);
  if (!vm) throw Error("the VM's library is no longer loaded");
  const hotspot::JavaCode code(*vm);
  for (const JavaTest::Call& actor : test.actors) {
    const std::optional<int> level = code.level_of(test.test_class, actor.method.name, actor.method.descriptor);
    if (level && hotspot::tier_of_level(*level) != tier) return actor.method.name;
  }
  return "";
}

}  // namespace fastlock::explorer::jcstress
