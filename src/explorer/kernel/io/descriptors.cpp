// A process's descriptors, and the system calls that copy, control and close them.
#include "explorer/kernel/io/descriptors.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/resource.h>

#include <cerrno>

#include "explorer/kernel/resources.hpp"

namespace fastlock::explorer {
namespace {

std::size_t most_descriptors(Kernel& kernel) { return resource_limit(kernel, RLIMIT_NOFILE)[0]; }

std::size_t free_descriptor(Kernel& kernel, std::size_t least) {
  const std::vector<Descriptor>& descriptors = *kernel.process().descriptors;
  while (least < descriptors.size() && descriptors[least].file != no_file) ++least;
  require(least < most_descriptors(kernel), EMFILE);
  return least;
}

int install(Kernel& kernel, std::size_t number, FileId file, std::uint64_t flags) {
  std::vector<Descriptor>& descriptors = kernel.process().descriptors.edit();
  if (descriptors.size() <= number) descriptors.resize(number + 1);
  ++edit_file(kernel, file).references;
  const FileId replaced = std::exchange(descriptors[number], {file, (flags & O_CLOEXEC) != 0}).file;
  if (replaced != no_file) release_file(kernel, replaced);
  return static_cast<int>(number);
}

CallResult close_descriptor(Kernel& kernel, const Arguments& arguments) {
  const FileId file = file_of(kernel, arguments[0]);
  kernel.process().descriptors.edit()[static_cast<std::uint32_t>(arguments[0])] = {};
  release_file(kernel, file);
  return {};
}

CallResult duplicate_to(Kernel& kernel, std::uint64_t from, std::uint64_t to, std::uint64_t flags) {
  const FileId file = file_of(kernel, from);
  const auto number = static_cast<std::uint32_t>(to);
  require(number < most_descriptors(kernel), EBADF);
  return {number == static_cast<std::uint32_t>(from) ? static_cast<int>(number) : install(kernel, number, file, flags)};
}

// A process's own record locks never conflict with each other.
CallResult lock_records(Kernel& kernel, int command, Address request) {
  if (kernel.self().process != 0) unsupported("a record lock in a child process");
  if (command == F_GETLK) kernel.put<short>(request, F_UNLCK);
  return {};
}

CallResult control_file(Kernel& kernel, const Arguments& arguments) {
  constexpr int settable = O_APPEND | O_NONBLOCK;
  const FileId file = file_of(kernel, arguments[0]);
  const auto number = static_cast<std::uint32_t>(arguments[0]);
  const auto value = static_cast<std::uint32_t>(arguments[2]);
  const int flags = (*kernel.state.files)[file].flags;
  switch (const int command = static_cast<int>(arguments[1])) {
    case F_DUPFD:
    case F_DUPFD_CLOEXEC:
      require(value < most_descriptors(kernel), EINVAL);
      return {install(kernel, free_descriptor(kernel, value), file, command == F_DUPFD ? 0 : O_CLOEXEC)};
    case F_GETFD:
      return {.value = (*kernel.process().descriptors)[number].closes_on_exec ? FD_CLOEXEC : 0, .idle = true};
    case F_SETFD:
      kernel.process().descriptors.edit()[number].closes_on_exec = (value & FD_CLOEXEC) != 0;
      return {};
    case F_GETFL:
      return {.value = flags, .idle = true};
    case F_SETFL:
      if (value & O_ASYNC) unsupported("SIGIO, which O_ASYNC asks for");
      edit_file(kernel, file).flags = (flags & ~settable) | (static_cast<int>(value) & settable);
      return {};
    case F_GETLK:
    case F_SETLK:
    case F_SETLKW:
      return lock_records(kernel, command, arguments[2]);
    case F_GETPIPE_SZ:
    case F_SETPIPE_SZ:
      return returning(size_pipe(kernel, arguments[0], command == F_SETPIPE_SZ ? std::optional(value) : std::nullopt));
    default:
      unsupported(concat("command ", command, " of fcntl"));
  }
}

CallResult control_device(Kernel& kernel, const Arguments& arguments) {
  const auto request = static_cast<std::uint32_t>(arguments[1]);
  const OpenFile& file = open_file(kernel, arguments[0]);
  if (request == FIOCLEX || request == FIONCLEX)
    return control_file(kernel, {arguments[0], F_SETFD, request == FIOCLEX ? 1U : 0U});
  if (request == FIONBIO) {
    const int flags = (file.flags & ~O_NONBLOCK) | (kernel.get<int>(arguments[2]) != 0 ? O_NONBLOCK : 0);
    return control_file(kernel, {arguments[0], F_SETFL, static_cast<std::uint32_t>(flags)});
  }
  const auto* stream = file.as<OpenFile::Stream>();
  require(request == FIONREAD && stream, ENOTTY);
  kernel.pass_through_lock(stream->lock);
  kernel.put(arguments[2], static_cast<int>(stream->bytes.size()));
  return {.idle = true};
}

CallResult lock_whole_file(Kernel& kernel, const Arguments& arguments) {
  const FileId file = file_of(kernel, arguments[0]);
  const int wanted = static_cast<int>(arguments[1]) & ~LOCK_NB;
  require(wanted == LOCK_SH || wanted == LOCK_EX || wanted == LOCK_UN, EINVAL);
  if (std::exchange(edit_file(kernel, file).lock, 0) != 0) kernel.announce(process_event);
  const auto inode_of = [](const OpenFile& each) {
    return each.as<OpenFile::Regular>() ? each.as<OpenFile::Regular>()->inode : no_inode;
  };
  const bool conflicts = wanted != LOCK_UN && std::ranges::any_of(*kernel.state.files, [&](const OpenFile& other) {
                           return other.lock != 0 && (other.lock == LOCK_EX || wanted == LOCK_EX) &&
                                  inode_of(other) == inode_of((*kernel.state.files)[file]);
                         });
  require(!conflicts || !(arguments[1] & LOCK_NB), EAGAIN);
  if (conflicts) return kernel.wait({.bitset = process_event}, true);
  if (wanted != LOCK_UN) edit_file(kernel, file).lock = wanted;
  return {};
}

}  // namespace

FileId file_of(Kernel& kernel, std::uint64_t descriptor) {
  if (kernel.self().call.file != no_file) return kernel.self().call.file;
  const std::vector<Descriptor>& descriptors = *kernel.process().descriptors;
  const auto number = static_cast<std::uint32_t>(descriptor);
  require(number < descriptors.size() && descriptors[number].file != no_file, EBADF);
  return descriptors[number].file;
}

int add_descriptor(Kernel& kernel, OpenFile file, std::uint64_t flags) {
  const std::size_t number = free_descriptor(kernel, 0);
  std::vector<OpenFile>& files = kernel.state.files.edit();
  const auto id = static_cast<FileId>(std::ranges::find(files, 0U, &OpenFile::references) - files.begin());
  if (id == files.size()) files.emplace_back();
  file.flags |= static_cast<int>(flags & O_NONBLOCK);
  files[id] = std::move(file);
  return install(kernel, number, id, flags);
}

int duplicate(Kernel& kernel, FileId file, std::uint64_t flags) {
  return install(kernel, free_descriptor(kernel, 0), file, flags);
}

void release_file(Kernel& kernel, FileId file) {
  if (--edit_file(kernel, file).references != 0) return;
  const OpenFile closed = std::exchange(edit_file(kernel, file), {});
  for (OpenFile& other : kernel.state.files.edit()) {
    if (auto* epoll = other.as<OpenFile::Epoll>())
      std::erase_if(epoll->interests, [file](const auto& interest) { return interest.file == file; });
  }
  if (const auto* stream = closed.as<OpenFile::Stream>()) close_stream(kernel, *stream);
  if (closed.lock != 0) kernel.announce(process_event);
}

void release_file_of_call(Kernel& kernel, ThreadId thread) {
  const FileId file = std::exchange(kernel.state.threads[thread].call.file, no_file);
  if (file != no_file) release_file(kernel, file);
}

std::uint32_t readiness(Kernel& kernel, FileId file, Watch& watch) {
  const OpenFile& open = (*kernel.state.files)[file];
  watch.events |= event_of(file);
  if (const auto* epoll = open.as<OpenFile::Epoll>()) return readiness_of_epoll(kernel, *epoll, watch);
  return open.as<OpenFile::Stream>() ? readiness_of_stream(kernel, open) : readiness_of_event_file(kernel, open, watch);
}

void wake_waiters(Kernel& kernel, FileId file) {
  ++edit_file(kernel, file).edges;
  kernel.announce(event_of(file));
}

CallResult wait_for_file(Kernel& kernel, FileId file, bool may_block) {
  if (!may_block || ((*kernel.state.files)[file].flags & O_NONBLOCK)) return {.value = -EAGAIN, .idle = true};
  Watch watch;
  readiness(kernel, file, watch);
  if (kernel.keeps_log())
    kernel.note(concat("waits for descriptor ", static_cast<int>(kernel.self().call.arguments[0])));
  if (std::exchange(kernel.self().call.file, file) == no_file) ++edit_file(kernel, file).references;
  return kernel.wait({.bitset = watch.events, .deadline = watch.deadline}, true);
}

CallTable descriptor_calls() {
  using enum CallHandler::Ordering;
  return {
      {"close", point, close_descriptor},
      {"dup", loads, [](Kernel& k, const Arguments& a) { return control_file(k, {a[0], F_DUPFD, 0}); }},
      {"dup2", loads, [](Kernel& k, const Arguments& a) { return duplicate_to(k, a[0], a[1], 0); }},
      {"dup3", loads,
       [](Kernel& k, const Arguments& a) {
         require(static_cast<int>(a[0]) != static_cast<int>(a[1]), EINVAL);
         return duplicate_to(k, a[0], a[1], a[2]);
       }},
      {"fcntl", loads, control_file},
      {"ioctl", loads, control_device},
      {"flock", full, lock_whole_file},
      {"fsync fdatasync fadvise64 readahead sync_file_range syncfs fchown", loads,
       [](Kernel& k, const Arguments& a) {
         file_of(k, a[0]);
         return CallResult{};
       }},
  };
}

}  // namespace fastlock::explorer
