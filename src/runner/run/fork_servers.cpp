// Starts a fork server for each program that many tests would otherwise start anew under QEMU.
#include "runner/run/fork_servers.hpp"

#include "runner/matrix/test_files.hpp"

namespace fastlock::runner {
namespace {

constexpr std::size_t fewest_clients = 3;  // A server's start costs as much as it saves two tests.
constexpr Seconds time_to_start{20};

// toolchains/cmake/list_tests.cmake marks them.
bool may_be_forked(const Test& test) { return contains(test.command.environment, "FASTLOCK_TEST_FORKS=1"); }

}  // namespace

ForkServers::ForkServers(const Tree& tree, const std::vector<Job>& jobs, const fs::path& directory)
    : requests_(jobs.size()) {
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    const Test& test = jobs[job].test;
    const auto program = may_be_forked(test) ? program_position(test, tree) : std::nullopt;
    if (!program) continue;
    const Strings& words = test.command.arguments;
    const auto own_words = words.begin() + static_cast<std::ptrdiff_t>(*program) + 1;
    servers_[{Strings(words.begin(), own_words), test.command.environment}].jobs.push_back(job);
    requests_[job].arguments.assign(own_words, words.end());
  }
  std::erase_if(servers_, [](const auto& entry) { return entry.second.jobs.size() < fewest_clients; });

  const auto socket_of = [](const Server& server) { return concat("server-", server.jobs[0]); };
  for (auto& [start, server] : servers_) {
    Command command{start.first, start.second, directory};
    command.environment.push_back("FASTLOCK_FORK_SERVER=" + socket_of(server));
    server.process =
        std::make_unique<Process>(command, [output = &server.output](std::string_view text) { *output += text; });
  }
  for (auto& [start, server] : servers_) await(server, socket_of(server));
}

// If a server does not come up, each of its tests starts the program, and so shows what is wrong with it.
void ForkServers::await(Server& server, const std::string& socket) {
  const auto start = Clock::now();
  while (!server.output.ends_with("serving\n")) {
    if (server.process->wait_for(Seconds(0.005)) || Clock::now() - start > time_to_start) {
      server.process.reset();
      return;
    }
  }
  for (const std::size_t job : server.jobs) requests_[job].socket = socket;
}

}  // namespace fastlock::runner
