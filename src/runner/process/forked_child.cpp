// A test that a fork server has started.
#include "runner/process/forked_child.hpp"

#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

namespace fastlock::runner {
namespace {

bool send_request(int connection, const ForkRequest& request, int output) {
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  request.socket.copy(address.sun_path, sizeof address.sun_path - 1);
  if (connect(connection, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) return false;

  std::string words;
  for (const auto& word : request.arguments) words += word + '\0';
  iovec text{words.data(), words.size()};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof output)> control{};
  msghdr message{};
  message.msg_iov = &text;
  message.msg_iovlen = 1;
  message.msg_control = control.data();
  message.msg_controllen = control.size();
  cmsghdr* header = CMSG_FIRSTHDR(&message);
  header->cmsg_len = CMSG_LEN(sizeof output);
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  std::memcpy(CMSG_DATA(header), &output, sizeof output);
  return sendmsg(connection, &message, MSG_NOSIGNAL) >= 0;
}

}  // namespace

ForkedChild::ForkedChild(const ForkRequest& request, int output)
    : connection_(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0)) {
  std::array<char, 16> reply{};
  if (connection_ < 0 || !send_request(connection_, request, output)) return;
  if (recv(connection_, reply.data(), reply.size() - 1, 0) > 0) pid_ = std::max(std::atoi(reply.data()), 0);
}

ForkedChild::~ForkedChild() {
  if (pid_ != 0 && !peek_at_exit()) kill(-pid_, SIGKILL);
  if (connection_ >= 0) close(connection_);
}

std::optional<Exit> ForkedChild::peek_at_exit() const {
  std::array<char, 16> reply{};
  const auto size = recv(connection_, reply.data(), reply.size() - 1, MSG_PEEK | MSG_DONTWAIT);
  if (size < 0 && errno == EAGAIN) return std::nullopt;
  if (size <= 0) return Exit{.signal = SIGKILL};  // The server has died, and its children die with it.
  const int status = std::atoi(reply.data());
  return WIFEXITED(status) ? Exit{.status = WEXITSTATUS(status)} : Exit{.signal = WTERMSIG(status)};
}

}  // namespace fastlock::runner
