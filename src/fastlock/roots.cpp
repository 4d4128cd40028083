// Lets a collector update the addresses that the library has stored.
#include <mutex>
#include <stdexcept>

#include <fastlock/header.hpp>
#include <fastlock/runtime.hpp>

#include "settings.hpp"
#include "side_table.hpp"
#include "thread/thread_state.hpp"

namespace fastlock_internal {
namespace {

// An exception would leave the table half relinked.
void forward_roots(const std::function<fastlock::Header*(fastlock::Header*)>& forward) noexcept {
  // A Header's only member is its Word.
  const auto moved = [&](Word* word) {
    return reinterpret_cast<Word*>(forward(reinterpret_cast<fastlock::Header*>(word)));
  };
  // The program's threads are stopped, but one may still be ending, and a dump may be in progress.
  const std::lock_guard hold_registry(thread_registry.lock);
  const std::lock_guard hold_table(side_table);
  const auto forward_all = [&](LockStack& stack) {
    stack.for_each_index([&](std::size_t index) { stack.set(index, moved(stack.at(index))); });
  };
  thread_registry.for_each_record([&](ThreadState& thread) {
    if (thread.stack != nullptr) forward_all(*thread.stack);
    forward_all(thread.set_aside);
  });
  side_table.rebuild([&](Monitor& monitor) {
    monitor.object = moved(monitor.object);
    return true;
  });
}

}  // namespace
}  // namespace fastlock_internal

void fastlock::visit_roots(const std::function<Header*(Header*)>& forward) {
  if (fastlock_internal::settings().mode == Mode::legacy) {
    throw std::logic_error("fastlock: legacy mode does not support moving objects; use lightweight or heavy");
  }
  if (!forward) throw std::invalid_argument("fastlock: visit_roots() needs a function");
  fastlock_internal::forward_roots(forward);
}
