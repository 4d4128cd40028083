// A small runtime with a copying collector. Its threads lock, hash and wait on objects while those objects move.
//
//   copying_collector [lightweight|heavy]
#include <array>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <mutex>
#include <string_view>
#include <thread>

#include <fastlock/fastlock.hpp>

namespace {

// A thread is either *running*, and may hold raw pointers to objects, or stopped. Objects move only while none runs.
class Safepoints {
 public:
  void stop_running() {
    const std::lock_guard lock(mutex_);
    --running_;
    changed_.notify_all();
  }

  void start_running() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return collectors_ == 0; });
    ++running_;
  }

  // A running thread calls this now and then, to let a collection begin.
  void poll() {
    stop_running();
    start_running();
  }

  // For a running thread.
  template <class Work>
  void stop_the_world(Work work) {
    std::unique_lock lock(mutex_);
    ++collectors_;
    --running_;
    changed_.wait(lock, [&] { return running_ == 0; });
    work();
    --collectors_;
    changed_.notify_all();
    lock.unlock();
    start_running();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  int running_ = 0;
  int collectors_ = 0;
};

struct Object {
  fastlock::Header header;  // Its payload is the object's age: the number of collections that it has survived.
  int value = 0;
  Object* moved_to = nullptr;
};

class Heap {
 public:
  static constexpr std::size_t size = 4;

  Heap() {
    for (std::size_t index = 0; index < size; ++index) handles_[index] = &space_->at(index);
  }

  // The pointer is good until the thread next stops: at a poll, or in a lock or wait call that blocks.
  Object* operator[](std::size_t handle) const { return handles_.at(handle); }

  void collect() {
    auto to_space = std::make_unique<Space>();
    std::size_t used = 0;
    const auto forward = [&](Object* object) {
      if (object->moved_to == nullptr) {
        Object* copy = &to_space->at(size - ++used);
        // In any lock state, the header is eight bytes to copy.
        std::memcpy(static_cast<void*>(copy), object, sizeof(Object));
        object->moved_to = copy;
      }
      return object->moved_to;
    };
    // The header is the first member, so it has the object's address.
    fastlock::visit_roots([&](fastlock::Header* header) {
      ++library_roots;
      return &forward(reinterpret_cast<Object*>(header))->header;
    });
    for (Object*& handle : handles_) handle = forward(handle);
    for (Object& object : *to_space) object.header.set_payload(object.header.payload() + 1);

    // Ruin the old space, so that a stale pointer cannot go unnoticed.
    std::memset(static_cast<void*>(space_.get()), 0xff, sizeof(Space));
    space_ = std::move(to_space);
    ++collections;
  }

  unsigned collections = 0;
  unsigned library_roots = 0;

 private:
  using Space = std::array<Object, size>;
  std::unique_ptr<Space> space_ = std::make_unique<Space>();
  std::array<Object*, size> handles_{};
};

constexpr int threads = 4;
constexpr int rounds = 60;
constexpr std::size_t turn = 0;  // The handle of the object whose value says whose turn it is. The others are counters.

Safepoints safepoints;
Heap heap;

void require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "wrong: %s\n", what);
  std::abort();
}

// A Guard and a predicate wait both keep the object's address, so this code uses neither, and asks the heap each time.
void add_to_counter(std::size_t counter, bool collect) {
  heap[counter]->header.lock();
  const std::uint32_t hash = heap[counter]->header.identity_hash();
  const int seen = heap[counter]->value;
  collect ? safepoints.stop_the_world([] { heap.collect(); }) : safepoints.poll();
  heap[counter]->value = seen + 1;
  require(heap[counter]->header.identity_hash() == hash, "an object keeps its hash");
  heap[counter]->header.unlock();
}

void take_turn(int thread) {
  heap[turn]->header.lock();
  while (heap[turn]->value % threads != thread) heap[turn]->header.wait();
  ++heap[turn]->value;
  heap[turn]->header.notify_all();
  heap[turn]->header.unlock();
}

void mutate(int thread) {
  safepoints.start_running();
  for (int round = 0; round < rounds; ++round) {
    add_to_counter(1 + static_cast<std::size_t>(round) % (Heap::size - 1), round % threads == thread);
    take_turn(thread);
  }
  safepoints.stop_running();
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view mode = argc > 1 ? argv[1] : "lightweight";
  require(mode == "lightweight" || mode == "heavy", "the mode is lightweight or heavy");
  // A thread that blocks on a lock counts as stopped, and does not go on during a collection.
  fastlock::configure({.mode = mode == "heavy" ? fastlock::Mode::heavy : fastlock::Mode::lightweight,
                       .before_block = [] { safepoints.stop_running(); },
                       .after_block = [] { safepoints.start_running(); }});
  {
    std::array<std::jthread, threads> mutators;
    int next = 0;
    for (std::jthread& mutator : mutators) mutator = std::jthread(mutate, next++);
  }

  require(heap[turn]->value == threads * rounds, "every thread has had every turn");
  require(heap[1]->value + heap[2]->value + heap[3]->value == threads * rounds, "no update is lost");
  require(heap.collections == rounds && heap[turn]->header.payload() == rounds, "an object keeps its payload");
  require(heap.library_roots >= rounds, "objects were in use when they moved");
  require(fastlock::stats().live_monitors == 0, "no monitor is left");
  std::printf("%u collections updated %u addresses in the library\n", heap.collections, heap.library_roots);
}
