#include "support/watchdog.hpp"

#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "support/thread_stacks.hpp"

namespace conformance {

void start_watchdog(std::string (*describe_threads)()) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGQUIT);
  sigaddset(&signals, SIGALRM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);  // Later threads inherit this.

  std::thread([signals, describe_threads] {
    for (int signal = 0; sigwait(&signals, &signal) == 0;) {
      if (signal == SIGALRM) std::fputs("This test has nearly reached its time limit.\n", stderr);
      std::fputs(describe_threads().c_str(), stderr);
      if (signal == SIGQUIT) print_thread_stacks();
    }
  }).detach();
  postpone_watchdog();
}

void postpone_watchdog() {
  if (const char* limit = std::getenv("FASTLOCK_TEST_TIMEOUT")) {  // NOLINT(concurrency-mt-unsafe): nothing sets it.
    alarm(static_cast<unsigned>(std::strtoul(limit, nullptr, 10) * 9 / 10));
  }
}

}  // namespace conformance
