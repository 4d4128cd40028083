// Starts a fork server for each program that many tests would otherwise start anew under QEMU.
#pragma once

#include <map>
#include <memory>

#include "runner/run/ctest_driver.hpp"

namespace fastlock::runner {

class ForkServers {
 public:
  // The servers and their children run in the directory. Their clients must too, since a socket's path has to be short.
  ForkServers(const Tree& tree, const std::vector<Job>& jobs, const fs::path& directory);

  // Its socket is empty if the job must start a program of its own.
  ForkRequest request_for(std::size_t job) const { return requests_[job]; }

 private:
  struct Server {
    std::vector<std::size_t> jobs;
    std::string output;
    std::unique_ptr<Process> process;
  };

  void await(Server& server, const std::string& socket);

  std::map<std::pair<Strings, Strings>, Server> servers_;  // By the words up to the program, and the environment.
  std::vector<ForkRequest> requests_;
};

}  // namespace fastlock::runner
