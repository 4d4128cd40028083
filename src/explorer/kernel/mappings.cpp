// Keeps track of a process's mappings, and of the files behind them.
#include "explorer/kernel/mappings.hpp"

#include <cerrno>

#include "explorer/kernel/io/system_files.hpp"

namespace fastlock::explorer {
namespace {

Mapping from_offset(Mapping mapping, std::uint64_t offset) {
  mapping.bytes.remove_prefix(std::min<std::size_t>(offset, mapping.bytes.size()));
  mapping.offset += offset;
  return mapping;
}

void forget_mappings(Kernel& kernel, Address begin, Address end) {
  const Mappings& known = *kernel.process().mappings;
  if (!mapping_at(kernel.process(), begin) && known.lower_bound(begin) == known.lower_bound(end)) return;
  for (const auto& [start, mapping] : Mappings(known)) {
    if (start >= end || mapping.end <= begin) continue;
    if (mapping.is_shared && mapping.inode != no_inode) update_file_from_mappings(kernel, mapping.inode);
    Mappings& mappings = kernel.process().mappings.edit();
    mappings.erase(start);
    if (start < begin) (mappings[start] = mapping).end = begin;
    if (mapping.end > end) mappings[end] = from_offset(mapping, end - start);
  }
}

// Calls `visit(address, offset, size)` for what each shared mapping of a file has of one of its parts.
template <typename Visit>
void for_each_shared_mapping(Kernel& kernel, InodeId inode, FilePart part, bool only_writable, Visit visit) {
  const std::uint64_t part_end = std::min((*kernel.state.tree)[inode].facts.size, part.offset + part.size);
  for (const auto& [begin, mapping] : *kernel.process().mappings) {
    const std::uint64_t first = std::max(part.offset, mapping.offset);
    const std::uint64_t last = std::min(part_end, mapping.offset + (mapping.end - begin));
    if (mapping.inode == inode && mapping.is_shared && (mapping.may_write || !only_writable) && first < last)
      visit(begin + (first - mapping.offset), first, last - first);
  }
}

}  // namespace

const Mappings::value_type* mapping_at(const KernelState::Process& process, Address address) {
  const auto after = process.mappings->upper_bound(address);
  return after != process.mappings->begin() && address < std::prev(after)->second.end ? &*std::prev(after) : nullptr;
}

std::string_view backing_of(const KernelState::Process& process, Address page) {
  const auto* found = mapping_at(process, page);
  return found ? from_offset(found->second, page - found->first).bytes : std::string_view();
}

Address end_of_range(Kernel& kernel, Address begin, std::uint64_t size) {
  const Address most = kernel.launch.revision.address_space;
  require(begin % page::size == 0, EINVAL);
  require(begin <= most && size <= most - begin, ENOMEM);
  return page::round_up(begin + size);
}

Address fresh_range(Kernel& kernel, std::uint64_t size) {
  Address& next = kernel.process().next_mapping;
  for (;;) {
    if (next >= layout::signal_return || size >= layout::signal_return - next)
      reach_limit(concat(limits::address_space >> 30, " GiB of address space"));
    const Address begin = next;
    const Address end = page::round_up(begin + size);
    const Address used = kernel.space().next_with(page::mapped | page::released, begin, end);
    next = used + page::size;
    if (used == end) return begin;
  }
}

void reset_pages(Kernel& kernel, Address begin, Address end) {
  AddressSpace& space = kernel.space();
  for (begin = space.next_touched(begin, end); begin < end; begin = space.next_touched(begin + page::size, end)) {
    std::string bytes(space.backing(begin).substr(0, page::size));
    bytes.resize(page::size);
    kernel.poke(begin, bytes);
  }
}

void map_range(Kernel& kernel, Address begin, Address end, std::uint8_t state, std::optional<Mapping> mapping) {
  forget_mappings(kernel, begin, end);
  if (mapping) (kernel.process().mappings.edit()[begin] = *mapping).end = end;
  if (state & page::mapped) reset_pages(kernel, begin, end);
  kernel.space().set_state(begin, end, state);
}

void mark_ends_of_files(Kernel& kernel, Address begin, Address end) {
  for (const auto& [start, mapping] : *kernel.process().mappings) {
    if (mapping.inode == no_inode || start >= end || mapping.end <= begin) continue;
    const std::uint64_t size = (*kernel.state.tree)[mapping.inode].facts.size;
    const Address last = std::min(mapping.end, start + page::round_up(size - std::min(size, mapping.offset)));
    kernel.space().set_beyond_file(start, last, false);
    kernel.space().set_beyond_file(last, mapping.end, true);
  }
}

void update_file_from_mappings(Kernel& kernel, InodeId inode, FilePart part) {
  if (kernel.self().process != 0) return;  // A child cannot use them.
  SystemFiles source(kernel);
  for_each_shared_mapping(kernel, inode, part, true, [&](Address address, std::uint64_t offset, std::uint64_t size) {
    kernel.state.tree.edit().write(source, inode, offset, kernel.peek(address, size));
  });
}

void update_mappings_from_file(Kernel& kernel, InodeId inode, FilePart part) {
  for (const auto& [begin, mapping] : *kernel.process().mappings) {
    if (mapping.inode == inode) mark_ends_of_files(kernel, begin, mapping.end);
  }
  SystemFiles source(kernel);
  for_each_shared_mapping(kernel, inode, part, false, [&](Address address, std::uint64_t offset, std::uint64_t size) {
    if (kernel.self().process != 0) unsupported("a child process that writes to a file which its parent has mapped");
    kernel.poke(address, kernel.state.tree->contents(source, inode).substr(offset, size));
  });
}

}  // namespace fastlock::explorer
