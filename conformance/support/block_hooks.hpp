// How a lock under test tells the harness that the calling thread blocks. Any of these may be null.
#pragma once

#include <functional>

namespace conformance {

struct BlockHooks {
  // For a lock that knows: around each block.
  void (*before)() = nullptr;
  void (*after)() = nullptr;
  // For any other lock: before a call that may block, with a way for another thread to see that it has; and after the
  // call, with an empty function.
  void (*expect)(std::function<bool()> has_blocked) = nullptr;
};

}  // namespace conformance
