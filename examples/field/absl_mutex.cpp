// Abseil's mutex guards a counter against a writer, a reader and a thread that waits for a condition.
#include <absl/synchronization/mutex.h>

#include <thread>

#include "require.h"

int main() {
  absl::Mutex mutex;
  int count = 0;
  int copy = 0;
  const auto add = [&] {
    absl::MutexLock held(&mutex);
    copy = ++count;
  };
  std::jthread writer(add);
  std::jthread reader_then_writer([&] {
    {
      absl::ReaderMutexLock held(&mutex);
      require(copy == count, "a reader saw half of an update");
    }
    add();
  });
  const auto both_have_added = [&] { return count == 2; };
  absl::MutexLock held(&mutex, absl::Condition(&both_have_added));
  require(copy == 2, "the condition held before the update was whole");
}
