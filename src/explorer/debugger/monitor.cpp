// The commands that follow gdb's `monitor`. They name what gdb cannot: Java's methods and fields.
#include "explorer/debugger/monitor.hpp"

#include "base/table.hpp"
#include "explorer/report/cause.hpp"

namespace fastlock::explorer::debugger {
namespace {

std::string latest_accesses(const Names& names) {
  constexpr std::size_t most = 40;
  std::vector<Strings> rows;
  for (const Event& event : names.log().events()) {
    if (!is_access(event) || names.where(event.site).is_aside || names.is_bookkeeping(event)) continue;
    const std::string seen =
        is_store(event) ? "" : concat(" -> ", names.value(event, event.value), event.missed != 0 ? " OLD" : "");
    rows.push_back({hex(event.site.pc), hex(event.address), describe_access(event, names) + seen});
  }
  if (rows.empty()) return "The schedule has not used any contended memory yet.\n";
  rows.erase(rows.begin(), rows.end() - static_cast<std::ptrdiff_t>(std::min(most, rows.size())));
  rows.insert(rows.begin(), {"instruction", "memory", "access"});
  return in_columns(rows);
}

}  // namespace

std::string run_monitor_command(Playback& playback, ThreadId thread, std::string_view command) {
  const Names names(playback.machine().modules(), playback.log());
  if (trim(command) == "accesses") return latest_accesses(names);
  if (trim(command) != "where") {
    return "monitor accesses   The latest accesses to contended memory, with their addresses\n"
           "monitor where      The stack of the selected thread, with Java's methods\n";
  }
  const Site site = playback.log().site(thread);
  if (site.pc == 0) return concat(thread_name(thread), " has not run yet.\n");
  const std::string stack = names.stack(site);
  return concat(thread_name(thread), " is in ", names.site(site), "\n",
                std::ranges::count(stack, '\n') > 1 ? stack : "");
}

}  // namespace fastlock::explorer::debugger
