// The program that runs the Java cases. Each test of the table is one VM, which runs one topic in one tier.
#include <algorithm>
#include <array>
#include <string_view>

#include "natives.hpp"
#include "tier_probe.hpp"

namespace hotspot {
namespace {

constexpr std::array topics{HOTSPOT_TOPICS};
// In the order of Tier.java.
constexpr std::array tiers{"Interpreter", "C1", "C2"};

std::string test_name(std::string_view topic, std::string_view tier) {
  return std::string(topic).append("InJava.").append(tier);
}

void list_tests() {
  for (const char* topic : topics) {
    for (const char* tier : tiers) std::printf("%s %s %s\n", test_name(topic, tier).c_str(), topic, tier);
  }
}

std::vector<std::string> options_for(std::string_view tier) {
  // An idle monitor is deflated soon, so that deflation races with every case. Reflection generates no classes.
  std::vector<std::string> options{"-XX:+UnlockDiagnosticVMOptions", "-XX:GuaranteedAsyncDeflationInterval=20",
                                   "-Djdk.reflect.useNativeAccessorOnly=true"};
  if (tier == "Interpreter") {
    options.emplace_back("-Xint");
    return options;
  }
  // Each method of Locking is compiled on its own, before its first call, and with every lock operation kept.
  options.insert(options.end(), {tier == "C1" ? "-XX:TieredStopAtLevel=1" : "-XX:-TieredCompilation", "-Xcomp",
                                 "-XX:CompileCommand=quiet", "-XX:CompileCommand=compileonly,hotspot.Locking::*",
                                 "-XX:CompileCommand=dontinline,hotspot.*::*", "-XX:-UseOnStackReplacement",
                                 "-XX:-EliminateLocks", "-XX:-EliminateNestedLocks"});
  return options;
}

bool run_cases(const char* topic, std::size_t tier, const char* only_case) {
  JNIEnv* jni = start_vm(options_for(tiers.at(tier)));
  define_tier_probe(jni);
  jclass runner = find_class(jni, "hotspot/Runner");
  jmethodID run = jni->GetStaticMethodID(runner, "run", "(Ljava/lang/String;ILjava/lang/String;)Z");
  const bool passed = jni->CallStaticBooleanMethod(runner, run, jni->NewStringUTF(topic), static_cast<jint>(tier),
                                                   jni->NewStringUTF(only_case));
  require_no_exception(jni, "Runner.run");
  return passed;
}

int run(const std::vector<std::string>& words) {
  if (words == std::vector<std::string>{"--list"}) {
    list_tests();
    return 0;
  }
  if (words.size() < 2 || words.size() > 3 || std::ranges::count(topics, words[0]) == 0 ||
      std::ranges::count(tiers, words[1]) == 0) {
    std::fputs("usage: own-hotspot TOPIC Interpreter|C1|C2 [CASE]\n       own-hotspot --list\n", stderr);
    return 2;
  }
  const auto tier = static_cast<std::size_t>(std::ranges::find(tiers, words[1]) - tiers.begin());
  if (!run_cases(words[0].c_str(), tier, words.size() == 3 ? words[2].c_str() : "")) return 1;
  if (words.size() == 2) std::printf("PASSED: %s.\n", test_name(words[0], words[1]).c_str());
  return 0;
}

}  // namespace
}  // namespace hotspot

int main(int argc, char** argv) {
  const int status = hotspot::run({argv + 1, argv + argc});
  std::fflush(stdout);
  std::_Exit(status);  // The VM's threads still run, so its static destructors must not.
}
