// The assertions of the cases.
package hotspot;

final class Check {
  private Check() {}

  static void that(boolean holds, String rule) {
    if (!holds) throw new AssertionError("expected that " + rule);
  }

  static void equal(Object actual, Object expected, String what) {
    if (!expected.equals(actual)) throw new AssertionError(what + " is " + actual + ", not " + expected);
  }

  static void state(Object lock, LockState expected) {
    equal(LockState.of(lock), expected, "the lock's state");
  }

  static void held(Object lock) {
    that(Thread.holdsLock(lock), "this thread holds the lock");
  }

  static void notHeld(Object lock) {
    that(!Thread.holdsLock(lock), "this thread does not hold the lock");
  }

  /** A lock that has only been forgotten, and not released, blocks the other thread for ever. */
  static void free(Object lock) {
    notHeld(lock);
    Actor.start(() -> Locking.passThrough(lock)).finish();
  }

  static void fails(Class<? extends Throwable> expected, Step step) {
    try {
      step.perform();
    } catch (InterruptedException | RuntimeException thrown) {
      if (expected.isInstance(thrown)) return;
      throw new AssertionError("expected " + expected.getName(), thrown);
    }
    throw new AssertionError("expected " + expected.getName());
  }
}
