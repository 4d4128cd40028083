// What fastlock jcstress and the audit of HotSpot share: their tests, and a started VM for each target in turn.
#include "explorer/commands/java_targets.hpp"

#include <iostream>

#include "base/suggestion.hpp"
#include "explorer/hotspot/java_runtime.hpp"

namespace fastlock::explorer {
namespace {

// The matrix names a target for its architecture, and adds the CPU model unless that is the oldest.
std::vector<JavaTarget> every_java_target() {
  std::vector<JavaTarget> all;
  for (const Isa* isa : all_isas) {
    for (const CpuModel& cpu : isa->cpus)
      all.push_back({concat(isa->name, &cpu == isa->cpus.data() ? "" : concat("-", cpu.name)),
                     &cpu,
                     {.home = {}, .sysroot = {}, .isa = isa}});
  }
  return all;
}

Strings java_target_names() {
  Strings names;
  std::ranges::transform(every_java_target(), std::back_inserter(names), &JavaTarget::name);
  return names;
}

// With no --target, those are left out that have no JDK.
std::vector<JavaTarget> choose_java_targets(const JavaRequest& request) {
  for (const std::string& name : request.targets) {
    if (!contains(java_target_names(), name)) throw unknown_name("target", name, java_target_names());
  }
  std::optional<jcstress::Jdk> own;
  if (!request.java.java_home.empty()) own = jcstress::jdk_at(request.java.java_home, request.guest.sysroot);
  std::vector<JavaTarget> chosen;
  Strings missing;
  for (JavaTarget& target : every_java_target()) {
    const Isa& isa = *target.jdk.isa;
    const bool is_named = contains(request.targets, target.name);
    if (is_named && own && own->isa != &isa)
      throw Error(concat("the JDK of --java-home is for ", own->isa->name, ", and not for the target ", target.name));
    if (!is_named && (!request.targets.empty() || (own && own->isa != &isa))) continue;
    if (const auto jdk = own ? own : jcstress::debians_jdk(isa, request.guest.sysroot)) {
      chosen.push_back({target.name, target.cpu, *jdk});
      continue;
    }
    const std::string lack = concat("there is no JDK for ", isa.name, ". ", jcstress::how_to_get_jdk(isa));
    if (is_named) throw Error(lack);
    if (!contains(missing, lack)) missing.push_back(lack);
  }
  if (chosen.empty()) throw Error(join(missing, "\n"));
  for (const std::string& lack : missing) std::cout << concat("note: ", lack, "\n");
  return chosen;
}

std::vector<jcstress::Tier> choose_tiers(const Strings& wanted) {
  Strings names;
  std::ranges::transform(hotspot::tier_names, std::back_inserter(names), lower_case);
  std::set<jcstress::Tier> tiers;
  for (const std::string& name : wanted.empty() ? names : wanted) {
    const auto found = std::ranges::find(names, lower_case(name));
    if (found == names.end()) throw unknown_name("tier", name, names);
    tiers.insert(static_cast<jcstress::Tier>(found - names.begin()));
  }
  return {tiers.begin(), tiers.end()};
}

// The check for freed memory is off, since it would make start-up slower, and a VM manages most memory itself.
cli::GuestArguments java_guest(const JavaRequest& request, const jcstress::Jdk& jdk) {
  cli::GuestArguments guest = request.guest;
  guest.sysroot = jdk.sysroot;
  guest.shares.push_back(jdk.home);
  guest.allows_use_after_free = true;
  guest.arguments = jcstress::java_arguments(*jdk.isa, request.java.options);
  guest.arguments.insert(guest.arguments.begin(), jdk.home / "bin/java");
  return guest;
}

}  // namespace

void JavaRequest::parse(CommandLine& line) {
  line.option("--target", "T", concat("Only this target: ", join(java_target_names()), " (each that has a JDK)"),
              targets);
  java.declare(line);
  guest.declare_for_any_program(line);
  line.option("CLASS", "", "Only this test, or those in this class or package (every test)", classes);
  line.parse();
  guest.check();
  if (java.class_path.empty())
    throw Error("--class-path is missing: it names the folders and jars of the compiled tests");
}

Strings JavaRequest::words() const {
  Strings all = guest.words_of_surroundings();
  if (!java.java_home.empty()) all.insert(all.end(), {"--java-home", java.java_home});
  for (const std::string& option : java.options) all.push_back("--jvm-option=" + option);
  all.insert(all.end(), {"--class-path", java.class_path});
  return all;
}

JavaSuite::JavaSuite(const JavaRequest& request)
    : request_(request),
      tiers_(choose_tiers(request.java.tiers)),
      classes_(request.java.class_path),
      tests_(jcstress::find_tests(classes_, request.classes)),
      targets_(choose_java_targets(request)) {
  jcstress::add_harness(classes_);
  for (const JavaTarget& target : targets_) {
    jcstress::java_arguments(*target.jdk.isa, request.java.options);
    jcstress::add_native_library(classes_, *target.jdk.isa);
  }
  for (const jcstress::JavaTest& test : tests_)
    stubs_.push_back(test.problem.empty() ? jcstress::add_stubs(classes_, test) : jcstress::Stubs{});
}

JavaSuite::OnTarget::OnTarget(JavaSuite& suite, const JavaTarget& target)
    : suite_(suite),
      target_(target),
      guest_(java_guest(suite.request_, target.jdk)),
      vms_(static_cast<std::size_t>(suite.request_.guest.jobs)) {}

Launch JavaSuite::OnTarget::launch() const {
  Launch launch = guest_.launch();
  launch.cpu = target_.cpu;
  launch.files->mount(std::string(jcstress::class_path_folder), suite_.classes_);
  return launch;
}

jcstress::JavaVm& JavaSuite::OnTarget::vm(unsigned job) {
  if (!vms_[job])
    vms_[job] = job == 0 ? std::make_unique<jcstress::JavaVm>(launch()) : std::make_unique<jcstress::JavaVm>(*vms_[0]);
  return *vms_[job];
}

std::vector<jcstress::Tier> JavaSuite::OnTarget::tiers() {
  std::vector<jcstress::Tier> tiers;
  for (const jcstress::Tier tier : suite_.tiers_) {
    const std::string lack =
        concat("with its options, the VM for ", target_.name, " has no ", hotspot::tier_names.at(tier));
    if (vm(0).has_tier(tier)) {
      tiers.push_back(tier);
    } else if (suite_.request_.java.tiers.empty()) {
      std::cout << concat("note: ", lack, ", so that tier is left out\n");
    } else {
      throw Error(lack);
    }
  }
  return tiers;
}

}  // namespace fastlock::explorer
