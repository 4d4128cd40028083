// Abseil's notification carries a question to a thread, and its blocking counter carries the answer back.
#include <absl/synchronization/blocking_counter.h>
#include <absl/synchronization/notification.h>

#include <thread>

#include "require.h"

int main() {
  absl::Notification asked;
  absl::BlockingCounter unanswered(1);
  int question = 0;
  int answer = 0;
  std::jthread worker([&] {
    asked.WaitForNotification();
    answer = question + 1;
    unanswered.DecrementCount();
  });
  question = 1;
  asked.Notify();
  unanswered.Wait();
  require(answer == 2, "the answer is wrong");
}
