// Concurrency Kit's ticket, MCS and reader-writer locks each guard a counter.
#include <ck_rwlock.h>
#include <ck_spinlock.h>

#include "field.h"

static ck_spinlock_ticket_t ticket_lock = CK_SPINLOCK_TICKET_INITIALIZER;
static ck_spinlock_mcs_t mcs_lock = CK_SPINLOCK_MCS_INITIALIZER;
static ck_rwlock_t rw_lock = CK_RWLOCK_INITIALIZER;
static int count;
static int copy;

static void add_under_ticket(void) {
  ck_spinlock_ticket_lock(&ticket_lock);
  ++count;
  ck_spinlock_ticket_unlock(&ticket_lock);
}

static void add_under_mcs(void) {
  ck_spinlock_mcs_context_t node;
  ck_spinlock_mcs_lock(&mcs_lock, &node);
  ++count;
  ck_spinlock_mcs_unlock(&mcs_lock, &node);
}

static void add_as_writer(void) {
  ck_rwlock_write_lock(&rw_lock);
  copy = ++count;
  ck_rwlock_write_unlock(&rw_lock);
}

static void compare_as_reader(void) {
  ck_rwlock_read_lock(&rw_lock);
  require(copy == count, "a reader saw half of an update");
  ck_rwlock_read_unlock(&rw_lock);
}

int main(void) {
  run_two(add_under_ticket, add_under_ticket);
  require(count == 2, "the ticket lock lost an increment");
  run_two(add_under_mcs, add_under_mcs);
  require(count == 4, "the MCS lock lost an increment");
  copy = count;
  run_three(add_as_writer, add_as_writer, compare_as_reader);
  require(count == 6, "the reader-writer lock lost an increment");
}
