// Has the fastlock command write the results that --out asks for, as each search ends.
#include "explorer/commands/results_out.hpp"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <utility>

#include "base/error.hpp"
#include "base/files.hpp"

namespace fastlock::explorer {

ResultsOut::ResultsOut(const Strings& arguments, const std::vector<cli::SearchRecord>& planned)
    : directory_(arguments.at(0)) {
  Strings command{this_program().replace_filename("fastlock"), cli::record_searches_subcommand};
  command.insert(command.end(), arguments.begin(), arguments.end());
  std::vector<char*> words;
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);

  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::system_error(errno, std::generic_category());
  socket_ = ends[0];
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  // Ctrl-C reaches the writer too, which must stay for the last record. It ends when its input does.
  sigset_t held_back;
  sigemptyset(&held_back);
  for (const int signal : {SIGINT, SIGTERM}) sigaddset(&held_back, signal);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &held_back);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  const int error = posix_spawn(&writer_, words[0], &actions, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (error != 0) throw Error(concat("--out needs ", command[0], ": ", std::generic_category().message(error)));

  for (cli::SearchRecord record : planned) {
    record.verdict = cli::SearchRecord::planned;
    send(record);
  }
  add({cli::SearchRecord::begin});
}

// A failure shows as a missing answer.
void ResultsOut::send(const cli::SearchRecord& record) const {
  const std::string bytes = cli::bytes_of(record);
  ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

void ResultsOut::add(const cli::SearchRecord& record) {
  send(record);
  char answer = 0;
  if (read(socket_, &answer, 1) == 1) return;
  finish();  // So that its own message comes first.
  throw Error(concat("cannot write the results to ", shell_word(directory_)));
}

void ResultsOut::finish() {
  if (socket_ < 0) return;
  close(std::exchange(socket_, -1));
  waitpid(writer_, nullptr, 0);
}

}  // namespace fastlock::explorer
