// HotSpot's locking modes, in the order of -XX:LockingMode, and the one that this VM is seen to use.
package hotspot;

enum LockingMode {
  HEAVY,
  LEGACY,
  LIGHTWEIGHT;

  static final LockingMode IN_FORCE = observe();

  /** The state of a lock that one thread has taken once. */
  static LockState uncontendedState() {
    return IN_FORCE == HEAVY ? LockState.INFLATED : LockState.THIN;
  }

  static int numberInForce() {
    return IN_FORCE.ordinal();
  }

  // Stack-locking replaces the header with an address. Lightweight locking changes only its lock bits.
  private static LockingMode observe() {
    Object object = new Object();
    long free = LockState.headerOf(object);
    synchronized (object) {
      if (LockState.of(object) == LockState.INFLATED) return HEAVY;
      return LockState.headerOf(object) == (free & ~LockState.BITS) ? LIGHTWEIGHT : LEGACY;
    }
  }
}
