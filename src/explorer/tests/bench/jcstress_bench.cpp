// Measures fastlock jcstress on one core, beside QEMU starting the same JDK.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>

#include "base/text.hpp"
#include "explorer/jcstress/jdk.hpp"

namespace fastlock::explorer {
namespace {

struct Cost {
  double seconds = 0;  // Of CPU time.
  double mebibytes = 0;
};

// The least of three runs.
Cost cost_of(Strings command) {
  std::vector<char*> words;
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  Cost best{1e9};
  for (int run = 0; run < 3; ++run) {
    const pid_t child = fork();
    if (child == 0) {
      if (std::freopen("/dev/null", "w", stdout)) execvp(words[0], words.data());
      _exit(127);
    }
    int status = -1;
    rusage usage{};
    wait4(child, &status, 0, &usage);
    if (status != 0) throw Error("this did not pass: " + shell_words(command));
    const double seconds = static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                           static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
    if (seconds < best.seconds) best = {seconds, static_cast<double>(usage.ru_maxrss) / 1024};
  }
  return best;
}

void print_row(const Isa& isa, const std::string& target) {
  constexpr int schedules = 20'000;
  const std::optional<jcstress::Jdk> jdk = jcstress::debians_jdk(isa, {});
  if (!jdk) throw Error(concat("there is no JDK for ", isa.name, ". ", jcstress::how_to_get_jdk(isa)));
  const auto search = [&](const char* tier, int count) {
    return cost_of({this_program().replace_filename("fastlock-explorer"), "jcstress", "--target", target, "--jobs", "1",
                    "--tier", tier, "--schedules", concat(count), "--class-path", FASTLOCK_JAVA_CASES,
                    "Messages.Plain"});
  };
  const Cost peer = cost_of({concat("qemu-", isa.name), "-L", jdk->sysroot, jdk->home / "bin/java", "--version"});
  const Cost first = search("interpreter", 1);
  const Cost first_in_c2 = search("c2", 1);
  const Cost many = search("c2", schedules + 1);
  std::printf("%-12s %9.1f %7.1f %6.1f %8.1f %12.0f %5.0f\n", target.c_str(), first.seconds, peer.seconds,
              first.seconds / peer.seconds, first_in_c2.seconds, schedules / (many.seconds - first_in_c2.seconds),
              many.mebibytes);
  std::fflush(stdout);
}

}  // namespace
}  // namespace fastlock::explorer

int main() try {
  using namespace fastlock::explorer;
  std::printf("target       first (s)  QEMU's  ratio  in C2 (s)  schedules/s   MiB\n");
  std::fflush(stdout);
  print_row(aarch64, "aarch64");
  print_row(aarch64, "aarch64-lse");
  print_row(riscv64, "riscv64");
} catch (const std::exception& error) {
  std::fprintf(stderr, "jcstress-bench: %s\n", error.what());
  return 2;
}
