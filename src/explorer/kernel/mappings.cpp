// The system calls that map memory. No address is given out twice, so an access after munmap always faults.
#include <cerrno>

#include "base/text.hpp"
#include "explorer/kernel/kernel.hpp"

namespace fastlock::explorer {
namespace {

constexpr std::uint8_t mapped_as(std::uint64_t protection) {
  const std::uint64_t implied = (protection & PROT_WRITE) ? PROT_READ : 0;
  return static_cast<std::uint8_t>(page::mapped | implied | (protection & (PROT_READ | PROT_WRITE | PROT_EXEC)));
}

}  // namespace

std::optional<Kernel::Result> Kernel::refuse_range(Address address, std::uint64_t size, bool changes_code) const {
  if (address % page::size != 0) return Result{-EINVAL};
  if (address > limits::address_space || size > limits::address_space - address) return Result{-ENOMEM};
  const Segment code = launch_.program->fixed_code();
  if (changes_code && address < code.address + code.size && code.address < address + size)
    return unsupported("a change to the program's own code");
  return std::nullopt;
}

Kernel::Result Kernel::brk(const Arguments& arguments) {
  const Address wanted = arguments[0];
  if (wanted >= layout::heap && wanted <= layout::heap_end) {
    const Address old_end = page::round_up(state.heap_top);
    const Address new_end = page::round_up(wanted);
    if (new_end > old_end) {
      zero_pages(old_end, new_end);
      space_.set_state(old_end, new_end, mapped_as(PROT_WRITE));
    } else {
      space_.set_state(new_end, old_end, page::released);
    }
    state.heap_top = wanted;
  }
  return {static_cast<std::int64_t>(state.heap_top)};
}

Kernel::Result Kernel::mmap(const Arguments& arguments) {
  const auto [hint, length, protection, flags, descriptor, offset] = arguments;
  if (!(flags & MAP_ANONYMOUS)) return {-EBADF};
  if (length == 0) return {-EINVAL};
  const bool fixed = (flags & (MAP_FIXED | MAP_FIXED_NOREPLACE)) != 0;
  const Address begin = fixed ? hint : state.next_mapping;
  if (begin >= limits::address_space || length >= limits::address_space - begin)
    return at_limit("32 GiB of address space");
  if (auto refusal = refuse_range(begin, length, true)) return *refusal;
  const Address end = page::round_up(begin + length);
  for (Address each = begin; (flags & MAP_FIXED_NOREPLACE) && each < end; each += page::size) {
    if (space_.state(each) & page::mapped) return {-EEXIST};
  }
  if (fixed) zero_pages(begin, end);
  space_.set_state(begin, end, mapped_as(protection));
  if (end >= state.next_mapping) state.next_mapping = end + page::size;
  return {static_cast<std::int64_t>(begin)};
}

Kernel::Result Kernel::munmap(const Arguments& arguments) {
  if (arguments[1] == 0) return {-EINVAL};
  if (auto refusal = refuse_range(arguments[0], arguments[1], true)) return *refusal;
  space_.set_state(arguments[0], page::round_up(arguments[0] + arguments[1]), page::released);
  if (log_) note(concat("unmaps ", arguments[1], " bytes at {}"), arguments[0]);
  return {};
}

Kernel::Result Kernel::mprotect(const Arguments& arguments) {
  if (auto refusal = refuse_range(arguments[0], arguments[1], (arguments[2] & PROT_WRITE) != 0)) return *refusal;
  const Address end = page::round_up(arguments[0] + arguments[1]);
  if (!space_.all_mapped(arguments[0], end)) return {-ENOMEM};
  // Taking a permission away from a page in use interrupts every CPU. Runtimes use that in place of membarrier.
  const Address used = space_.next_touched(arguments[0], end);
  if (model_ && used != end && (space_.state(used) & ~mapped_as(arguments[2]) & ~page::touched) != 0)
    model_->synchronize_all();
  space_.set_state(arguments[0], end, mapped_as(arguments[2]));
  return {};
}

Kernel::Result Kernel::madvise(const Arguments& arguments) {
  if (auto refusal = refuse_range(arguments[0], arguments[1], false)) return *refusal;
  const Address end = page::round_up(arguments[0] + arguments[1]);
  if (!space_.all_mapped(arguments[0], end)) return {-ENOMEM};
  constexpr std::uint64_t last_harmless_advice = 23;  // Later ones, such as guard pages, change what an access does.
  if (arguments[2] > last_harmless_advice) return {-EINVAL};
  if (arguments[2] != MADV_DONTNEED) return {};
  if (arguments[0] < limits::image_end) return unsupported("madvise(MADV_DONTNEED) on the program's own segments");
  zero_pages(arguments[0], end);
  return {};
}

Kernel::Result Kernel::mremap(const Arguments& arguments) {
  const Address old_begin = arguments[0];
  if (arguments[3] & ~std::uint64_t{MREMAP_MAYMOVE}) return unsupported("mremap to a chosen address");
  if (arguments[1] == 0 || arguments[2] == 0) return {-EINVAL};
  if (auto refusal = refuse_range(old_begin, arguments[1], true)) return *refusal;
  const Address old_end = page::round_up(old_begin + arguments[1]);
  if (!space_.all_mapped(old_begin, old_end)) return {-EFAULT};
  if (arguments[2] <= old_end - old_begin) {
    space_.set_state(page::round_up(old_begin + arguments[2]), old_end, page::released);
    return {static_cast<std::int64_t>(old_begin)};
  }
  if (!(arguments[3] & MREMAP_MAYMOVE)) return {-ENOMEM};
  Result moved = mmap({0, arguments[2], space_.state(old_begin), MAP_ANONYMOUS, 0, 0});
  if (moved.ending) return moved;
  for (Address from = space_.next_touched(old_begin, old_end); from < old_end;
       from = space_.next_touched(from + page::size, old_end)) {
    put(static_cast<Address>(moved.value) + (from - old_begin), get<std::array<char, page::size>>(from));
  }
  space_.set_state(old_begin, old_end, page::released);
  return moved;
}

}  // namespace fastlock::explorer
