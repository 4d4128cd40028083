// Makes sure that no descendant outlives this process, however it is stopped.
#include "runner/process/reaper.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <string>

#include "base/error.hpp"

namespace fastlock::runner {
namespace {

sigset_t stop_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGQUIT, SIGPIPE}) sigaddset(&signals, signal);
  struct sigaction hang_up{};
  sigaction(SIGHUP, nullptr, &hang_up);
  if (hang_up.sa_handler != SIG_IGN) sigaddset(&signals, SIGHUP);  // Respects nohup.
  return signals;
}

int parent_of(const std::filesystem::path& process) {
  std::ifstream status(process / "status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("PPid:")) return std::stoi(line.substr(5));
  }
  return 0;
}

std::vector<int> children() {
  std::vector<int> found;
  siginfo_t info{};
  if (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) != 0) return found;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    const int pid = std::atoi(entry.path().filename().c_str());
    if (pid > 0 && parent_of(entry.path()) == getpid()) found.push_back(pid);
  }
  return found;
}

}  // namespace

Reaper::Reaper() : inherited_(children()) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const auto signals = stop_signals();
  pthread_sigmask(SIG_BLOCK, &signals, &previous_mask_);
}

Reaper::~Reaper() {
  // Each round orphans the next generation, which we then adopt.
  for (;;) {
    auto ours = children();
    std::erase_if(ours, [&](int pid) { return std::ranges::count(inherited_, pid) > 0 || kill(pid, SIGKILL) != 0; });
    if (ours.empty()) break;
    for (const int pid : ours) waitpid(pid, nullptr, 0);
  }
  pthread_sigmask(SIG_SETMASK, &previous_mask_, nullptr);
}

ChildWatch::ChildWatch() {
  std::signal(SIGCHLD, SIG_DFL);  // If it were ignored, children would vanish without an exit status.
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  signals = stop_signals();  // These reach the descriptor only while a Reaper blocks them.
  sigaddset(&signals, SIGCHLD);
  signals_ = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
  if (signals_ < 0) throw std::system_error(errno, std::generic_category(), "signalfd");
}

ChildWatch::~ChildWatch() { close(signals_); }

void ChildWatch::sleep(std::array<int, 2> descriptors, std::chrono::duration<double> limit) const {
  std::array<pollfd, 3> events{{{signals_, POLLIN, 0}, {descriptors[0], POLLIN, 0}, {descriptors[1], POLLIN, 0}}};
  poll(events.data(), events.size(), static_cast<int>(std::ceil(std::min(limit.count(), 3600.0) * 1000)));
  for (signalfd_siginfo info{}; read(signals_, &info, sizeof info) > 0;) {
    if (info.ssi_signo != SIGCHLD) throw Stopped{static_cast<int>(info.ssi_signo)};
  }
}

void restore_signals() {
  for (const int signal : {SIGINT, SIGQUIT}) std::signal(signal, SIG_DFL);  // A shell ignores these in background jobs.
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
}

}  // namespace fastlock::runner
