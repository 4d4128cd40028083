// Programs for gdb to look at. They are built without optimisation, so that each variable has a place.
#include <errno.h>

#include "guest.h"

static atomic_int flags[2];
static int saw[2];
static int counter;
_Thread_local int own_number;  // NOLINT(misc-use-internal-linkage): on Arm and RISC-V, gdb needs its symbol.

// Each thread raises its flag and looks at the other's. Only a missed store lets both see 0.
static void raise_and_look(int me) {
  const int other = 1 - me;
  STORE(&flags[me], 1, relaxed);
  const int seen = LOAD(&flags[other], relaxed);
  saw[me] = seen;
}

static double halve(double value) { return value / 2; }

static void take_part(int me) {
  own_number = 40 + me;
  errno = 70 + me;
  CHECK(halve(5) > 2);
  raise_and_look(me);
}

static void first(void) { take_part(0); }
static void second(void) { take_part(1); }

static void missed_store(void) {
  together(first, second);
  CHECK(saw[0] || saw[1]);
}

static void add_one(int me) {
  counter += 1;
  saw[me] = 1;
}

static void first_adds(void) { add_one(0); }
static void second_adds(void) { add_one(1); }

static void lost_update(void) {
  together(first_adds, second_adds);
  CHECK(counter == 2);
}

static void fails_alone(void) {
  int* volatile nowhere = NULL;
  *nowhere = 1;  // NOLINT(clang-analyzer-core.NullDereference)
}

MAIN(CASE(missed_store), CASE(lost_update), CASE(fails_alone))
