// A process's descriptors, and what all kinds of open file have in common.
#pragma once

#include "explorer/kernel/kernel.hpp"

namespace fastlock::explorer {

// Each of these throws EBADF. A reference lasts until the next file is opened.
FileId file_of(Kernel& kernel, std::uint64_t descriptor);
inline const OpenFile& open_file(Kernel& kernel, std::uint64_t descriptor) {
  return (*kernel.state.files)[file_of(kernel, descriptor)];
}
inline OpenFile& edit_file(Kernel& kernel, FileId file) { return kernel.state.files.edit()[file]; }

// Throws `error` if the descriptor is of another kind.
template <typename Kind>
Kind& edit_as(Kernel& kernel, std::uint64_t descriptor, int error) {
  Kind* found = edit_file(kernel, file_of(kernel, descriptor)).template as<Kind>();
  if (!found) throw CallError{error};
  return *found;
}

// `flags` may have O_CLOEXEC and O_NONBLOCK.
int add_descriptor(Kernel& kernel, OpenFile file, std::uint64_t flags);
int duplicate(Kernel& kernel, FileId file, std::uint64_t flags);
void release_file(Kernel& kernel, FileId file);
void release_file_of_call(Kernel& kernel, ThreadId thread);

// What a thread must wait for, until some files may have become ready.
struct Watch {
  std::uint32_t events = 0;
  Nanoseconds deadline = never;
};
// The bits of poll() that hold now.
std::uint32_t readiness(Kernel& kernel, FileId file, Watch& watch);
constexpr std::uint32_t event_of(FileId file) { return 1U << (file % 31); }
void wake_waiters(Kernel& kernel, FileId file);
// Throws EAGAIN instead if the file, or this call, does not block.
CallResult wait_for_file(Kernel& kernel, FileId file, bool may_block = true);

// For each kind of file, a read returns nothing if it would block, and a write returns how many bytes it took.
std::uint32_t readiness_of_stream(Kernel& kernel, const OpenFile& file);
std::optional<std::string> read_stream(Kernel& kernel, FileId file, std::size_t most, bool only_peeks);
std::optional<std::size_t> write_stream(Kernel& kernel, FileId file, std::string_view bytes, bool raises_signal);
std::size_t size_pipe(Kernel& kernel, std::uint64_t descriptor, std::optional<std::uint32_t> wanted);
void close_stream(Kernel& kernel, const OpenFile::Stream& stream);

std::uint32_t readiness_of_event_file(Kernel& kernel, const OpenFile& file, Watch& watch);
std::optional<std::string> read_event_file(Kernel& kernel, FileId file, std::size_t most);
std::optional<std::size_t> write_event_file(Kernel& kernel, FileId file, std::string_view bytes);

bool has_edges_for_room(Kernel& kernel, FileId file);  // Whether some epoll waits for EPOLLOUT with EPOLLET.
std::uint32_t readiness_of_epoll(Kernel& kernel, const OpenFile::Epoll& epoll, Watch& watch);

// Ends the schedule if the files in memory cannot grow so far.
void make_room_for_file(Kernel& kernel, InodeId inode, std::uint64_t size);
void resize_file(Kernel& kernel, InodeId inode, std::uint64_t size);

// The place that a path in guest memory names. `at` is a descriptor of a directory, or AT_FDCWD.
FileTree::Place place_of(Kernel& kernel, std::uint64_t at, Address path, bool follow);
InodeId inode_at(Kernel& kernel, std::uint64_t at, Address path, bool follow);  // Throws ENOENT.
constexpr std::uint64_t working_directory = static_cast<std::uint64_t>(-100);   // AT_FDCWD

}  // namespace fastlock::explorer
