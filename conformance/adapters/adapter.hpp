// Defines conformance::Adapter: the lock that the behavioural cases and the scenarios run against.
#pragma once

#ifdef FASTLOCK_ADAPTER_HEADER
#include FASTLOCK_ADAPTER_HEADER  // Defines LockAdapter.

#include "adapters/other_lock.hpp"

namespace conformance {
using Adapter = OtherLock<::LockAdapter, FASTLOCK_ADAPTER_FEATURES>;
}
#elif defined(FASTLOCK_LINKED_LOCK)
#include "adapters/linked_lock.hpp"

namespace conformance {
using Adapter = LinkedLock;
}
#else
#include "adapters/fastlock.hpp"
#endif
