// The state of an object's lock, as the two lowest bits of its header give it in JDK 21.
package hotspot;

enum LockState {
  /** Held with no monitor: stack-locked in the legacy mode, and fast-locked in the lightweight one. */
  THIN,
  UNLOCKED,
  /** It has a monitor, which may be free. */
  INFLATED;

  static final long BITS = 3;

  static LockState of(Object object) {
    return values()[(int) (headerOf(object) & BITS)];
  }

  static native long headerOf(Object object);
}
