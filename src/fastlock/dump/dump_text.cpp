// A thread dump as text. gdb/fastlock_gdb.py prints the same lines.
#include <algorithm>
#include <cstdint>
#include <iomanip>
#include <locale>
#include <map>
#include <sstream>

#include <fastlock/thread_dump.hpp>

namespace fastlock {
namespace {

using Owners = std::map<const Header*, const ThreadDump::Thread*>;

std::string title_of(const ThreadDump::Thread& thread) {
  return (thread.is_fiber ? "fiber " : "thread ") + std::to_string(thread.id);
}

std::string title_of(const ThreadDump& dump, std::uint64_t id) {
  const auto thread = std::ranges::find(dump.threads, id, &ThreadDump::Thread::id);
  return thread != dump.threads.end() ? title_of(*thread) : "thread " + std::to_string(id);
}

void print_activity(std::ostream& out, const ThreadDump::Thread& thread, const Owners& owners) {
  switch (thread.activity) {
    case ThreadDump::Activity::running:
      out << "running";
      break;
    case ThreadDump::Activity::blocked:
      out << "blocked on " << thread.object;
      if (owners.contains(thread.object)) out << ", held by " << title_of(*owners.at(thread.object));
      break;
    case ThreadDump::Activity::waiting:
      out << "waiting on " << thread.object;
      break;
    case ThreadDump::Activity::ended:
      out << "ended";
      break;
  }
  if (thread.timed) out << " (timed)";
  if (thread.approximate) out << " (approximate)";
}

void print_thread(std::ostream& out, const ThreadDump::Thread& thread, const Owners& owners) {
  out << title_of(thread);
  if (!thread.name.empty()) out << ' ' << std::quoted(thread.name);
  if (thread.os_id != 0) out << " (tid " << thread.os_id << ')';
  out << ": ";
  print_activity(out, thread, owners);
  out << '\n';
  for (const ThreadDump::Hold& hold : thread.holds) {
    out << "  holds " << hold.object;
    if (hold.count > 1) out << ", " << hold.count << " times";
    out << '\n';
  }
}

}  // namespace

std::string to_string(const ThreadDump& dump) {
  Owners owners;
  for (const ThreadDump::Thread& thread : dump.threads) {
    for (const ThreadDump::Hold& hold : thread.holds) owners[hold.object] = &thread;
  }
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out << "fastlock thread dump\n";
  for (const ThreadDump::Thread& thread : dump.threads) print_thread(out, thread, owners);
  for (const ThreadDump::Deadlock& cycle : dump.deadlocks) {
    out << "deadlock:\n";
    for (const ThreadDump::Link& link : cycle) {
      out << "  " << title_of(dump, link.thread) << " needs " << link.object << ", held by "
          << title_of(dump, link.owner) << '\n';
    }
  }
  return out.str();
}

}  // namespace fastlock
