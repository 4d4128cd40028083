// Hands one letter from one thread to another.
#pragma once

#include <atomic>
#include <optional>

class Mailbox {
 public:
  void post(int letter);
  std::optional<int> collect() const;

 private:
  int letter_ = 0;
  std::atomic<bool> full_{false};
};
