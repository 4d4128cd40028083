// Answers gdb's packets about a saved schedule. The appendix "GDB Remote Serial Protocol" of its manual defines them.
#include "explorer/debugger/server.hpp"

#include <istream>
#include <ostream>

#include "explorer/debugger/monitor.hpp"
#include "explorer/debugger/packets.hpp"
#include "explorer/debugger/process_facts.hpp"
#include "explorer/debugger/registers.hpp"

namespace fastlock::explorer::debugger {
namespace {

constexpr const char* unknown_packet = "";
constexpr const char* bad_request = "E01";
constexpr const char* refusal = "E.a replay cannot be changed";
constexpr std::size_t longest_reply = longest_packet / 2 - 32;  // In bytes, each of which may take two.
constexpr std::size_t most_points = 0x10000;
constexpr std::size_t most_open_files = 4096;

// In gdb's own numbering. By default it passes SIGURG on without a word, and stops for the others.
constexpr int no_signal = 0;
constexpr int interrupt_signal = 2;
constexpr int trap_signal = 5;
constexpr int urgent_signal = 16;

bool skip(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string task_of(ThreadId thread) { return hex_digits(Address{first_task} + thread); }

std::string stop_reply(int signal, ThreadId thread, std::string_view reason = "") {
  return concat("T", hex_digits(static_cast<unsigned>(signal), 2), reason, "thread:", task_of(thread), ";");
}

std::string console_line(const std::string& text) { return "O" + to_hex(text + "\n"); }

std::string_view part_of(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
  return bytes.substr(std::min(offset, bytes.size()), std::min(size, longest_reply));
}

// The protocol's `struct stat` is big-endian.
std::string status_of_file(std::uint64_t size) {
  constexpr std::size_t mode_end = 12;
  constexpr std::size_t size_end = 36;
  constexpr std::uint64_t read_only_file = 0100444;
  std::string status(64, '\0');
  for (auto [end, value] : {std::pair{mode_end, read_only_file}, {size_end, size}}) {
    for (; value != 0; value >>= 8) status[--end] = static_cast<char>(value & 0xff);
  }
  return status;
}

std::string file_data(std::string_view bytes) { return concat("F", hex_digits(bytes.size()), ";", escaped(bytes)); }

std::string respond(Server& server, const std::string& packet, std::ostream& messages) {
  std::string bytes;
  for (const std::string& reply : server.answer(packet)) {
    // gdb would only say that it cannot access the memory. Its first write is an empty one, as a probe.
    if (reply == refusal && !packet.ends_with(",0:"))
      messages << "A replay cannot be changed, so gdb may not write or call a function.\n" << std::flush;
    bytes += framed(reply);
  }
  return bytes;
}

}  // namespace

std::string headline_of(const Ending& ending) {
  return concat(is_failure(ending.verdict) ? "FAILED: " : "INCONCLUSIVE: ", printable(ending.what));
}

Strings Server::answer(std::string_view packet) {
  if (packet == "k") {
    finished_ = true;
    return {};
  }
  if (packet != "bc" && packet != "bs" && !packet.starts_with("vCont;") && packet.find_first_of("cCsS") != 0)
    return {answer_at_once(packet)};
  const std::optional<Motion> motion = motion_in(packet);
  return motion ? move(*motion) : Strings{bad_request};
}

std::string Server::answer_at_once(std::string_view packet) {
  if (packet == "?") return stop_reply(trap_signal, navigator_.stop().thread);
  if (packet == "g") return registers_in_hex(playback_, selected_);
  if (packet == "vCont?") return "vCont;c;C;s;S";
  if (packet == "QStartNoAckMode") return "OK";
  if (packet.starts_with("D") || packet.starts_with("vKill")) {
    finished_ = true;
    return "OK";
  }
  if (packet.find_first_of("GMPX") == 0) return refusal;
  if (skip(packet, "m")) return read_memory(packet);
  if (skip(packet, "H")) return select_thread(packet);
  if (skip(packet, "Z")) return change_point(true, packet);
  if (skip(packet, "z")) return change_point(false, packet);
  if (skip(packet, "vFile:")) return file_operation(packet);
  if (skip(packet, "q")) return query(packet);
  if (skip(packet, "T")) {
    const std::optional<ThreadId> thread = thread_named(packet);
    const bool is_listed =
        thread && (*thread == navigator_.stop().thread || !playback_.machine().kernel_state().threads[*thread].exited);
    if (is_listed) attended_ = *thread;
    return is_listed ? "OK" : bad_request;
  }
  return unknown_packet;
}

std::string Server::query(std::string_view packet) {
  if (packet.starts_with("Supported")) {
    return concat("PacketSize=", hex_digits(longest_packet),
                  ";QStartNoAckMode+;swbreak+;hwbreak+;vContSupported+;ReverseContinue+;ReverseStep+"
                  ";qXfer:features:read+;qXfer:auxv:read+;qXfer:exec-file:read+;qXfer:threads:read+");
  }
  if (packet == "C") return "QC" + task_of(navigator_.stop().thread);
  if (packet.starts_with("Attached")) return "0";
  if (skip(packet, "Rcmd,")) return to_hex(run_monitor_command(playback_, attended_, from_hex(packet).value_or("")));
  if (skip(packet, "Xfer:")) return transfer(packet);
  if (skip(packet, "GetTLSAddr:")) {
    const auto fields = hex_numbers(packet, 3);
    const std::optional<ThreadId> thread = thread_named(packet.substr(0, packet.find(',')));
    const auto block = fields && thread ? thread_locals(playback_, *thread, fields->at(2)) : std::nullopt;
    return block && fields ? hex_digits(*block + fields->at(1)) : bad_request;
  }
  return unknown_packet;
}

std::string Server::transfer(std::string_view request) {
  std::string object;
  if (skip(request, "features:read:target.xml:")) {
    object = target_description(*playback_.launch().program->isa);
  } else if (skip(request, "auxv:read::")) {
    object = auxiliary_vector(playback_);
  } else if (skip(request, "threads:read::")) {
    object = thread_list();
  } else if (skip(request, "exec-file:read:")) {
    object = program_path(playback_);
    request.remove_prefix(request.find(':') + 1);
  } else {
    return unknown_packet;
  }
  const auto range = hex_numbers(request, 2);
  if (!range) return bad_request;
  const std::string_view part = part_of(object, range->at(0), range->at(1));
  return (part.data() + part.size() == object.data() + object.size() ? "l" : "m") + escaped(part);
}

// The errors are ENOENT, EBADF, EINVAL, EMFILE and EROFS.
std::string Server::file_operation(std::string_view request) {
  if (skip(request, "setfs:")) return "F0";
  if (skip(request, "open:")) {
    const std::size_t comma = request.find(',');
    const std::optional<std::string> path = from_hex(request.substr(0, comma));
    const auto modes = hex_numbers(request.substr(comma + 1), 2);
    if (!path || !modes) return "F-1,16";
    if (modes->at(0) != 0) return "F-1,1e";
    if (open_files_.size() == most_open_files) return "F-1,18";
    const std::optional<std::string_view> contents = file_contents(playback_, *path);
    if (!contents) return "F-1,2";
    std::uint64_t descriptor = 1;
    while (!open_files_.try_emplace(descriptor, *contents).second) ++descriptor;
    return "F" + hex_digits(descriptor);
  }
  const bool reads = skip(request, "pread:");
  const bool closes = !reads && skip(request, "close:");
  if (!reads && !closes && !skip(request, "fstat:")) return unknown_packet;
  const auto fields = hex_numbers(request, reads ? 3 : 1);
  if (!fields) return "F-1,16";
  const auto file = open_files_.find(fields->at(0));
  if (file == open_files_.end()) return "F-1,9";
  if (reads) return file_data(part_of(file->second, fields->at(2), fields->at(1)));
  if (!closes) return file_data(status_of_file(file->second.size()));
  open_files_.erase(file);
  return "F0";
}

std::optional<ThreadId> Server::thread_named(std::string_view id) const {
  const std::uint64_t number = hex_number(id).value_or(0) - Address{first_task};
  if (number >= limits::threads || !playback_.has_thread(static_cast<ThreadId>(number))) return std::nullopt;
  return static_cast<ThreadId>(number);
}

// A thread that stopped with its last instruction is still listed, or gdb would have none to show.
std::string Server::thread_list() const {
  const std::vector<ThreadId> live = playback_.live_threads();
  std::set<ThreadId> threads(live.begin(), live.end());
  threads.insert(navigator_.stop().thread);
  const KernelState& kernel = playback_.machine().kernel_state();
  std::string text = "<threads>";
  for (const ThreadId thread : threads) {
    const bool waits = std::ranges::count(kernel.run_queue.waits(), thread, &Wait::thread) != 0;
    const char* state = waits ? "blocked" : "";
    if (kernel.threads[thread].exited) state = "ended";
    text += concat("<thread id='", task_of(thread), "' name='", thread_name(thread), "'>", state, "</thread>");
  }
  return text + "</threads>";
}

std::string Server::select_thread(std::string_view request) {
  const bool is_for_motion = skip(request, "c");
  if (!is_for_motion && !skip(request, "g")) return bad_request;
  const std::optional<ThreadId> thread = thread_named(request);
  if (!thread && request != "0" && request != "-1") return bad_request;
  if (is_for_motion) {
    lone_thread_ = thread.value_or(nobody);
  } else {
    attended_ = selected_ = thread.value_or(selected_);
  }
  return "OK";
}

std::string Server::read_memory(std::string_view request) {
  const auto range = hex_numbers(request, 2);
  if (!range) return bad_request;
  attended_ = selected_;
  const Address address = range->at(0) & ~playback_.launch().program->isa->pointer_tag;
  const std::string bytes =
      playback_.machine().memory_seen_by(selected_, address, std::min(range->at(1), longest_reply));
  return bytes.empty() ? bad_request : to_hex(bytes);
}

// Type 1 asks for a hardware breakpoint, which is no different here.
std::string Server::change_point(bool inserts, std::string_view request) {
  const auto fields = hex_numbers(request, 3);
  if (!fields) return bad_request;
  const std::uint64_t type = fields->at(0);
  if (type > 4) return unknown_packet;
  const auto change = [inserts](auto& points, const auto& point) {
    if (inserts && points.size() == most_points) return bad_request;
    if (!inserts) points.erase(point);
    if (inserts) points.insert(point);
    return "OK";
  };
  if (type <= 1) return change(navigator_.breakpoints, fields->at(1));
  const Address address = fields->at(1) & ~playback_.launch().program->isa->pointer_tag;
  if (fields->at(2) > ~address) return bad_request;
  return change(navigator_.watchpoints, Watchpoint{static_cast<Watchpoint::Kind>(type - 2), address, fields->at(2)});
}

// A signal that gdb wants delivered is ignored, and an address to go on from is refused.
std::optional<Motion> Server::motion_in(std::string_view packet) const {
  const auto is_action = [](std::string_view action) {
    return action == "c" || action == "s" || (action.find_first_of("CS") == 0 && hex_number(action.substr(1)));
  };
  const auto is_step = [](std::string_view action) { return action.find_first_of("sS") == 0; };
  if (!skip(packet, "vCont;")) {
    const bool backwards = skip(packet, "b");
    const bool alone = lone_thread_ != nobody;
    if (!is_action(packet) || (alone && !playback_.has_thread(lone_thread_))) return std::nullopt;
    return Motion{alone ? lone_thread_ : attended_, backwards, is_step(packet), alone};
  }
  const std::vector<std::string_view> actions = split(packet, ';');
  if (actions.empty()) return std::nullopt;
  const std::size_t colon = actions.front().find(':');
  const std::string_view action = actions.front().substr(0, colon);
  const bool is_for_all = colon == std::string_view::npos || actions.front().ends_with(":-1");
  const std::optional<ThreadId> thread = is_for_all ? attended_ : thread_named(actions.front().substr(colon + 1));
  if (!thread || !is_action(action)) return std::nullopt;
  return Motion{*thread, false, is_step(action), !is_for_all && actions.size() == 1};
}

Strings Server::move(const Motion& motion) {
  if (!motion.alone && std::exchange(interrupted_, false)) return {stop_reply(interrupt_signal, selected_)};
  navigator_.move(motion);
  const Stop& stop = navigator_.stop();
  attended_ = selected_ = stop.thread;
  switch (stop.reason) {
    case Stop::Reason::step:
      return {stop_reply(trap_signal, stop.thread)};
    case Stop::Reason::breakpoint:
      return {stop_reply(trap_signal, stop.thread, "swbreak:;")};
    case Stop::Reason::watchpoint: {
      constexpr std::array<const char*, 3> names{"watch:", "rwatch:", "awatch:"};
      const char* name = names.at(static_cast<std::size_t>(stop.touched.kind));
      return {stop_reply(trap_signal, stop.thread, concat(name, hex_digits(stop.touched.address), ";"))};
    }
    case Stop::Reason::unseen_store:
      return {console_line(concat(thread_name(stop.thread), " stores to the watched memory here. At the last stop, ",
                                  thread_name(motion.thread), " saw the value from before this store.")),
              stop_reply(no_signal, stop.thread)};
    case Stop::Reason::diversion:
      return {stop_reply(urgent_signal, stop.thread)};
    case Stop::Reason::beginning:
      // gdb does not clear up after leaving a breakpoint, if it is told that the history has ended.
      if (!motion.alone) return {stop_reply(trap_signal, stop.thread, "replaylog:begin;")};
      return {console_line(concat(thread_name(stop.thread), " starts here.")), stop_reply(no_signal, stop.thread)};
    case Stop::Reason::end:
      break;
  }
  return {console_line(concat("The schedule ends here. ", headline_of(playback_.outcome().ending))),
          stop_reply(no_signal, stop.thread)};
}

void serve(const Program& program, const Replay& replay, std::shared_ptr<HostFiles> files, std::istream& in,
           std::ostream& out, std::ostream& messages) {
  // gdb gives up after a few seconds of silence. It ignores a notification that it does not know.
  const auto keep_alive = [&] { out << framed("fastlock:busy", '%') << std::flush; };
  Playback playback(program, replay, std::move(files), {.while_busy = keep_alive});
  messages << headline_of(playback.outcome().ending) + "\n" << std::flush;
  Server server(playback);
  PacketReader reader;
  bool acknowledges = true;
  std::string last_sent;
  for (char byte = 0; !server.is_finished() && out && in.get(byte);) {
    const PacketReader::Found found = reader.take(byte);
    if (found == PacketReader::Found::nothing) continue;
    if (found == PacketReader::Found::interrupt) server.interrupt();
    if (found == PacketReader::Found::request_to_repeat && acknowledges) out << last_sent;
    if (found == PacketReader::Found::damaged) out << (acknowledges ? "-" : framed(bad_request));
    if (found == PacketReader::Found::packet) {
      if (acknowledges) out << '+' << std::flush;
      last_sent = respond(server, reader.packet(), messages);
      out << last_sent;
      if (reader.packet() == "QStartNoAckMode") acknowledges = false;
    }
    out.flush();
  }
}

}  // namespace fastlock::explorer::debugger
