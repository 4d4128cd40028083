/* The locking protocol for Spin, under sequential consistency. Each inline has the name of the function that it models.
 *
 * N threads make any legal sequence of calls, of any length, on one object. The thread that drops the
 * last reference under the lock destroys the object straight after its unlock.
 *
 *   -DN=2|3     threads                 -DDEPTH=1|2  most holds per thread
 *   -DWAIT=0|1  wait and notify         -DMOVE=0|1   a collector moves the object once
 *   -DHEAVY=1   Mode::heavy             -DTRAP=n     breaks rule n of docs/protocol.md
 */
#ifndef N
#define N 2
#endif
#ifndef DEPTH
#define DEPTH 2
#endif
#ifndef WAIT
#define WAIT 1
#endif
#ifndef MOVE
#define MOVE 1
#endif
#ifndef HEAVY
#define HEAVY 0
#endif
#ifndef TRAP
#define TRAP 0
#endif

#define UNLOCKED 0
#define FAST     1
#define INFLATED 2
#define NOWHERE  2                /* addresses are 0 and 1 */
#define NOBODY   8                /* thread ids are 0 to N-1 */
#define ANON     9
#define me       _pid
#define ME       (1 << _pid)      /* sets of threads are bit masks */
#define ALL      ((1 << N) - 1)

byte header = UNLOCKED;           /* the lock byte */
bool bucket[2];                   /* bucket locks, by address */
bool permit[N];                   /* parkers */

/* The monitor. The bucket lock guards all of it. */
byte object = NOWHERE;            /* the table key; NOWHERE while the monitor is free */
byte owner = NOBODY, successor = NOBODY;
byte holds;
byte entrants, waiters;           /* sets, so that every queue order is covered */

/* For the checks only. */
byte here = 0;                    /* the object's true address; NOWHERE once destroyed */
byte references = N;
byte inside;                      /* threads that believe they hold the lock */
byte valid;                       /* threads whose monitor pointer is newer than the last free */
byte stopped = ALL;               /* threads between calls, or parked inside the blocking hooks */
byte finished;

#define TOUCH_OBJECT  assert(addr == here)
#define TOUCH_MONITOR assert(valid & ME)

inline choose(set, t) {
  if
  :: set & 1 -> t = 0
  :: set & 2 -> t = 1
  :: set & 4 -> t = 2
  fi
}

/* Steps are merged only where they touch data that is private or guarded by the bucket lock.
 * No merged step has two accesses that can race. */
inline take_bucket() { atomic { !bucket[addr] -> bucket[addr] = true } }

/* MonitorAccess's constructor. */
inline access() {
  atomic { !bucket[addr] -> bucket[addr] = true; if :: object == addr -> valid = valid | ME :: else fi }
}

inline drop_bucket() {
  atomic { assert(object != addr || owner != NOBODY || entrants || waiters); bucket[addr] = false }  /* none is idle */
  atomic {
    if
    :: wake != NOBODY ->
       assert(TRAP != 8 || !(finished & (1 << wake)));
       permit[wake] = true; wake = NOBODY
    :: else
    fi
  }
  atomic { if :: early != NOBODY -> permit[early] = true; early = NOBODY :: else fi }
}

inline join() {
  atomic {
    if
    :: object != addr ->
       TOUCH_OBJECT; assert(header != INFLATED && object == NOWHERE);
       object = addr; owner = NOBODY; valid = valid | ME
    :: else
    fi
  }
}

/* Its CAS retries until one wins, which is one step. */
inline inflate_header() {
  atomic {
    TOUCH_OBJECT; TOUCH_MONITOR; assert(header == INFLATED || owner == NOBODY);
    if :: header == FAST && !(TRAP == 4 && successor == me) -> owner = ANON :: else fi;
    header = INFLATED
  }
}

inline claim() {
  if
  :: object == addr && owner == me
  :: else -> join(); inflate_header(); atomic { assert(owner == ANON); owner = me; holds = stack; stack = 0 }
  fi
}

inline clear_lock_byte() { atomic { TOUCH_OBJECT; header = UNLOCKED } }

inline free_monitor() {
  atomic { TOUCH_MONITOR; assert(successor == NOBODY); object = NOWHERE; owner = NOBODY; holds = 0; valid = 0 }
}

inline hand_over() {
  atomic {
    TOUCH_MONITOR; owner = NOBODY; holds = 0;
    if :: successor == NOBODY && entrants != 0 -> choose(entrants, wake); successor = wake :: else fi;
    if :: choose(entrants, early) :: true fi     /* any entrant stands for a notified one */
  }
}

inline release() {
  if
  :: entrants || waiters ->
     hand_over();
     if :: (waiters == 0 || TRAP == 5) && !HEAVY -> clear_lock_byte() :: else fi
  :: else -> free_monitor(); clear_lock_byte()
  fi
#if TRAP == 6
  TOUCH_OBJECT
#endif
}

/* The outcome is chosen before the thread blocks, so a time-out never hides a lost wake-up. */
inline park() {
  drop_bucket();
  atomic {
    stopped = stopped | ME;
    if
    :: true -> permit[me] -> permit[me] = false
    :: true                       /* a time-out, an interrupt or a spurious return */
    :: true -> permit[me] = false /* the same, and it drops a permit that comes just then */
    fi
  }
  atomic { stopped = stopped & ~ME; TOUCH_MONITOR; addr = (TRAP == 7 -> addr : object); TOUCH_OBJECT }
  take_bucket()
}

