// Lets Ctrl-C or SIGTERM ask for a stop, so that the command can still report what it has.
#include "base/stop_request.hpp"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <ctime>
#include <string_view>

namespace fastlock::inline base {
namespace {

// One word, because the two signals may be handled on two threads at once.
struct StopRequest {
  std::uint64_t signal : 8;
  std::uint64_t sender : 24;  // 0 for the terminal.
  std::uint64_t milliseconds : 32;
};
std::atomic<StopRequest> first_request;
static_assert(std::atomic<StopRequest>::is_always_lock_free);

// timeout(1) signals its child and then its whole process group, so one request can arrive twice.
bool is_echo(StopRequest first, StopRequest second) {
  constexpr std::uint32_t longest_echo_ms = 250;
  return first.sender != 0 && first.sender == second.sender && first.signal == second.signal &&
         static_cast<std::uint32_t>(second.milliseconds - first.milliseconds) < longest_echo_ms;
}

void on_stop_signal(int signal, siginfo_t* info, void*) {
  const int saved_errno = errno;
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  const StopRequest request{static_cast<std::uint8_t>(signal), static_cast<std::uint32_t>(info->si_pid) & 0xffffffU,
                            static_cast<std::uint32_t>(now.tv_sec * 1000 + now.tv_nsec / 1'000'000)};
  if (StopRequest first{}; first_request.compare_exchange_strong(first, request)) {
    std::signal(SIGPIPE, SIG_IGN);  // Ctrl-C also ends the `tee` that reads our output, and files are yet to be saved.
    constexpr std::string_view notice =
        "\nfastlock: stopping, to report what was found. A second signal ends it at once\n";
    [[maybe_unused]] const auto written = write(STDERR_FILENO, notice.data(), notice.size());
  } else if (!is_echo(first, request)) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);  // It arrives as this handler returns.
  }
  errno = saved_errno;
}

}  // namespace

void take_signals_as_stop_request() {
  struct sigaction action{};
  action.sa_sigaction = on_stop_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

int stop_request() { return first_request.load().signal; }

}  // namespace fastlock::inline base
