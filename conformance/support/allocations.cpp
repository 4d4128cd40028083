#include "support/allocations.hpp"

#include <malloc.h>

#include <atomic>
#include <cstdlib>
#include <new>

namespace conformance {
namespace {

thread_local std::size_t allocations = 0;
thread_local std::size_t allocation_limit = SIZE_MAX;
// Relaxed, so that it hides no race from ThreadSanitizer.
constinit std::atomic<std::int64_t> bytes{0};

std::int64_t size_of(void* block) { return static_cast<std::int64_t>(malloc_usable_size(block)); }

void* try_allocate(std::size_t size) {
  if (allocations >= allocation_limit) return nullptr;
  ++allocations;
  void* block = std::malloc(size == 0 ? 1 : size);
  bytes.fetch_add(size_of(block), std::memory_order_relaxed);
  return block;
}

void* allocate(std::size_t size) {
  void* block = try_allocate(size);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

[[gnu::noinline]] void deallocate(void* block) {
  if (block == nullptr) return;
  bytes.fetch_sub(size_of(block), std::memory_order_relaxed);
  std::free(block);
}

}  // namespace

std::size_t allocations_during(const Callback<void()>& body) {
  const std::size_t before = allocations;
  body();
  return allocations - before;
}

std::int64_t live_bytes() { return bytes.load(std::memory_order_relaxed); }

bool runs_out_of_memory(const Callback<void()>& body, std::size_t allowed) {
  struct Limit {
    explicit Limit(std::size_t more) { allocation_limit = allocations + more; }
    ~Limit() { allocation_limit = SIZE_MAX; }
  };
  try {
    const Limit limit(allowed);
    body();
    return false;
  } catch (const std::bad_alloc&) {
    return true;
  }
}

}  // namespace conformance

// Every form, since a sanitizer would supply its own for any that is left out.
void* operator new(std::size_t size) { return conformance::allocate(size); }
void* operator new[](std::size_t size) { return conformance::allocate(size); }
void* operator new(std::size_t size, const std::nothrow_t&) noexcept { return conformance::try_allocate(size); }
void* operator new[](std::size_t size, const std::nothrow_t&) noexcept { return conformance::try_allocate(size); }
void operator delete(void* block) noexcept { conformance::deallocate(block); }
void operator delete[](void* block) noexcept { conformance::deallocate(block); }
void operator delete(void* block, std::size_t) noexcept { conformance::deallocate(block); }
void operator delete[](void* block, std::size_t) noexcept { conformance::deallocate(block); }
void operator delete(void* block, const std::nothrow_t&) noexcept { conformance::deallocate(block); }
void operator delete[](void* block, const std::nothrow_t&) noexcept { conformance::deallocate(block); }
