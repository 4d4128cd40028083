// What runs a Java method, and a count of the frames that each has run. tier_probe.cpp has the native methods.
package hotspot;

enum Tier {
  INTERPRETER,
  C1,
  C2,
  UNKNOWN;

  /** Counts the caller's frame under the tier that is running it at this moment. */
  static native void noteCaller();

  /** The frames that were counted since the last call. */
  int takeCount() {
    return takeCount(ordinal());
  }

  private static native int takeCount(int tier);
}
