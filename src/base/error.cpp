// The ways in which a command ends.
#include "base/error.hpp"

#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <iostream>

namespace fastlock::inline base {

void die_of(int signal) {
  std::cout.flush();
  prctl(PR_SET_DUMPABLE, 0);  // A core of this process would explain nothing.
  std::signal(signal, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  std::raise(signal);
  _exit(128 + signal);
}

}  // namespace fastlock::inline base
