// Linked into a program of fastlock_add_tests(), to tell the runner what GoogleTest's exit status does not.
// src/runner/matrix/program_tests.cpp sets the variables. It is C++11, and needs no header of GoogleTest's.
#include <sys/prctl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

// NOLINTBEGIN(concurrency-mt-unsafe,misc-use-internal-linkage): it runs before any thread, and the linker needs names.
// These are null in a program without GoogleTest.
[[gnu::weak]] void* fastlock_unit_test() asm("_ZN7testing8UnitTest11GetInstanceEv");
[[gnu::weak]] int fastlock_skipped_cases(const void* unit_test) asm("_ZNK7testing8UnitTest18skipped_test_countEv");
[[gnu::weak]] int fastlock_cases_to_run(const void* unit_test) asm("_ZNK7testing8UnitTest17test_to_run_countEv");
[[gnu::weak]] const void* fastlock_current_suite(const void* unit_test) asm(
    "_ZNK7testing8UnitTest18current_test_suiteEv");

int fastlock_execv(const char* path, char* const* arguments) asm("__wrap_execv");
int fastlock_execve(const char* path, char* const* arguments, char* const* variables) asm("__wrap_execve");
int fastlock_real_execve(const char* path, char* const* arguments, char* const* variables) asm("__real_execve");

namespace {

const char* emulator = nullptr;
pid_t first_process = 0;  // Of a run of one case.

[[noreturn]] void end_as_not_applicable(const char* reason) {
  std::printf("NOT APPLICABLE: %s\n", reason);
  std::fflush(nullptr);
  _exit(77);
}

[[noreturn]] void end_as_failed(const char* reason) {
  std::printf("FAILED: %s\n", reason);
  std::fflush(nullptr);
  _exit(1);
}

// Exit status 0 is no pass for a case that was skipped, that did not run, or that ended the program.
void report_ending(int status, void* unit_test) {
  constexpr const char* skipped = "GoogleTest skipped the case";
  if (status != 0 || getpid() != first_process) return;
  if (fastlock_current_suite(unit_test) != nullptr)
    end_as_failed("the program called exit(0) before the case had ended");
  if (fastlock_cases_to_run(unit_test) == 0) end_as_failed("the case was listed, but GoogleTest did not run it here");
  // The call is fastlock_explore_reached(), which Linux refuses.
  if (fastlock_skipped_cases(unit_test) != 0 && prctl(0x464c4f43, 2UL, skipped, 0UL, 0UL) != 0)
    end_as_not_applicable(skipped);
}

bool is_death_test(char* const* arguments) {
  constexpr char flag[] = "--gtest_internal_run_death_test=";
  for (; arguments != nullptr && *arguments != nullptr; ++arguments) {
    if (std::strncmp(*arguments, flag, sizeof flag - 1) == 0) return true;
  }
  return false;
}

// A static program's first throw sorts its unwind tables. Before the first thread, a search pays for that only once.
void throw_once() {
  try {
    throw 0;
  } catch (int) {  // NOLINT(bugprone-empty-catch)
  }
}

[[gnu::constructor(101)]] void start(int, char** arguments) {
  if (const char* reason = std::getenv("FASTLOCK_NOT_APPLICABLE")) end_as_not_applicable(reason);
  if (std::getenv("FASTLOCK_LISTING") != nullptr && fastlock_unit_test == nullptr) {
    std::puts("fastlock: no GoogleTest");
    std::fflush(stdout);
    _exit(0);
  }
  emulator = std::getenv("FASTLOCK_EMULATOR");
  if (std::getenv("FASTLOCK_ONE_CASE") != nullptr && !is_death_test(arguments)) first_process = getpid();
}

// GoogleTest's instance is made first, so that it outlives the report.
const struct Hooks {
  Hooks() {
    if (fastlock_skipped_cases != nullptr && fastlock_cases_to_run != nullptr && fastlock_current_suite != nullptr)
      on_exit(report_ending, fastlock_unit_test());
    if (emulator == nullptr) throw_once();
  }
} hooks;

}  // namespace

// A death test in the style `threadsafe` starts its program again. Under QEMU that fails, in a way that looks like the
// expected death, unless QEMU is started too.
int fastlock_execve(const char* path, char* const* arguments, char* const* variables) {
  if (emulator == nullptr || !is_death_test(arguments)) return fastlock_real_execve(path, arguments, variables);
  constexpr int most = 250;
  const char* words[most + 5] = {"sh", "-c", R"(eval "exec $0" '"$@"')", emulator};
  for (int index = 0; index < most && arguments[index] != nullptr; ++index) words[4 + index] = arguments[index];
  return fastlock_real_execve("/bin/sh", const_cast<char* const*>(words), variables);
}

int fastlock_execv(const char* path, char* const* arguments) { return fastlock_execve(path, arguments, environ); }
// NOLINTEND(concurrency-mt-unsafe,misc-use-internal-linkage)
