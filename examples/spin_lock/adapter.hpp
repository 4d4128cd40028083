// Shows the spin lock to fastlock's suites. Its members already have the names that they expect.
#pragma once

#include "spin_lock.hpp"

using LockAdapter = SpinLock;
