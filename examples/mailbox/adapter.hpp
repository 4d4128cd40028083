// Shows the ticket lock to fastlock's suites. Its members already have the names that they expect.
#pragma once

#include "ticket_lock.hpp"

using LockAdapter = TicketLock;
