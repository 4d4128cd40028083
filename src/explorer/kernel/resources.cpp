// What the system grants the process: random bytes, and its limits.
#include <sys/resource.h>

#include <algorithm>

#include "explorer/kernel/kernel.hpp"

namespace fastlock::explorer {

Kernel::Result Kernel::getrandom(const Arguments& arguments) {
  const std::uint64_t size = std::min<std::uint64_t>(arguments[1], limits::mebibyte);
  for_each_cell(arguments[0], size, [this](Address part, unsigned part_size, std::size_t) {
    const std::uint64_t word = mix(++state.random_words);
    copy_out(part, &word, part_size);
  });
  return {static_cast<std::int64_t>(size)};
}

Kernel::Result Kernel::resource_limit(std::uint64_t resource, Address limit) {
  if (limit != 0)
    put(limit, std::array<std::uint64_t, 2>{resource == RLIMIT_STACK ? layout::stack_size : ~0ULL, ~0ULL});
  return {};
}

}  // namespace fastlock::explorer
