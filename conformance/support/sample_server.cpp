// For the runner's tests: a program that can be a fork server. It does what its argument says, and notes each start in
// the file STARTS.
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string_view>

#include "support/fork_server.hpp"

// NOLINTBEGIN(concurrency-mt-unsafe): it has one thread.
int main(int argc, char** argv) {
  std::ofstream(std::getenv("STARTS"), std::ios::app) << "start\n";
  if (conformance::is_fork_server() && std::getenv("NO_SERVER") != nullptr) return 1;
  if (conformance::is_fork_server()) conformance::serve_forks(argc, argv, [] { std::puts("warming up"); });
  static int tests_in_this_process = 0;
  const std::string_view action = argv[1];
  std::printf("%s, with %d arguments, as test %d of its process\n", argv[1], argc - 1, ++tests_in_this_process);
  std::fflush(stdout);
  if (action == "crash") std::raise(SIGUSR1);
  if (action == "kill-server") kill(getppid(), SIGKILL);
  if (action == "hang") std::ofstream(argv[2]) << getpid();
  while (action == "hang" || action == "kill-server") pause();
  return action == "pass" ? 0 : 5;
}
// NOLINTEND(concurrency-mt-unsafe)
