// Linked into a program of fastlock_add_tests(), to tell the runner what GoogleTest's exit status does not.
// src/runner/matrix/program_tests.cpp sets the variables. It is C++11, and needs no header of GoogleTest's.
#include <sys/prctl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

// NOLINTBEGIN(concurrency-mt-unsafe,misc-use-internal-linkage): it runs before any thread, and the linker needs names.
// These two are null in a program without GoogleTest.
[[gnu::weak]] void* fastlock_unit_test() asm("_ZN7testing8UnitTest11GetInstanceEv");
[[gnu::weak]] int fastlock_skipped_cases(const void* unit_test) asm("_ZNK7testing8UnitTest18skipped_test_countEv");

int fastlock_execv(const char* path, char* const* arguments) asm("__wrap_execv");
int fastlock_execve(const char* path, char* const* arguments, char* const* variables) asm("__wrap_execve");
int fastlock_real_execve(const char* path, char* const* arguments, char* const* variables) asm("__real_execve");

namespace {

const char* emulator = nullptr;

[[noreturn]] void end_as_not_applicable(const char* reason) {
  std::printf("NOT APPLICABLE: %s\n", reason);
  std::fflush(nullptr);
  _exit(77);
}

// The explorer takes the reason as the schedule's outcome. Linux refuses the call, which is fastlock_explore_reached().
void report_skip(int status, void* unit_test) {
  constexpr const char* reason = "GoogleTest skipped the case";
  if (status != 0 || fastlock_skipped_cases(unit_test) == 0) return;
  if (prctl(0x464c4f43, 2UL, reason, 0UL, 0UL) != 0) end_as_not_applicable(reason);
}

// A static program's first throw sorts its unwind tables. Before the first thread, a search pays for that only once.
void throw_once() {
  try {
    throw 0;
  } catch (int) {  // NOLINT(bugprone-empty-catch)
  }
}

[[gnu::constructor(101)]] void start() {
  if (const char* reason = std::getenv("FASTLOCK_NOT_APPLICABLE")) end_as_not_applicable(reason);
  if (std::getenv("FASTLOCK_LISTING") != nullptr && fastlock_unit_test == nullptr) {
    std::puts("fastlock: no GoogleTest");
    std::fflush(stdout);
    _exit(0);
  }
  emulator = std::getenv("FASTLOCK_EMULATOR");
}

// GoogleTest's instance is made first, so that it outlives the report.
const struct Hooks {
  Hooks() {
    if (fastlock_skipped_cases != nullptr) on_exit(report_skip, fastlock_unit_test());
    if (emulator == nullptr) throw_once();
  }
} hooks;

}  // namespace

// A death test in the style `threadsafe` starts its program again. Under QEMU that fails, in a way that looks like the
// expected death, unless QEMU is started too.
int fastlock_execve(const char* path, char* const* arguments, char* const* variables) {
  constexpr char flag[] = "--gtest_internal_run_death_test=";
  constexpr int most = 250;
  const char* words[most + 5] = {"sh", "-c", R"(eval "exec $0" '"$@"')", emulator};
  bool is_death_test = false;
  int count = 0;
  for (; arguments != nullptr && arguments[count] != nullptr && count < most; ++count) {
    is_death_test = is_death_test || std::strncmp(arguments[count], flag, sizeof flag - 1) == 0;
    words[4 + count] = arguments[count];
  }
  if (emulator == nullptr || !is_death_test) return fastlock_real_execve(path, arguments, variables);
  return fastlock_real_execve("/bin/sh", const_cast<char* const*>(words), variables);
}

int fastlock_execv(const char* path, char* const* arguments) { return fastlock_execve(path, arguments, environ); }
// NOLINTEND(concurrency-mt-unsafe,misc-use-internal-linkage)
