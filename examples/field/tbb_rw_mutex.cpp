// Bug: with LL/SC, tbb::rw_mutex::unlock() can look for sleepers before its release is visible, and so wake nobody.
#include <oneapi/tbb/rw_mutex.h>

#include <thread>

int main() {
  tbb::rw_mutex mutex;
  const auto lock_and_unlock = [&] {
    mutex.lock();
    mutex.unlock();
  };
  std::jthread other(lock_and_unlock);
  lock_and_unlock();
}
