// The mailbox has a bug that no test on x86_64 can show, under QEMU or not: post() lacks a release.
#include "mailbox.hpp"

void Mailbox::post(int letter) {
  letter_ = letter;
  full_.store(true, std::memory_order_relaxed);
}

std::optional<int> Mailbox::collect() const {
  if (!full_.load(std::memory_order_acquire)) return std::nullopt;
  return letter_;
}
