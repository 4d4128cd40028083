// The system calls that read and write, for every kind of open file.
#include <fcntl.h>
#include <sys/socket.h>

#include <cerrno>

#include "explorer/kernel/io/descriptors.hpp"
#include "explorer/kernel/io/system_files.hpp"
#include "explorer/kernel/mappings.hpp"
#include "explorer/kernel/resources.hpp"

namespace fastlock::explorer {
namespace {

struct Transfer {
  std::uint64_t descriptor;
  std::vector<Words> buffers;             // The address and the size of each.
  std::optional<std::uint64_t> offset{};  // In place of the file's own.
  std::uint64_t flags = 0;                // A socket's MSG_ flags.

  std::size_t size() const {
    std::size_t sum = 0;
    for (const Words& buffer : buffers) sum += std::min<std::size_t>(buffer[1], INT32_MAX);
    return sum;
  }
};

std::vector<Words> buffers_at(Kernel& kernel, Address list, std::uint64_t count) {
  require(count <= 1024, EINVAL);
  std::vector<Words> buffers(count);
  kernel.copy_in(list, buffers.data(), count * sizeof(Words));
  return buffers;
}

std::string read_device(Kernel& kernel, OpenFile::Device device, std::size_t most) {
  if (device == OpenFile::Device::null) return "";
  std::string bytes(std::min(most, 32 * limits::mebibyte), '\0');
  if (device == OpenFile::Device::random)
    std::ranges::generate(bytes, [&] { return static_cast<char>(random_word(kernel)); });
  return bytes;
}

std::string read_regular(Kernel& kernel, FileId file, const Transfer& transfer) {
  const InodeId inode = std::get<OpenFile::Regular>((*kernel.state.files)[file].kind).inode;
  if ((*kernel.state.tree)[inode].written) kernel.pass_through_lock(inode);
  auto& regular = std::get<OpenFile::Regular>(edit_file(kernel, file).kind);
  update_file_from_mappings(kernel, inode, {transfer.offset.value_or(regular.offset), transfer.size()});
  SystemFiles source(kernel);
  const std::string_view all = regular.text ? *regular.text : kernel.state.tree->contents(source, inode);
  const std::string_view part =
      all.substr(std::min<std::size_t>(transfer.offset.value_or(regular.offset), all.size()), transfer.size());
  if (!transfer.offset) regular.offset += part.size();
  return std::string(part);
}

FileId checked_file(Kernel& kernel, const Transfer& transfer, int forbidden_mode) {
  const OpenFile& file = open_file(kernel, transfer.descriptor);
  require(!transfer.offset || *transfer.offset <= INT64_MAX, EINVAL);
  require(!transfer.offset || file.as<OpenFile::Regular>() || file.as<OpenFile::Device>(), ESPIPE);
  require((file.flags & O_ACCMODE) != forbidden_mode, EBADF);
  require(!file.as<OpenFile::Directory>(), EISDIR);
  return file_of(kernel, transfer.descriptor);
}

void scatter(Kernel& kernel, const Transfer& transfer, std::string_view bytes, std::size_t skipped) {
  for (const auto [address, size] : transfer.buffers) {
    const std::size_t start = std::min<std::size_t>(skipped, size);
    const std::string_view part = bytes.substr(0, size - start);
    kernel.copy_out(address + start, part.data(), part.size());
    bytes.remove_prefix(part.size());
    skipped -= start;
  }
}

// A call that has done part of its work reports that part, in place of an error.
CallResult wait_for_the_rest(Kernel& kernel, FileId file, const Transfer& transfer) {
  const CallResult result = wait_for_file(kernel, file, !(transfer.flags & MSG_DONTWAIT));
  const std::uint64_t done = kernel.self().call.done;
  return result.turn != Turn::blocked && done != 0 ? returning(done) : result;
}

CallResult read_into(Kernel& kernel, const Transfer& transfer) {
  const FileId file = checked_file(kernel, transfer, O_WRONLY);
  const OpenFile& open = (*kernel.state.files)[file];
  const std::size_t done = kernel.self().call.done;
  std::optional<std::string> bytes;
  if (const auto* device = open.as<OpenFile::Device>()) {
    if (transfer.descriptor == 0 && file == 0)
      kernel.state.reports.refused.insert("standard input, which reads as empty");
    bytes = read_device(kernel, *device, transfer.size());
  } else if (open.as<OpenFile::Regular>()) {
    bytes = read_regular(kernel, file, transfer);
  } else if (open.as<OpenFile::Stream>()) {
    bytes = read_stream(kernel, file, transfer.size() - done, (transfer.flags & MSG_PEEK) != 0);
  } else {
    bytes = read_event_file(kernel, file, transfer.size());
  }
  if (!bytes) return wait_for_the_rest(kernel, file, transfer);
  scatter(kernel, transfer, *bytes, done);
  const std::size_t total = kernel.self().call.done += bytes->size();
  const auto* stream = (*kernel.state.files)[file].as<OpenFile::Stream>();
  const bool wants_all =
      (transfer.flags & (MSG_WAITALL | MSG_PEEK)) == MSG_WAITALL && stream && stream->socket_type == SOCK_STREAM;
  if (wants_all && !bytes->empty() && total < transfer.size()) return read_into(kernel, transfer);
  return {.value = static_cast<std::int64_t>(total), .idle = total == 0};
}

void write_output(Kernel& kernel, std::string_view bytes) {
  if (bytes.size() > limits::output - kernel.state.output.size()) reach_limit("1 MiB of output");
  kernel.pass_through_lock(0);
  kernel.state.output += bytes;
}

void write_regular(Kernel& kernel, FileId file, const Transfer& transfer, std::string_view bytes) {
  OpenFile& open = edit_file(kernel, file);
  auto& regular = std::get<OpenFile::Regular>(open.kind);
  SystemFiles source(kernel);
  const Inode& inode = (*kernel.state.tree)[regular.inode];
  if (regular.text) {
    source.write_made_up(inode.origin, bytes);
    return;
  }
  if (bytes.empty()) return;
  const std::uint64_t offset = (open.flags & O_APPEND) ? inode.facts.size : transfer.offset.value_or(regular.offset);
  make_room_for_file(kernel, regular.inode, offset + bytes.size());
  kernel.pass_through_lock(regular.inode);
  kernel.state.tree.edit().write(source, regular.inode, offset, bytes);
  kernel.state.tree.edit()[regular.inode].facts.modified = (kernel.now() + wall_clock_offset) / one_second;
  update_mappings_from_file(kernel, regular.inode, {offset, bytes.size()});
  if (!transfer.offset) regular.offset = offset + bytes.size();
}

CallResult write_from(Kernel& kernel, const Transfer& transfer) {
  const FileId file = checked_file(kernel, transfer, O_RDONLY);
  const OpenFile& open = (*kernel.state.files)[file];
  std::string bytes;
  std::size_t skipped = kernel.self().call.done;
  for (const auto [address, size] : transfer.buffers) {
    const std::size_t start = std::min<std::size_t>(skipped, size);
    bytes += kernel.read_bytes(address + start, size - start);
    skipped -= start;
  }
  std::optional<std::size_t> taken = bytes.size();
  if (const auto* device = open.as<OpenFile::Device>()) {
    if (*device == OpenFile::Device::output) write_output(kernel, bytes);
  } else if (open.as<OpenFile::Regular>()) {
    write_regular(kernel, file, transfer, bytes);
  } else if (open.as<OpenFile::Stream>()) {
    taken = write_stream(kernel, file, bytes, !(transfer.flags & MSG_NOSIGNAL));
  } else {
    taken = write_event_file(kernel, file, bytes);
    if (taken) return returning(*taken);
  }
  const std::size_t total = kernel.self().call.done += taken.value_or(0);
  return taken == bytes.size() ? returning(total) : wait_for_the_rest(kernel, file, transfer);
}

std::uint64_t checked_socket(Kernel& kernel, std::uint64_t descriptor) {
  const auto* stream = open_file(kernel, descriptor).as<OpenFile::Stream>();
  require(stream && stream->socket_type != 0, ENOTSOCK);
  return descriptor;
}

// As a struct msghdr.
struct Message {
  Address name;
  std::uint64_t name_size;
  Address buffers;
  std::uint64_t buffer_count;
  Address control;
  std::uint64_t control_size;
  std::uint64_t flags;
};

CallResult send_message(Kernel& kernel, const Arguments& arguments) {
  const auto message = kernel.get<Message>(arguments[1]);
  if (message.control_size != 0) unsupported("a message that carries descriptors or credentials");
  return write_from(kernel, {checked_socket(kernel, arguments[0]),
                             buffers_at(kernel, message.buffers, message.buffer_count),
                             {},
                             arguments[2]});
}

CallResult receive_message(Kernel& kernel, const Arguments& arguments) {
  auto message = kernel.get<Message>(arguments[1]);
  const Transfer transfer{checked_socket(kernel, arguments[0]),
                          buffers_at(kernel, message.buffers, message.buffer_count),
                          {},
                          arguments[2]};
  const std::vector<std::size_t>& sizes = std::get<OpenFile::Stream>(open_file(kernel, arguments[0]).kind).messages;
  message.flags = !sizes.empty() && sizes.front() > transfer.size() ? MSG_TRUNC : 0;
  message.name_size = message.control_size = 0;
  CallResult result = read_into(kernel, transfer);
  if (result.then == CallResult::Then::returns && result.value >= 0) kernel.put(arguments[1], message);
  return result;
}

CallResult seek(Kernel& kernel, const Arguments& arguments) {
  OpenFile& file = edit_file(kernel, file_of(kernel, arguments[0]));
  auto* regular = file.as<OpenFile::Regular>();
  auto* directory = file.as<OpenFile::Directory>();
  const auto* device = file.as<OpenFile::Device>();
  if (device && *device != OpenFile::Device::output) return {};
  require(regular || directory, ESPIPE);
  require(static_cast<std::uint32_t>(arguments[2]) <= SEEK_END, EINVAL);
  std::uint64_t& offset = regular ? regular->offset : directory->offset;
  const std::uint64_t size = regular ? (*kernel.state.tree)[regular->inode].facts.size : 0;
  const std::uint64_t wanted =
      std::array{std::uint64_t{0}, offset, size}.at(static_cast<std::uint32_t>(arguments[2])) + arguments[1];
  require(wanted <= INT64_MAX, EINVAL);
  return returning(offset = wanted);
}

}  // namespace

CallTable transfer_calls() {
  using enum CallHandler::Ordering;
  using Args = const Arguments&;
  return {
      {"read", point, [](Kernel& k, Args a) { return read_into(k, {a[0], {{a[1], a[2]}}}); }},
      {"pread64", point, [](Kernel& k, Args a) { return read_into(k, {a[0], {{a[1], a[2]}}, a[3]}); }},
      {"readv", point, [](Kernel& k, Args a) { return read_into(k, {a[0], buffers_at(k, a[1], a[2])}); }},
      {"preadv", point, [](Kernel& k, Args a) { return read_into(k, {a[0], buffers_at(k, a[1], a[2]), a[3]}); }},
      {"recvfrom", point,
       [](Kernel& k, Args a) {
         if (a[4] != 0) k.put(a[5], std::uint32_t{0});
         return read_into(k, {checked_socket(k, a[0]), {{a[1], a[2]}}, {}, a[3]});
       }},
      {"recvmsg", point, receive_message},
      {"write", point, [](Kernel& k, Args a) { return write_from(k, {a[0], {{a[1], a[2]}}}); }},
      {"pwrite64", point, [](Kernel& k, Args a) { return write_from(k, {a[0], {{a[1], a[2]}}, a[3]}); }},
      {"writev", point, [](Kernel& k, Args a) { return write_from(k, {a[0], buffers_at(k, a[1], a[2])}); }},
      {"pwritev", point, [](Kernel& k, Args a) { return write_from(k, {a[0], buffers_at(k, a[1], a[2]), a[3]}); }},
      {"sendto", point,
       [](Kernel& k, Args a) { return write_from(k, {checked_socket(k, a[0]), {{a[1], a[2]}}, {}, a[3]}); }},
      {"sendmsg", point, send_message},
      {"lseek", loads, seek},
      // Linux refuses these for some kinds of file, so callers fall back on read and write.
      {"sendfile splice", loads, [](Kernel&, Args) { return CallResult{-EINVAL}; }},
  };
}

}  // namespace fastlock::explorer
