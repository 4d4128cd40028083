// Two threads write to memory of every kind, and then a check fails, so that the report names it all.
#include <pthread.h>
#include <sys/mman.h>

#include <array>
#include <atomic>
#include <cstdlib>

namespace {

struct Element {
  long key;
  std::atomic<void*> link;
};
struct Counted {
  std::atomic<long> references;
};
struct Monitor : Counted {
  long spare;
  std::atomic<int> state_;
};
struct Places {
  Monitor* monitor;
  Element* first;
  Element* second;
  Element* on_stack;
  Element* of_thread;
  void* untyped;
  void* mapped;
};

Element elements[3];
std::array<std::atomic<int>, 2> hazards;
thread_local Element own;
Places places;

template <typename Value>
[[gnu::noinline]] const char* write_to(Value* element) {
  element->link.store(&elements[1], std::memory_order_relaxed);
  return "";
}

[[gnu::noinline]] void enter(Monitor* monitor) { monitor->state_.store(1, std::memory_order_relaxed); }

void* write_all(void*) {
  hazards[1].store(1, std::memory_order_relaxed);
  enter(places.monitor);
  for (Element* element : {&elements[2], places.first, places.second, places.on_stack, places.of_thread})
    write_to(element);
  static_cast<volatile long*>(places.untyped)[1] = 1;
  static_cast<void* volatile*>(places.mapped)[2] = places.untyped;
  return nullptr;
}

}  // namespace

int main() {
  Element local{};
  void* mapped = mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  places = {new Monitor, new Element, new Element, &local, &own, std::malloc(40), mapped};
  pthread_t thread{};
  pthread_create(&thread, nullptr, write_all, nullptr);
  write_all(nullptr);
  pthread_join(thread, nullptr);
  munmap(mapped, 4096);
  return *static_cast<volatile int*>(mapped);
}
