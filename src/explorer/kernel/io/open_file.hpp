// What a file descriptor can lead to.
#pragma once

#include <variant>

#include "explorer/files/file_tree.hpp"
#include "explorer/kernel/run_queue.hpp"

namespace fastlock::explorer {

using FileId = std::uint32_t;
constexpr FileId no_file = ~FileId{0};

struct OpenFile {
  enum class Device : std::uint8_t { null, zero, random, output };
  struct Regular {
    InodeId inode = no_inode;
    std::uint64_t offset = 0;
    std::optional<std::string> text{};  // Of a made-up file, as it was when opened.
  };
  struct Directory {
    InodeId inode = no_inode;
    std::uint64_t offset = 0;
    Strings names{};  // As they were at the first read.
  };
  // One end of a pipe or of a socket pair.
  struct Stream {
    FileId peer = no_file;
    std::uint32_t lock = 0;                                     // The number of the kernel's lock that both ends use.
    int socket_type = 0;                                        // 0 for a pipe.
    std::size_t capacity = socket_type == 0 ? 65536 : 212'992;  // Linux's defaults.
    std::string bytes{};                                        // That wait to be read here,
    std::vector<std::size_t> messages{};                        // and their sizes, unless they are a stream.
    bool read_end = false;                                      // No more bytes will come.
    bool write_end = false;                                     // No more may be sent.
    bool was_reset = false;  // The peer closed with bytes unread, which the next read reports.
  };
  struct Counter {
    std::uint64_t value = 0;
    bool is_semaphore = false;
  };
  struct Timer {
    bool wall_clock = false;
    Nanoseconds deadline = never;
    Nanoseconds interval = 0;
  };
  struct Epoll {
    struct Interest {
      int descriptor = 0;
      FileId file = no_file;
      std::uint32_t events = 0;
      std::uint64_t data = 0;
      std::optional<std::uint64_t> reported{};  // The file's edges at the last report.
    };
    std::vector<Interest> interests;
  };
  struct Signals {
    std::uint64_t wanted = 0;
  };

  std::variant<Device, Regular, Directory, Stream, Counter, Timer, Epoll, Signals> kind{};
  int flags = 0;            // The access mode, O_APPEND and O_NONBLOCK.
  unsigned references = 0;  // With none, the entry is free.
  std::uint64_t edges = 0;  // How often it has woken those who wait for it.
  int lock = 0;             // LOCK_SH or LOCK_EX, from flock.

  template <typename Kind>
  Kind* as() {
    return std::get_if<Kind>(&kind);
  }
  template <typename Kind>
  const Kind* as() const {
    return std::get_if<Kind>(&kind);
  }
};

struct Descriptor {
  FileId file = no_file;
  bool closes_on_exec = false;
};

}  // namespace fastlock::explorer
