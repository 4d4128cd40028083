// The C interface to threads and to the process as a whole.
#include <cstring>
#include <functional>
#include <new>
#include <vector>

#include <fastlock/fastlock.h>
#include <fastlock/fastlock.hpp>

#include "c/c_status.hpp"
#include "c/c_thread.hpp"

namespace {

using fastlock::ThreadHandle;
using fastlock_internal::handle_of;
using fastlock_internal::non_null;
using fastlock_internal::with_status;

static_assert(FASTLOCK_MODE_LIGHTWEIGHT == static_cast<int>(fastlock::Mode::lightweight) &&
              FASTLOCK_MODE_LEGACY == static_cast<int>(fastlock::Mode::legacy) &&
              FASTLOCK_MODE_HEAVY == static_cast<int>(fastlock::Mode::heavy));

std::function<void()> hook(void (*function)(void*), void* context) {
  if (function == nullptr) return nullptr;
  return [=] { function(context); };
}

}  // namespace

fastlock_status fastlock_current_thread(fastlock_thread* thread) noexcept {
  return with_status([&] {
    fastlock_thread& result = non_null(thread, "thread");
    result = fastlock_internal::c_handle_of(ThreadHandle::current());
  });
}

uint64_t fastlock_thread_id(fastlock_thread thread) noexcept { return handle_of(thread).id(); }

void fastlock_interrupt(fastlock_thread thread) noexcept { handle_of(thread).interrupt(); }

bool fastlock_interrupted() noexcept { return fastlock::interrupted(); }

fastlock_status fastlock_configure(const fastlock_options* options) noexcept {
  return with_status([&] {
    const fastlock_options& given = non_null(options, "options");
    fastlock::configure({.mode = static_cast<fastlock::Mode>(given.mode),
                         .verify_heavy = given.verify_heavy,
                         .before_block = hook(given.before_block, given.context),
                         .after_block = hook(given.after_block, given.context)});
  });
}

fastlock_status fastlock_visit_roots(fastlock_header* (*forward)(fastlock_header*, void*), void* context) noexcept {
  return with_status([&] {
    non_null(forward, "forward");
    fastlock::visit_roots([=](fastlock::Header* header) {
      return reinterpret_cast<fastlock::Header*>(forward(reinterpret_cast<fastlock_header*>(header), context));
    });
  });
}

fastlock_stats fastlock_get_stats() noexcept {
  const fastlock::Stats stats = fastlock::stats();
  const auto& [contention, wait, overflow, reentry, mode, header_write, unlock] = stats.inflations;
  return {stats.live_monitors,
          {contention, wait, overflow, reentry, mode, header_write, unlock},
          stats.deflations,
          stats.slow_path_entries};
}

fastlock_status fastlock_thread_dump(char** text) noexcept {
  return with_status([&] {
    char*& result = non_null(text, "text");
    char* copy = strdup(to_string(fastlock::thread_dump()).c_str());
    if (copy == nullptr) throw std::bad_alloc();
    result = copy;
  });
}

fastlock_status fastlock_find_deadlocks(void (*found)(const fastlock_deadlock_link*, size_t, void*),
                                        void* context) noexcept {
  return with_status([&] {
    non_null(found, "found");
    for (const fastlock::ThreadDump::Deadlock& cycle : fastlock::find_deadlocks()) {
      std::vector<fastlock_deadlock_link> links;
      for (const fastlock::ThreadDump::Link& link : cycle) {
        links.push_back({link.thread, reinterpret_cast<const fastlock_header*>(link.object), link.owner});
      }
      found(links.data(), links.size(), context);
    }
  });
}
