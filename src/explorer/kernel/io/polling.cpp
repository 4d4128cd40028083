// Waiting for several files at once: poll, select and epoll.
#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>

#include <cerrno>

#include "explorer/kernel/io/descriptors.hpp"
#include "explorer/kernel/signals/signals.hpp"
#include "explorer/kernel/time.hpp"

namespace fastlock::explorer {
namespace {

using Interest = OpenFile::Epoll::Interest;
constexpr std::uint32_t always_reported = POLLERR | POLLHUP;

Nanoseconds deadline_in_milliseconds(Kernel& kernel, std::uint64_t argument) {
  const auto milliseconds = static_cast<std::int32_t>(argument);
  std::optional<Nanoseconds>& known = kernel.self().call.deadline;
  return known ? *known
               : known.emplace(milliseconds < 0 ? never
                                                : kernel.now() + static_cast<Nanoseconds>(milliseconds) * 1'000'000);
}

// A thread that learns of an event also sees what its sender had stored before.
std::uint32_t learn_of(Kernel& kernel, FileId file, std::uint32_t events) {
  const auto* stream = (*kernel.state.files)[file].as<OpenFile::Stream>();
  if (events != 0) kernel.pass_through_lock(stream ? stream->lock : file);
  return events;
}

// For a call that has found nothing. Linux never restarts one after a handler.
CallResult wait_for_any(Kernel& kernel, const Watch& watch, Nanoseconds deadline) {
  if (deadline <= kernel.now() && !action_that_is_due(kernel)) return {.idle = true};
  CallResult result = kernel.wait({.bitset = watch.events, .deadline = std::min(deadline, watch.deadline)}, false);
  if (result.turn == Turn::blocked) kernel.note(watch.events == 0 ? "sleeps" : "waits for a descriptor");
  return result;
}

CallResult with_time_left(Kernel& kernel, CallResult result, Address time, Nanoseconds unit) {
  const Nanoseconds deadline = kernel.self().call.deadline.value_or(never);
  if (result.turn != Turn::blocked && deadline != never && kernel.self().call.wakening != Wakening::none)
    kernel.put(time, time_words(deadline - std::min(deadline, kernel.now()), unit));
  return result;
}

CallResult poll_files(Kernel& kernel, Address list, std::uint64_t count, Nanoseconds deadline) {
  require(static_cast<std::uint32_t>(count) <= limits::descriptors, EINVAL);
  std::vector<pollfd> entries(static_cast<std::uint32_t>(count));
  kernel.copy_in(list, entries.data(), entries.size() * sizeof(pollfd));
  const std::vector<Descriptor>& descriptors = *kernel.process().descriptors;
  Watch watch;
  std::int64_t ready = 0;
  for (pollfd& entry : entries) {
    const auto number = static_cast<std::size_t>(entry.fd);
    const FileId file = number < descriptors.size() ? descriptors[number].file : no_file;
    const std::uint32_t wanted = static_cast<std::uint16_t>(entry.events) | always_reported;
    const std::uint32_t missing = entry.fd < 0 ? 0 : POLLNVAL;
    entry.revents =
        static_cast<short>(file == no_file ? missing : learn_of(kernel, file, readiness(kernel, file, watch) & wanted));
    if (entry.revents != 0) ++ready;
  }
  CallResult result = ready != 0 ? CallResult{.value = ready, .idle = true} : wait_for_any(kernel, watch, deadline);
  for (std::size_t i = 0; i < entries.size() && result.turn != Turn::blocked; ++i)
    kernel.put(list + i * sizeof(pollfd) + offsetof(pollfd, revents), entries[i].revents);
  return result;
}

CallResult select_files(Kernel& kernel, const Arguments& arguments, Nanoseconds deadline) {
  constexpr std::array<std::uint32_t, 3> meanings{POLLIN | POLLHUP | POLLERR, POLLOUT | POLLERR, POLLPRI};
  require(static_cast<int>(arguments[0]) >= 0, EINVAL);
  const std::size_t count = std::min<std::size_t>(static_cast<std::uint32_t>(arguments[0]), limits::descriptors);
  const std::size_t size = (count + 63) / 64 * 8;
  std::array<std::array<std::uint64_t, limits::descriptors / 64>, 3> sets{};
  Watch watch;
  std::int64_t ready = 0;
  for (std::size_t set = 0; set < sets.size(); ++set) {
    if (arguments.at(1 + set) == 0) continue;
    std::array<std::uint64_t, limits::descriptors / 64> asked{};
    kernel.copy_in(arguments.at(1 + set), asked.data(), size);
    for (std::size_t number = 0; number < count; ++number) {
      if (!(asked.at(number / 64) >> (number % 64) & 1)) continue;
      const FileId file = file_of(kernel, number);
      if (learn_of(kernel, file, readiness(kernel, file, watch) & meanings.at(set)) == 0) continue;
      sets.at(set).at(number / 64) |= std::uint64_t{1} << (number % 64);
      ++ready;
    }
  }
  CallResult result = ready != 0 ? CallResult{.value = ready, .idle = true} : wait_for_any(kernel, watch, deadline);
  for (std::size_t set = 0; set < sets.size() && result.turn != Turn::blocked && result.value >= 0; ++set) {
    if (arguments.at(1 + set) != 0) kernel.copy_out(arguments.at(1 + set), sets.at(set).data(), size);
  }
  return result;
}

// A signalfd has an edge for each signal that is sent.
std::uint64_t edges_of(Kernel& kernel, FileId file) {
  const OpenFile& open = (*kernel.state.files)[file];
  std::uint64_t edges = open.edges + (open.as<OpenFile::Signals>() ? kernel.state.signals_sent : 0);
  if (const auto* epoll = open.as<OpenFile::Epoll>()) {
    for (const Interest& interest : epoll->interests) edges += edges_of(kernel, interest.file);
  }
  return edges;
}

std::uint32_t events_of(Kernel& kernel, const Interest& interest, Watch& watch) {
  const std::uint32_t events = readiness(kernel, interest.file, watch) & interest.events;
  return (interest.events & EPOLLET) && interest.reported == edges_of(kernel, interest.file) ? 0 : events;
}

bool leads_to(Kernel& kernel, FileId from, FileId to) {
  const auto* epoll = (*kernel.state.files)[from].as<OpenFile::Epoll>();
  return from == to || (epoll && std::ranges::any_of(epoll->interests, [&](const Interest& each) {
                          return leads_to(kernel, each.file, to);
                        }));
}

CallResult change_interest(Kernel& kernel, const Arguments& arguments) {
  const auto operation = static_cast<int>(arguments[1]);
  const FileId poller = file_of(kernel, arguments[0]);
  Interest wanted{static_cast<int>(arguments[2]), file_of(kernel, arguments[2])};
  const OpenFile& target = (*kernel.state.files)[wanted.file];
  require(!target.as<OpenFile::Regular>() && !target.as<OpenFile::Directory>() && !target.as<OpenFile::Device>(),
          EPERM);
  require(wanted.file != poller && operation >= EPOLL_CTL_ADD && operation <= EPOLL_CTL_MOD, EINVAL);
  require(!leads_to(kernel, wanted.file, poller), ELOOP);
  if (operation != EPOLL_CTL_DEL) {
    wanted.events = kernel.get<std::uint32_t>(arguments[3]) | always_reported;
    wanted.data = kernel.get<std::uint64_t>(arguments[3] + kernel.isa.abi.epoll_data_offset);
  }
  std::vector<Interest>& interests = edit_as<OpenFile::Epoll>(kernel, arguments[0], EINVAL).interests;
  const auto found = std::ranges::find_if(interests, [&](const Interest& each) {
    return each.descriptor == wanted.descriptor && each.file == wanted.file;
  });
  require((found == interests.end()) == (operation == EPOLL_CTL_ADD), operation == EPOLL_CTL_ADD ? EEXIST : ENOENT);
  kernel.pass_through_lock(poller);
  if (found != interests.end()) interests.erase(found);
  if (operation == EPOLL_CTL_DEL) return {};
  interests.push_back(wanted);
  wake_waiters(kernel, poller);
  return {};
}

CallResult collect_events(Kernel& kernel, const Arguments& arguments) {
  const auto most = static_cast<int>(arguments[2]);
  const Nanoseconds deadline = deadline_in_milliseconds(kernel, arguments[3]);
  require(most > 0, EINVAL);
  const FileId poller = file_of(kernel, arguments[0]);
  std::vector<Interest>& interests = edit_as<OpenFile::Epoll>(kernel, arguments[0], EINVAL).interests;
  const unsigned data_offset = kernel.isa.abi.epoll_data_offset;
  Watch watch{event_of(poller)};
  std::int64_t count = 0;
  auto next = interests.begin();
  for (; next != interests.end() && count < most; ++next) {
    const std::uint32_t events = learn_of(kernel, next->file, events_of(kernel, *next, watch));
    if (events == 0) continue;
    const Address entry = arguments[1] + static_cast<Address>(count++) * (data_offset + 8);
    kernel.put(entry, events);
    kernel.put(entry + data_offset, next->data);
    next->reported = edges_of(kernel, next->file);
    if (next->events & EPOLLONESHOT) next->events = 0;
  }
  if (count == 0) return deadline <= kernel.now() ? CallResult{.idle = true} : wait_for_any(kernel, watch, deadline);
  kernel.pass_through_lock(poller);
  std::ranges::rotate(interests, next);  // Those that found no room come first next time.
  return {count};
}

}  // namespace

bool has_edges_for_room(Kernel& kernel, FileId file) {
  return std::ranges::any_of(*kernel.state.files, [file](const OpenFile& open) {
    const auto* epoll = open.as<OpenFile::Epoll>();
    return epoll && std::ranges::any_of(epoll->interests, [file](const Interest& each) {
             return each.file == file && (each.events & EPOLLOUT) && (each.events & EPOLLET);
           });
  });
}

std::uint32_t readiness_of_epoll(Kernel& kernel, const OpenFile::Epoll& epoll, Watch& watch) {
  std::uint32_t any = 0;
  for (const Interest& interest : epoll.interests) any |= events_of(kernel, interest, watch);
  return any != 0 ? POLLIN | POLLRDNORM : 0;
}

CallTable poll_calls() {
  using enum CallHandler::Ordering;
  using Args = const Arguments&;
  return {
      {"poll", point, [](Kernel& k, Args a) { return poll_files(k, a[0], a[1], deadline_in_milliseconds(k, a[2])); }},
      {"ppoll", point,
       [](Kernel& k, Args a) {
         use_temporary_mask(k, a[3]);
         return with_time_left(k, poll_files(k, a[0], a[1], call_deadline(k, a[2])), a[2], 1);
       }},
      {"select", point,
       [](Kernel& k, Args a) {
         return with_time_left(k, select_files(k, a, call_deadline(k, a[4], false, false, 1000)), a[4], 1000);
       }},
      {"pselect6", point,
       [](Kernel& k, Args a) {
         if (a[5] != 0) use_temporary_mask(k, k.get<Address>(a[5]));
         return with_time_left(k, select_files(k, a, call_deadline(k, a[4])), a[4], 1);
       }},
      {"epoll_create", loads,
       [](Kernel& k, Args) { return CallResult{add_descriptor(k, {OpenFile::Epoll{}, O_RDWR}, 0)}; }},
      {"epoll_create1", loads,
       [](Kernel& k, Args a) { return CallResult{add_descriptor(k, {OpenFile::Epoll{}, O_RDWR}, a[0] & O_CLOEXEC)}; }},
      {"epoll_ctl", point, change_interest},
      {"epoll_wait", point, collect_events},
      {"epoll_pwait", point,
       [](Kernel& k, Args a) {
         use_temporary_mask(k, a[4]);
         return collect_events(k, a);
       }},
  };
}

}  // namespace fastlock::explorer
