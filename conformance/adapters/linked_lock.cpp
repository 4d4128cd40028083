// Hands each call of a LinkedLock on to one user's lock.
#include "adapters/linked_lock.hpp"

#include "adapters/adapter.hpp"

namespace conformance {

struct LinkedLock::Own {
  Adapter lock;
};

struct LinkedLock::Thread::Own {
  Adapter::Thread thread;
};

namespace {

// One of the lock's two exceptions may be a base of the other, or the same. So a wait looks only for the one that
// is right: misuse by a thread with no hold, or else an interrupt.
template <class Wait>
auto wait_on(const Adapter& lock, Wait wait) {
  if (add_holds(&lock, 0) == 0) {
    try {
      return wait();
    } catch (const Adapter::NotOwner&) {
      throw LinkedLock::NotOwner();
    }
  }
  try {
    return wait();
  } catch (const Adapter::Interrupted&) {
    throw LinkedLock::Interrupted();
  }
}

}  // namespace

bool LinkedLock::supports(Features wanted) { return Adapter::supports(wanted); }

LinkedLock::Thread::Thread() : own_(new Own()) {}
LinkedLock::Thread::Thread(const Thread& other) : own_(new Own(*other.own_)) {}
LinkedLock::Thread& LinkedLock::Thread::operator=(const Thread& other) {
  if (this != &other) *own_ = *other.own_;
  return *this;
}
LinkedLock::Thread::~Thread() { delete own_; }
void LinkedLock::Thread::interrupt() const { own_->thread.interrupt(); }

LinkedLock::LinkedLock() : own_(new Own()) {}
LinkedLock::~LinkedLock() { delete own_; }

void LinkedLock::lock() { own_->lock.lock(); }
bool LinkedLock::try_lock() { return own_->lock.try_lock(); }
bool LinkedLock::try_lock_for(std::chrono::nanoseconds timeout) { return own_->lock.try_lock_for(timeout); }
bool LinkedLock::try_lock_until(std::chrono::steady_clock::time_point when) { return own_->lock.try_lock_until(when); }
std::size_t LinkedLock::hold_count() const { return own_->lock.hold_count(); }
bool LinkedLock::is_free() { return own_->lock.is_free(); }

void LinkedLock::unlock() try { own_->lock.unlock(); } catch (const Adapter::NotOwner&) {
  throw NotOwner();
}

void LinkedLock::wait() {
  wait_on(own_->lock, [&] { own_->lock.wait(); });
}

bool LinkedLock::wait_for(std::chrono::nanoseconds timeout) {
  return wait_on(own_->lock, [&] { return own_->lock.wait_for(timeout); });
}

void LinkedLock::notify_one() try { own_->lock.notify_one(); } catch (const Adapter::NotOwner&) {
  throw NotOwner();
}

void LinkedLock::notify_all() try { own_->lock.notify_all(); } catch (const Adapter::NotOwner&) {
  throw NotOwner();
}

std::uint32_t LinkedLock::identity_hash() { return own_->lock.identity_hash(); }

LinkedLock::Thread LinkedLock::current_thread() {
  Thread handle;
  handle.own_->thread = Adapter::current_thread();
  return handle;
}

bool LinkedLock::interrupted() { return Adapter::interrupted(); }

void LinkedLock::set_up(Form form, const BlockHooks& hooks) { Adapter::set_up(form, hooks); }

}  // namespace conformance
