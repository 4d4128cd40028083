#include "support/fork_server.hpp"

#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <thread>

namespace conformance {
namespace {

constexpr const char* server_variable = "FASTLOCK_FORK_SERVER";

template <class Result>
Result checked(Result result, const char* call) {
  if (result >= 0) return result;
  std::perror(call);
  _exit(2);
}

// QEMU's own are among them.
nlink_t count_threads() {
  struct stat tasks{};
  checked(stat("/proc/self/task", &tasks), "stat");
  return tasks.st_nlink;
}

// A child of QEMU 7.2 cannot start a thread if its parent had several, and a joined thread lingers for a moment.
void run_and_await_its_threads(void (*warm_up)()) {
  const nlink_t before = count_threads();
  std::thread([] {}).join();  // QEMU throws its translations away when the second thread starts.
  warm_up();
  while (count_threads() > before) sched_yield();
}

void send_number(int client, int number) {
  const std::string text = std::to_string(number);
  send(client, text.data(), text.size(), MSG_NOSIGNAL);
}

class ForkServer {
 public:
  ForkServer() {
    sigset_t child_ended;
    sigemptyset(&child_ended);
    sigaddset(&child_ended, SIGCHLD);
    pthread_sigmask(SIG_BLOCK, &child_ended, &first_mask_);
    endings_ = checked(signalfd(-1, &child_ended, SFD_NONBLOCK), "signalfd");

    sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
    // NOLINTNEXTLINE(concurrency-mt-unsafe): there is one thread.
    std::snprintf(address.sun_path, sizeof address.sun_path, "%s", std::getenv(server_variable));
    listener_ = checked(socket(AF_UNIX, SOCK_SEQPACKET, 0), "socket");
    checked(bind(listener_, reinterpret_cast<const sockaddr*>(&address), sizeof address), "bind");
    checked(listen(listener_, SOMAXCONN), "listen");
  }

  // Returns in a child, with an argv that lacks only the name of the program.
  char** serve() {
    for (;;) {
      pollfd events[] = {{listener_, POLLIN, 0}, {endings_, POLLIN, 0}};
      poll(events, 2, -1);
      if (events[1].revents != 0) report_endings();
      if (events[0].revents != 0 && fork_for(checked(accept(listener_, nullptr, nullptr), "accept"))) return arguments_;
    }
  }

 private:
  static constexpr int most_clients = 4096;  // By descriptor.

  // Returns the descriptor for the output, or -1.
  int receive_request(int client) {
    iovec text{request_, sizeof request_ - 1};
    alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    msghdr message{};
    message.msg_iov = &text;
    message.msg_iovlen = 1;
    message.msg_control = control;
    message.msg_controllen = sizeof control;
    const ssize_t size = recvmsg(client, &message, 0);
    const cmsghdr* header = size < 0 ? nullptr : CMSG_FIRSTHDR(&message);
    if (header == nullptr) return -1;
    int output = -1;
    std::memcpy(&output, CMSG_DATA(header), sizeof output);
    char** next = arguments_ + 1;
    for (char* word = request_; word < request_ + size; word += std::strlen(word) + 1) *next++ = word;
    *next = nullptr;
    if ((message.msg_flags & MSG_TRUNC) == 0 && client < most_clients) return output;
    close(output);
    return -1;
  }

  // True in the child. A client that gets no pid starts its test in the ordinary way.
  bool fork_for(int client) {
    const int output = receive_request(client);
    const pid_t server = getpid();
    const pid_t child = output < 0 ? -1 : fork();
    if (child == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      if (getppid() != server) _exit(2);
      setpgid(0, 0);
      become_test(client, output);
      return true;
    }
    if (output >= 0) close(output);
    if (child < 0) {
      close(client);
      return false;
    }
    setpgid(child, child);  // The client may signal the group before the child has run.
    send_number(client, child);
    children_[client] = child;
    clients_end_ = std::max(clients_end_, client + 1);
    return false;
  }

  void become_test(int own_client, int output) {
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    for (const int descriptor : {own_client, output, listener_, endings_}) close(descriptor);
    for (int client = 0; client < clients_end_; ++client) {
      if (children_[client] != 0) close(client);
    }
    pthread_sigmask(SIG_SETMASK, &first_mask_, nullptr);
    unsetenv(server_variable);  // NOLINT(concurrency-mt-unsafe): there is one thread.
  }

  void report_endings() {
    for (signalfd_siginfo ignored{}; read(endings_, &ignored, sizeof ignored) > 0;) {
    }
    for (int client = 0; client < clients_end_; ++client) {
      const pid_t child = children_[client];
      siginfo_t ending{};
      if (child != 0) waitid(P_PID, static_cast<id_t>(child), &ending, WEXITED | WNOHANG | WNOWAIT);
      if (ending.si_pid == 0) continue;
      kill(-child, SIGKILL);  // It is not yet reaped, so no other process can have its id.
      int status = 0;
      checked(waitpid(child, &status, 0), "waitpid");
      send_number(client, status);
      close(client);
      children_[client] = 0;
    }
  }

  sigset_t first_mask_{};
  int endings_ = -1;
  int listener_ = -1;
  pid_t children_[most_clients]{};
  int clients_end_ = 0;
  char request_[1024]{};
  char* arguments_[sizeof request_ + 1]{};
};

}  // namespace

bool is_fork_server() { return std::getenv(server_variable) != nullptr; }  // NOLINT(concurrency-mt-unsafe)

void serve_forks(int& argc, char**& argv, void (*warm_up)()) {
  run_and_await_its_threads(warm_up);
  static ForkServer server;
  std::puts("serving");
  std::fflush(nullptr);
  char* const program = argv[0];
  argv = server.serve();
  argv[0] = program;
  for (argc = 0; argv[argc] != nullptr;) ++argc;
}

}  // namespace conformance
