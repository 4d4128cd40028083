// Correct programs on libstdc++'s threads. The first argument names a case.
#include <condition_variable>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <thread>

namespace {

bool threads() {
  std::mutex guard;
  std::condition_variable changed;
  int count = 0;
  const auto add = [&] {
    const std::lock_guard held(guard);
    ++count;
    changed.notify_all();
  };
  std::thread first(add);
  std::thread second(add);
  {
    std::unique_lock held(guard);
    changed.wait(held, [&] { return count == 2; });
  }
  first.join();
  second.join();
  return std::thread::hardware_concurrency() > 1;
}

struct Thrown {
  int value;
};

int throw_and_catch(int value) {
  try {
    throw Thrown{value};
  } catch (const Thrown& caught) {
    return caught.value;
  }
}

bool exceptions() {
  int result = throw_and_catch(1);  // The first throw sorts the unwind tables, which is best done before any thread.
  std::thread other([&] { result += throw_and_catch(2); });
  const int own = throw_and_catch(4);
  other.join();
  return result + own == 7;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return EXIT_FAILURE;
  const bool passed = std::strcmp(argv[1], "exceptions") == 0 ? exceptions() : threads();
  return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