/* Leaves the caller the owner, unless it gives up. */
inline contend(may_give_up) {
  do
  :: if :: inflate_header() :: TRAP == 2 && may_give_up && (entrants & ME) -> break fi;
     atomic { successor = (successor == me && (TRAP != 3 || owner == NOBODY) -> NOBODY : successor) }
     if
     :: atomic { owner == NOBODY -> owner = me } break
     :: owner != NOBODY && may_give_up -> break
     :: atomic { owner != NOBODY -> entrants = entrants | ME } park()
     fi
  od;
  atomic { TOUCH_MONITOR; entrants = entrants & ~ME }
}

inline acquired() { assert(inside == 0); inside++ }

active [N] proctype Thread() {
  byte addr;                      /* `this` */
  byte stack;                     /* lock-stack entries for the object */
  byte depth;                     /* holds, as the caller counts them */
  byte wake = NOBODY, early = NOBODY;
  bool leaving, destroy;

idle:
  atomic { stopped = stopped | ME; valid = valid & ~ME; addr = 0 }
  atomic {
    stopped = stopped & ~ME; addr = here;
    if
    :: depth < DEPTH -> goto lock
    :: depth > 1 -> goto unlock
    :: depth == 1 -> inside--; goto unlock
    :: depth == 1 -> inside--; references--; leaving = true; destroy = (references == 0); goto unlock
    :: depth == 0 -> references--; goto done
    :: stack > 0 -> goto make_room
    :: WAIT && depth > 0 -> inside--; goto wait
    :: WAIT && depth > 0 -> goto notify
    fi
  }

lock:                             /* lock, try_lock and the timed forms */
  if
  :: stack > 0 -> stack++; goto locked                                          /* on top of the stack */
  :: stack > 0 -> access(); claim(); holds++; drop_bucket(); goto locked        /* A,B,A or overflow */
  :: atomic { !HEAVY && stack == 0 && header == UNLOCKED -> TOUCH_OBJECT; header = FAST; stack = 1 } goto locked
  :: atomic { stack == 0 && (HEAVY || header != UNLOCKED) -> TOUCH_OBJECT }
  fi;
  access();                       /* enter_monitor */
  if
  :: atomic { object == addr && owner == me -> holds++ } drop_bucket(); goto locked
  :: atomic { !(object == addr && owner == me) && header == FAST -> TOUCH_OBJECT } drop_bucket(); goto idle
  :: !(object == addr && owner == me)
  fi;
  join(); contend(true);
  if
  :: atomic { owner == me -> holds = 1 } drop_bucket()
  :: else ->
     if :: TRAP == 1 && owner == ANON && !entrants && !waiters -> free_monitor(); clear_lock_byte() :: else fi;
     drop_bucket(); goto idle
  fi;
locked:
  atomic { if :: depth == 0 -> acquired() :: else fi; depth++; goto idle }

make_room:                        /* for another object, on a full lock stack */
  access(); claim(); drop_bucket(); goto idle;

unlock:
  if
  :: stack > 1 -> stack--; goto unlocked
  :: atomic { stack == 1 && header == FAST -> TOUCH_OBJECT; header = UNLOCKED; stack = 0 } goto unlocked
  :: atomic { stack == 0 || (stack == 1 && header != FAST) -> TOUCH_OBJECT }
  fi;
  access();                       /* exit_monitor */
  assert(object == addr);         /* so unlock never allocates */
  claim();
  if :: atomic { holds > 1 -> holds-- } :: else -> release() fi;
  drop_bucket();
unlocked:
  atomic {
    depth--;
    if :: destroy -> here = NOWHERE :: else fi;
    if :: leaving -> goto done :: else -> goto idle fi
  }

wait:                             /* wait_as_owner */
  access(); claim();
  atomic { assert(holds == depth); waiters = waiters | ME }
  release();
  do
  :: park();
     if
     :: waiters & ME                                                      /* spurious */
     :: atomic { waiters & ME -> waiters = waiters & ~ME } break          /* timed out or interrupted */
     :: else -> break                                                     /* notified */
     fi
  od;
  contend(false);
  atomic { holds = depth; acquired() }
  drop_bucket(); goto idle;

notify:                           /* notify_all is this, repeated */
  if
  :: atomic { stack > 0 -> assert(waiters == 0) } goto idle
  :: else
  fi;
  access();
  atomic {
    TOUCH_MONITOR; assert(owner == me);
    if
    :: waiters != 0 ->
       choose(waiters, wake);
       waiters = waiters & ~(1 << wake); entrants = entrants | (1 << wake); wake = NOBODY
    :: else
    fi
  }
  drop_bucket(); goto idle;

done:
  atomic {
    finished = finished | ME; stopped = stopped | ME; valid = valid & ~ME;
    addr = 0; leaving = false; destroy = false
  }
}

/* The collector, and the checks for when no thread can move. */
active proctype World() {
  do
  :: atomic {
       MOVE && here == 0 && stopped == ALL ->
       assert(!bucket[0] && !bucket[1]);
       here = 1; object = (object == 0 -> 1 : object)
     }
  :: timeout -> break
  od;
  atomic {
    assert((finished | waiters) == ALL);                     /* no deadlock or lost wake-up */
    assert(owner == NOBODY && entrants == 0 && !bucket[0] && !bucket[1]);
    assert(waiters != 0 || (object == NOWHERE && header == UNLOCKED))
  }
}
