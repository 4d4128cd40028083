// Makes every thread print its own stack, for a hang under QEMU, where no debugger can attach.
#pragma once

#include <dirent.h>
#include <execinfo.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <string_view>

namespace conformance {

inline std::size_t unwind(std::span<void*> frames, [[maybe_unused]] ucontext_t& interrupted) {
  const auto trace = [&] {
    return static_cast<std::size_t>(backtrace(frames.data(), static_cast<int>(frames.size())));
  };
  std::size_t count = trace();
#ifdef __riscv
  // glibc's syscall() has no unwind table here. It has no frame either, so the unwinder can start from its caller.
  auto& registers = interrupted.uc_mcontext.__gregs;
  const auto pc = registers[REG_PC];
  const auto* code = reinterpret_cast<const std::uint16_t*>(pc);  // NOLINT(performance-no-int-to-ptr)
  const bool at_ecall = code[0] == 0x73 || code[-2] == 0x73;
  if (count > 0 && frames[count - 1] == code && at_ecall) {
    registers[REG_PC] = registers[REG_RA];
    count = trace();
    registers[REG_PC] = pc;
  }
#endif
  return count;
}

// "stack of thread 12: 0x401a2f 0x401b00", which the runner turns into names. It runs in a signal handler.
inline void print_own_stack(int, siginfo_t*, void* interrupted) {
  std::array<void*, 48> frames{};
  const std::size_t count = unwind(frames, *static_cast<ucontext_t*>(interrupted));
  std::array<char, 1024> line{};
  char* end = line.data();
  const auto append = [&](std::string_view text, std::uintptr_t number, int base) {
    end = std::to_chars(std::ranges::copy(text, end).out, line.data() + line.size(), number, base).ptr;
  };
  append("stack of thread ", static_cast<std::uintptr_t>(gettid()), 10);
  *end++ = ':';
  // One less than a return address is inside the call.
  for (void* frame : std::span(frames).first(count)) append(" 0x", reinterpret_cast<std::uintptr_t>(frame) - 1, 16);
  *end++ = '\n';
  [[maybe_unused]] const auto written = write(STDERR_FILENO, line.data(), static_cast<std::size_t>(end - line.data()));
}

// The signals wake blocked threads, which can end a hang. So call it only once the test has been judged.
inline void print_thread_stacks() {
  void* frame = nullptr;
  backtrace(&frame, 1);  // The first call allocates, which a handler must not.
  struct sigaction action{};
  action.sa_sigaction = print_own_stack;
  action.sa_flags = SA_RESTART | SA_SIGINFO;
  sigaction(SIGURG, &action, nullptr);
  DIR* threads = opendir("/proc/self/task");
  if (threads == nullptr) return;
  while (const dirent* entry = readdir(threads)) {  // NOLINT(concurrency-mt-unsafe): the stream is ours alone.
    const int thread = std::atoi(entry->d_name);
    if (thread > 0 && thread != gettid()) tgkill(getpid(), thread, SIGURG);
  }
  closedir(threads);
}

}  // namespace conformance
