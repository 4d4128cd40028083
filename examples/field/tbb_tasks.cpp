// A task group of oneTBB waits for its tasks, and then sees what they wrote.
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include "require.h"

int main() {
  int left = 0;
  int right = 0;
  tbb::task_arena two_threads(2);
  two_threads.execute([&] {
    tbb::task_group group;
    group.run([&] { left = 1; });
    group.run([&] { right = 2; });
    group.wait();
  });
  require(left + right == 3, "a task's result is missing");
}
