// Pipes and socket pairs. Every other socket is refused.
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

#include <cerrno>

#include "explorer/kernel/io/descriptors.hpp"
#include "explorer/kernel/signals/signals.hpp"

namespace fastlock::explorer {
namespace {

using Stream = OpenFile::Stream;
constexpr std::size_t atomic_write = 4096;  // PIPE_BUF

const Stream& stream_of(Kernel& kernel, FileId file) { return std::get<Stream>((*kernel.state.files)[file].kind); }
Stream& edit_stream(Kernel& kernel, FileId file) { return std::get<Stream>(edit_file(kernel, file).kind); }

bool keeps_messages(const Stream& stream) { return stream.socket_type != 0 && stream.socket_type != SOCK_STREAM; }
bool has_room(const Stream& reader) { return reader.bytes.size() + atomic_write <= reader.capacity; }

CallResult connect_pair(Kernel& kernel, Address descriptors, int socket_type, std::uint64_t flags) {
  kernel.put(descriptors, std::array<int, 2>{});
  const bool is_pipe = socket_type == 0;
  const int first = add_descriptor(kernel, {Stream{.socket_type = socket_type}, is_pipe ? O_RDONLY : O_RDWR}, flags);
  const FileId reader = file_of(kernel, static_cast<std::uint64_t>(first));
  edit_stream(kernel, reader).lock = reader;
  const int second = add_descriptor(kernel, {Stream{reader, reader, socket_type}, is_pipe ? O_WRONLY : O_RDWR}, flags);
  edit_stream(kernel, reader).peer = file_of(kernel, static_cast<std::uint64_t>(second));
  kernel.put(descriptors, std::array{first, second});
  return {};
}

CallResult make_socket_pair(Kernel& kernel, const Arguments& arguments) {
  const int type = static_cast<int>(arguments[1]) & ~(SOCK_CLOEXEC | SOCK_NONBLOCK);
  require(static_cast<int>(arguments[0]) == AF_UNIX, EOPNOTSUPP);
  require(type == SOCK_STREAM || type == SOCK_DGRAM || type == SOCK_SEQPACKET, EINVAL);
  return connect_pair(kernel, arguments[3], type, arguments[1]);
}

// The C library tries a local socket for every look-up of a user, and does without.
CallResult refuse_socket(Kernel& kernel, const Arguments& arguments) {
  const bool is_local = static_cast<int>(arguments[0]) == AF_UNIX;
  kernel.state.reports.refused.insert(is_local ? "a local socket" : "a network socket");
  return {-EACCES};
}

Stream& socket_of(Kernel& kernel, std::uint64_t descriptor) {
  auto& stream = edit_as<Stream>(kernel, descriptor, ENOTSOCK);
  require(stream.socket_type != 0, ENOTSOCK);
  return stream;
}

CallResult shut_down(Kernel& kernel, const Arguments& arguments) {
  Stream& own = socket_of(kernel, arguments[0]);
  const auto how = static_cast<std::uint32_t>(arguments[1]);
  require(how <= SHUT_RDWR, EINVAL);
  kernel.pass_through_lock(own.lock);
  own.read_end = own.read_end || how != SHUT_WR;
  own.write_end = own.write_end || how != SHUT_RD;
  wake_waiters(kernel, file_of(kernel, arguments[0]));
  if (own.peer == no_file || own.socket_type == SOCK_DGRAM) return {};
  Stream& other = edit_stream(kernel, own.peer);
  other.read_end = other.read_end || own.write_end;
  other.write_end = other.write_end || own.read_end;
  wake_waiters(kernel, own.peer);
  return {};
}

CallResult report_socket_name(Kernel& kernel, const Arguments& arguments) {
  socket_of(kernel, arguments[0]);
  if (kernel.get<std::uint32_t>(arguments[2]) >= sizeof(sa_family_t)) kernel.put<sa_family_t>(arguments[1], AF_UNIX);
  kernel.put<std::uint32_t>(arguments[2], sizeof(sa_family_t));
  return {};
}

CallResult report_socket_option(Kernel& kernel, const Arguments& arguments) {
  const Stream& stream = socket_of(kernel, arguments[0]);
  const auto capacity = static_cast<int>(stream.capacity);
  const std::map<int, int> options{
      {SO_TYPE, stream.socket_type}, {SO_DOMAIN, AF_UNIX}, {SO_ERROR, 0}, {SO_SNDBUF, capacity}, {SO_RCVBUF, capacity}};
  require(static_cast<int>(arguments[1]) == SOL_SOCKET && options.contains(static_cast<int>(arguments[2])),
          ENOPROTOOPT);
  kernel.put(arguments[3], options.at(static_cast<int>(arguments[2])));
  kernel.put<std::uint32_t>(arguments[4], sizeof(int));
  return {};
}

CallResult set_socket_option(Kernel& kernel, const Arguments& arguments) {
  socket_of(kernel, arguments[0]);
  require(static_cast<int>(arguments[1]) == SOL_SOCKET, EOPNOTSUPP);
  const auto option = static_cast<int>(arguments[2]);
  if (option == SO_RCVTIMEO || option == SO_SNDTIMEO || option == SO_RCVLOWAT)
    unsupported("a time-out or a low-water mark on a socket");
  return {};
}

}  // namespace

std::uint32_t readiness_of_stream(Kernel& kernel, const OpenFile& file) {
  const auto& stream = std::get<Stream>(file.kind);
  const bool has_data = !stream.bytes.empty() || !stream.messages.empty();
  const bool may_write = stream.peer == no_file || has_room(stream_of(kernel, stream.peer));
  const auto bits = [](bool holds, int mask) { return holds ? static_cast<std::uint32_t>(mask) : 0; };
  if ((file.flags & O_ACCMODE) == O_RDONLY) return bits(has_data, POLLIN | POLLRDNORM) | bits(stream.read_end, POLLHUP);
  if ((file.flags & O_ACCMODE) == O_WRONLY)
    return bits(may_write, POLLOUT | POLLWRNORM) | bits(stream.write_end, POLLERR);
  return bits(has_data || stream.read_end, POLLIN | POLLRDNORM) | bits(may_write, POLLOUT | POLLWRNORM) |
         bits(stream.read_end, POLLRDHUP) | bits(stream.read_end && stream.write_end, POLLHUP);
}

std::optional<std::string> read_stream(Kernel& kernel, FileId file, std::size_t most, bool only_peeks) {
  if (most == 0 && !keeps_messages(stream_of(kernel, file))) return "";
  Stream& stream = edit_stream(kernel, file);
  kernel.pass_through_lock(stream.lock);
  if (stream.bytes.empty() && stream.messages.empty()) {
    require(kernel.self().call.done != 0 || !std::exchange(stream.was_reset, false), ECONNRESET);
    return stream.read_end ? std::optional<std::string>("") : std::nullopt;
  }
  const std::size_t size = keeps_messages(stream) ? stream.messages.front() : most;
  std::string bytes = stream.bytes.substr(0, std::min(size, most));
  if (only_peeks) return bytes;
  const bool was_full = !has_room(stream);
  stream.bytes.erase(0, size);
  if (keeps_messages(stream)) stream.messages.erase(stream.messages.begin());
  if (kernel.keeps_log())
    kernel.note(
        concat("reads ", count_of(bytes.size(), "byte"), " from a ", stream.socket_type == 0 ? "pipe" : "socket"));
  if (was_full && stream.peer != no_file) wake_waiters(kernel, stream.peer);
  return bytes;
}

std::optional<std::size_t> write_stream(Kernel& kernel, FileId file, std::string_view bytes, bool raises_signal) {
  const Stream& own = edit_stream(kernel, file);
  if (bytes.empty() && !keeps_messages(own)) return 0;
  kernel.pass_through_lock(own.lock);
  if (own.write_end || own.peer == no_file) {
    require(own.write_end, ECONNREFUSED);
    if (raises_signal && !keeps_messages(own))
      send_signal(kernel, kernel.self().process, kernel.current(), {SIGPIPE, 0, SI_USER, sender(kernel.process_id())});
    throw CallError{EPIPE};
  }
  Stream& reader = edit_stream(kernel, own.peer);
  const std::size_t room = reader.capacity - std::min(reader.capacity, reader.bytes.size());
  require(!keeps_messages(own) || bytes.size() <= reader.capacity, EMSGSIZE);
  if (keeps_messages(own) ? !has_room(reader) : room < (bytes.size() <= atomic_write ? bytes.size() : 1))
    return std::nullopt;
  if (keeps_messages(own)) reader.messages.push_back(bytes.size());
  if (!keeps_messages(own)) bytes = bytes.substr(0, room);
  reader.bytes += bytes;
  if (kernel.keeps_log())
    kernel.note(concat("writes ", count_of(bytes.size(), "byte"), " to a ", own.socket_type == 0 ? "pipe" : "socket"));
  wake_waiters(kernel, own.peer);
  return bytes.size();
}

std::size_t size_pipe(Kernel& kernel, std::uint64_t descriptor, std::optional<std::uint32_t> wanted) {
  auto& own = edit_as<Stream>(kernel, descriptor, EBADF);
  require(own.socket_type == 0, EBADF);
  if (!wanted) return own.capacity;
  require(*wanted <= limits::mebibyte, EPERM);
  const std::size_t size = std::bit_ceil(std::max<std::size_t>(*wanted, atomic_write));
  Stream& other = own.peer == no_file ? own : edit_stream(kernel, own.peer);
  require(own.bytes.size() <= size && other.bytes.size() <= size, EBUSY);
  own.capacity = other.capacity = size;
  kernel.announce(event_of(file_of(kernel, descriptor)) | event_of(own.peer));
  return size;
}

void close_stream(Kernel& kernel, const Stream& stream) {
  if (stream.peer == no_file) return;
  kernel.pass_through_lock(stream.lock);
  Stream& other = edit_stream(kernel, stream.peer);
  other.peer = no_file;
  if (other.socket_type != SOCK_DGRAM) other.read_end = other.write_end = true;
  other.was_reset = other.socket_type == SOCK_STREAM && !stream.bytes.empty();
  wake_waiters(kernel, stream.peer);
}

CallTable stream_calls() {
  using enum CallHandler::Ordering;
  return {
      {"pipe", loads, [](Kernel& k, const Arguments& a) { return connect_pair(k, a[0], 0, 0); }},
      {"pipe2", loads,
       [](Kernel& k, const Arguments& a) {
         require((static_cast<int>(a[1]) & ~(O_CLOEXEC | O_NONBLOCK)) == 0, EINVAL);
         return connect_pair(k, a[0], 0, a[1]);
       }},
      {"socketpair", loads, make_socket_pair},
      {"socket", loads, refuse_socket},
      {"shutdown", point, shut_down},
      {"getsockname getpeername", loads, report_socket_name},
      {"getsockopt", loads, report_socket_option},
      {"setsockopt", loads, set_socket_option},
  };
}

}  // namespace fastlock::explorer
