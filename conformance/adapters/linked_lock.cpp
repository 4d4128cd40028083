// Hands each call of a LinkedLock on to one user's lock.
#include "adapters/linked_lock.hpp"

#include <memory>
#include <new>

#include "adapters/adapter.hpp"

namespace conformance {
namespace {

template <class Object, class Place>
constexpr bool fits = sizeof(Object) <= sizeof(Place) && alignof(Object) <= alignof(Place);

template <class Object, class Place, class... Arguments>
void make_in(Place& room, const Arguments&... arguments) {
  if constexpr (fits<Object, Place>) {
    new (room.bytes) Object(arguments...);
  } else {
    new (room.bytes) Object*(new Object(arguments...));
  }
}

template <class Object, class Place>
Object& found_in(Place& room) {
  if constexpr (fits<Object, Place>) {
    return *std::launder(reinterpret_cast<Object*>(room.bytes));
  } else {
    return **std::launder(reinterpret_cast<Object**>(room.bytes));
  }
}

template <class Object, class Place>
void destroy_in(Place& room) {
  if constexpr (fits<Object, Place>) {
    std::destroy_at(&found_in<Object>(room));
  } else {
    delete &found_in<Object>(room);
  }
}

// One exception may be a base of the other, or the same, so only the call that may throw each kind looks for it.
template <class Own, class Shared, class Call>
auto throwing(Call call) {
  try {
    return call();
  } catch (const Own&) {
    throw Shared();
  }
}

template <class Call>
auto as_owner(Call call) {
  return throwing<Adapter::NotOwner, LinkedLock::NotOwner>(call);
}

// A wait by a thread with no hold is misuse, and any other may be interrupted.
template <class Call>
auto as_waiter(const Adapter& lock, Call call) {
  return add_holds(&lock, 0) == 0 ? as_owner(call) : throwing<Adapter::Interrupted, LinkedLock::Interrupted>(call);
}

}  // namespace

bool LinkedLock::supports(Features wanted) { return Adapter::supports(wanted); }

LinkedLock::Thread::Thread() { make_in<Adapter::Thread>(room_); }
LinkedLock::Thread::Thread(const Thread& other) { make_in<Adapter::Thread>(room_, found_in<Adapter::Thread>(other.room_)); }
LinkedLock::Thread& LinkedLock::Thread::operator=(const Thread& other) {
  if (this != &other) found_in<Adapter::Thread>(room_) = found_in<Adapter::Thread>(other.room_);
  return *this;
}
LinkedLock::Thread::~Thread() { destroy_in<Adapter::Thread>(room_); }
void LinkedLock::Thread::interrupt() const { found_in<Adapter::Thread>(room_).interrupt(); }

LinkedLock::LinkedLock() { make_in<Adapter>(room_); }
LinkedLock::~LinkedLock() { destroy_in<Adapter>(room_); }

void LinkedLock::lock() { found_in<Adapter>(room_).lock(); }
bool LinkedLock::try_lock() { return found_in<Adapter>(room_).try_lock(); }
bool LinkedLock::try_lock_for(std::chrono::nanoseconds timeout) { return found_in<Adapter>(room_).try_lock_for(timeout); }
bool LinkedLock::try_lock_until(std::chrono::steady_clock::time_point when) {
  return found_in<Adapter>(room_).try_lock_until(when);
}
void LinkedLock::unlock() {
  as_owner([&] { found_in<Adapter>(room_).unlock(); });
}
std::size_t LinkedLock::hold_count() const { return found_in<Adapter>(room_).hold_count(); }
bool LinkedLock::is_free() { return found_in<Adapter>(room_).is_free(); }

void LinkedLock::wait() {
  auto& lock = found_in<Adapter>(room_);
  as_waiter(lock, [&] { lock.wait(); });
}
bool LinkedLock::wait_for(std::chrono::nanoseconds timeout) {
  auto& lock = found_in<Adapter>(room_);
  return as_waiter(lock, [&] { return lock.wait_for(timeout); });
}
void LinkedLock::notify_one() {
  as_owner([&] { found_in<Adapter>(room_).notify_one(); });
}
void LinkedLock::notify_all() {
  as_owner([&] { found_in<Adapter>(room_).notify_all(); });
}

std::uint32_t LinkedLock::identity_hash() { return found_in<Adapter>(room_).identity_hash(); }

LinkedLock::Thread LinkedLock::current_thread() {
  Thread thread;
  found_in<Adapter::Thread>(thread.room_) = Adapter::current_thread();
  return thread;
}
bool LinkedLock::interrupted() { return Adapter::interrupted(); }

void LinkedLock::set_up(bool use_scoped_form, const BlockHooks& hooks) { Adapter::set_up(use_scoped_form, hooks); }

}  // namespace conformance
