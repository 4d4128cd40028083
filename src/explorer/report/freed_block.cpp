// Tells the story of the block that a schedule used after it was freed.
#include "explorer/report/freed_block.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace fastlock::explorer {

std::string stacks_of_freed_block(const Names& names) {
  const EventLog& log = names.log();
  const std::optional<Event>& logged = log.misuse();
  if (!logged) return "";
  const Event& misuse = *logged;
  std::string text = concat(thread_name(misuse.thread), misuse.is_of_block ? " freed " : " used ", names.memory(misuse),
                            misuse.is_of_block ? " again" : "", " in:\n", names.stack(misuse.site));
  if (misuse.missed != 0) {
    const auto access = std::ranges::find_if(log.events(), [&](const Event& event) {
      return event.serial == misuse.missed && (is_store(event) || event.kind == Event::Kind::delay);
    });
    text = access == log.events().end()
               ? ""
               : concat(thread_name(access->thread), is_store(*access) ? " stored to " : " loaded from ",
                        names.memory(*access), ", too late, in:\n", names.stack(access->site));
  }
  const MemoryLog::Region& block = log.memory()[misuse.origin.region];
  if (block.freed.thread == nobody) return text + "\n";
  const std::string name = names.memory({.address = block.begin, .origin = misuse.origin, .is_of_block = true});
  return concat(text, thread_name(block.freed.thread), " freed ", name, " in:\n", names.stack(block.freed.site),
                thread_name(block.made.thread), " allocated it in:\n", names.stack(block.made.site), "\n");
}

std::optional<FreedBlock> find_freed_block(std::span<const Event* const> events, const EventLog& log) {
  const std::optional<Event>& logged = log.misuse();
  if (!logged) return std::nullopt;
  const Event& misuse = *logged;
  std::size_t last = events.size() - 1;
  while (events[last]->kind != Event::Kind::note) --last;
  FreedBlock found{last, {}, {}, {}};
  for (std::size_t i = 0; i < last; ++i) {
    const Event& event = *events[i];
    if (event.is_of_block) (found.allocation ? found.free : found.allocation) = i;
    if (event.kind == Event::Kind::load && event.thread == misuse.thread &&
        event.value_origin.region == misuse.origin.region)
      found.pointer = i;
  }
  return found;
}

}  // namespace fastlock::explorer
