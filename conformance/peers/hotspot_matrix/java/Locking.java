// Every way in which the cases lock. Only this class is compiled, so a case itself has no `synchronized`.
package hotspot;

/**
 * Each method notes its tier as its last step. A compiled frame can fall back to the interpreter, but with on-stack
 * replacement off it cannot go the other way. So a frame that ends as compiled code has been that all along.
 */
final class Locking {
  /** What the counting methods guard. */
  int count;

  /** A method's first call waits for the compiler, but another thread that called it meanwhile would interpret it. */
  static void callEachMethodOnce() {
    Locking lock = new Locking();
    Runnable nothing = () -> {};
    holding(lock, nothing);
    passThrough(lock);
    lock.inMethod(nothing);
    inStaticMethod(nothing);
    holdingInOneFrame(lock, lock, lock, nothing, nothing, nothing);
    holdingToDepth(lock, 2, nothing);
    lock.countInBlocks(1);
    lock.countInMethod(true);
    hashOf(lock);
  }

  static void holding(Object lock, Runnable body) {
    try {
      synchronized (lock) {
        body.run();
      }
    } finally {
      Tier.noteCaller();
    }
  }

  static void passThrough(Object lock) {
    synchronized (lock) {
      // The lock is only taken and released.
    }
    Tier.noteCaller();
  }

  synchronized void inMethod(Runnable body) {
    try {
      body.run();
    } finally {
      Tier.noteCaller();
    }
  }

  static synchronized void inStaticMethod(Runnable body) {
    try {
      body.run();
    } finally {
      Tier.noteCaller();
    }
  }

  /** Takes three locks in one frame. It runs a step with all of them held, one with two, and one with the first. */
  static void holdingInOneFrame(Object a, Object b, Object c, Runnable withAll, Runnable withTwo, Runnable withOne) {
    synchronized (a) {
      synchronized (b) {
        synchronized (c) {
          withAll.run();
        }
        withTwo.run();
      }
      withOne.run();
    }
    Tier.noteCaller();
  }

  /** Takes the lock in each of `depth` frames. On the way out, it counts the frames that still have it. */
  static int holdingToDepth(Object lock, int depth, Runnable innermost) {
    int holders = 0;
    try {
      synchronized (lock) {
        if (depth == 1) {
          innermost.run();
        } else {
          holders = holdingToDepth(lock, depth - 1, innermost);
        }
        return Thread.holdsLock(lock) ? holders + 1 : holders;
      }
    } finally {
      Tier.noteCaller();
    }
  }

  /** Gives up the CPU inside the lock now and then, so that other threads meet a held lock even on one core. */
  void countInBlocks(int rounds) {
    for (int round = 0; round < rounds; ++round) {
      synchronized (this) {
        int seen = count;
        if (round % 128 == 0) Thread.yield();
        count = seen + 1;
      }
    }
    Tier.noteCaller();
  }

  synchronized void countInMethod(boolean yields) {
    int seen = count;
    if (yields) Thread.yield();
    count = seen + 1;
    Tier.noteCaller();
  }

  /** C2 reads the hash of an unlocked object from its header, with no call. */
  static int hashOf(Object object) {
    int hash = System.identityHashCode(object);
    Tier.noteCaller();
    return hash;
  }
}
