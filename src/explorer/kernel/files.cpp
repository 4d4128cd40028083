// The guest's files: its three standard descriptors, and /proc/self/maps.
#include <poll.h>

#include <cerrno>

#include "base/text.hpp"
#include "explorer/kernel/kernel.hpp"

namespace fastlock::explorer {
namespace {

constexpr std::uint64_t maps_descriptor = 3;

}  // namespace

// The only file is the one from which glibc learns where the main thread's stack is.
Kernel::Result Kernel::open(Address path) {
  const std::string name = read_path(path);
  if (name == "/proc/self/maps") {
    state.maps_offset = 0;
    return {maps_descriptor};
  }
  if (log_) note(concat("cannot open ", printable(name), ": the guest has no files"));
  return {-ENOENT};
}

Kernel::Result Kernel::read(const Arguments& arguments) {
  if (arguments[0] == 0) return {};
  if (arguments[0] != maps_descriptor || !state.maps_offset) return {-EBADF};
  const std::string maps = concat(hex(layout::stack_top - layout::stack_size).substr(2), "-",
                                  hex(layout::stack_top).substr(2), " rw-p 00000000 00:00 0 [stack]\n");
  const std::string part = maps.substr(*state.maps_offset, arguments[2]);
  *state.maps_offset += part.size();
  copy_out(arguments[1], part.data(), part.size());
  return {static_cast<std::int64_t>(part.size())};
}

Kernel::Result Kernel::write(std::uint64_t descriptor, Address bytes, std::uint64_t size) {
  if (descriptor != 1 && descriptor != 2) return {-EBADF};
  if (size > limits::output - state.output.size()) return at_limit("1 MiB of output");
  std::string text(size, '\0');
  copy_in(bytes, text.data(), size);
  state.output += text;
  return {static_cast<std::int64_t>(size)};
}

Kernel::Result Kernel::writev(const Arguments& arguments) {
  constexpr std::uint64_t most_parts = 1024;
  if (arguments[2] > most_parts) return {-EINVAL};
  std::int64_t total = 0;
  for (std::uint64_t i = 0; i < arguments[2]; ++i) {
    const auto [bytes, size] = get<std::array<std::uint64_t, 2>>(arguments[1] + 16 * i);
    Result part = write(arguments[0], bytes, size);
    if (part.ending || part.value < 0) return part;
    total += part.value;
  }
  return {total};
}

Kernel::Result Kernel::poll(Address descriptors, std::uint64_t count, bool waits) {
  constexpr std::uint64_t most_descriptors = 1024;
  if (count > most_descriptors) return {-EINVAL};
  std::int64_t ready = 0;
  for (std::uint64_t i = 0; i < count; ++i) {
    auto entry = get<pollfd>(descriptors + i * sizeof(pollfd));
    entry.revents = static_cast<short>(entry.events & (entry.fd == 0 ? POLLIN : POLLOUT));
    if (entry.fd > 2) entry.revents = POLLNVAL;
    if (entry.fd < 0) entry.revents = 0;
    put(descriptors + i * sizeof(pollfd), entry);
    if (entry.revents != 0) ++ready;
  }
  return ready == 0 && waits ? unsupported("a system call poll that waits") : Result{ready};
}

}  // namespace fastlock::explorer
