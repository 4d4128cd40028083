// Checks that this machine can build and run a target.
#include "runner/tools/doctor.hpp"

#include "base/error.hpp"
#include "runner/matrix/launcher.hpp"

namespace fastlock::runner {
namespace {

constexpr std::string_view probe_source = R"(
#include <atomic>
#include <cstdio>
#include <thread>
int main() {
  std::atomic<long> sum{40};
  std::jthread([&] { sum += 2; }).join();
  std::printf("sum %ld\n", sum.load());
}
)";

Diagnosis find_tools(const Target& target) {
  Strings missing;
  Strings packages;
  const auto look_for = [&](const std::string& program, const std::string& package) {
    if (find_program(program)) return;
    missing.push_back(concat(program, " (Debian package ", package, ")"));
    packages.push_back(package);
  };
  look_for(target.compiler, target.compiler_package);
  if (!target.emulator.empty()) look_for(target.emulator[0], "qemu-user");
  return {missing.empty(), "missing: " + join(missing), packages};
}

Diagnosis compile_and_run(const Target& target) {
  const ScratchDirectory scratch;
  const auto source = scratch.path() / "probe.cpp";
  const auto program = scratch.path() / "probe";
  write_file(source, probe_source);
  const auto linking = target.sanitizers.empty() ? "-static" : "-fsanitize=" + target.sanitizers;
  const auto build = capture({{target.compiler, "-std=c++20", "-pthread", linking, source, "-o", program}});
  if (!build.exit.succeeded()) {
    return {false,
            concat(target.compiler, " cannot build a C++20 program with ", linking, " (Debian package ",
                   target.compiler_package, " and what it depends on):\n", build.output),
            {target.compiler_package}};
  }
  auto command = launcher_for(target);
  command.insert(command.end(), target.emulator.begin(), target.emulator.end());
  command.push_back(program);
  const auto run = capture({command});
  if (!run.exit.succeeded() || !contains(run.output, "sum 42\n")) {
    return {false, concat("a program builds, but does not run (", run.exit.describe(), "):\n", run.output)};
  }
  return {true, concat("built with ", target.compiler, ", ran ",
                       target.emulator.empty() ? "natively" : "under " + target.emulator[0])};
}

}  // namespace

Diagnosis examine_target(const Target& target) {
  try {
    const auto tools = find_tools(target);
    return tools.healthy ? compile_and_run(target) : tools;
  } catch (const Error& error) {
    return {false, error.what()};
  }
}

}  // namespace fastlock::runner
