// Two readers of oneTBB's queuing_rw_mutex both upgrade to writers.
#include <oneapi/tbb/queuing_rw_mutex.h>

#include <thread>

#include "require.h"

int main() {
  tbb::queuing_rw_mutex mutex;
  int count = 0;
  const auto upgrade_and_add = [&] {
    tbb::queuing_rw_mutex::scoped_lock held(mutex, /*write=*/false);
    held.upgrade_to_writer();
    ++count;
  };
  std::thread other(upgrade_and_add);
  upgrade_and_add();
  other.join();
  require(count == 2, "an increment was lost");
}
