// An object's identity hash shares its header with the lock, and never changes.
package hotspot;

import static hotspot.Locking.hashOf;
import static hotspot.Locking.holding;

import java.util.ArrayList;
import java.util.List;

final class HashCases {
  private HashCases() {}

  /** Checks that each call gives the hash that the first one gave. */
  private static final class SameHash implements Runnable {
    final Object lock = new Object();
    private Integer first;

    @Override
    public void run() {
      int hash = hashOf(lock);
      if (first == null) first = hash;
      Check.that(hash != 0, "a hash is not 0, which stands for none");
      Check.equal(hash, first, "the hash");
    }

    void checkWhileHeld() {
      run();
      Check.held(lock);
    }

    void checkInEveryState() {
      run();
      holding(lock, Step.of(() -> {
        checkWhileHeld();
        holding(lock, this::checkWhileHeld);
        lock.wait(1);
        checkWhileHeld();
      }));
      run();
      Actor.await(() -> LockState.of(lock) == LockState.UNLOCKED);
      run();
      Check.free(lock);
    }
  }

  public static void aHashFromBeforeTheLockIsKeptInEveryState() {
    new SameHash().checkInEveryState();
  }

  public static void aHashDoesNotStopALockFromBeingThin() {
    SameHash hash = new SameHash();
    hash.run();
    holding(hash.lock, () -> {
      hash.run();
      Check.state(hash.lock, LockingMode.uncontendedState());
    });
    hash.run();
  }

  public static void theHoldersFirstHashIsKept() {
    for (int depth = 1; depth <= 2; ++depth) {
      SameHash hash = new SameHash();
      Check.equal(Locking.holdingToDepth(hash.lock, depth, hash), depth, "the number of holds");
      hash.checkInEveryState();
    }
  }

  public static void anotherThreadHashesAHeldLockWithoutWaitingForIt() {
    SameHash hash = new SameHash();
    holding(hash.lock, () -> {
      Actor.start(hash).finish();
      hash.checkWhileHeld();
    });
    hash.checkInEveryState();
  }

  public static void theFirstHashOfAContendedLockIsKept() {
    SameHash hash = new SameHash();
    List<Actor> contenders = new ArrayList<>();
    holding(hash.lock, () -> {
      contenders.add(Actor.startUntilBlocked(() -> holding(hash.lock, hash)));
      hash.checkWhileHeld();
    });
    Actor.finishAll(contenders);
    hash.checkInEveryState();
  }

  public static void aCollectionKeepsTheHashOfAHeldLock() {
    SameHash hash = new SameHash();
    hash.run();
    holding(hash.lock, () -> {
      System.gc();
      hash.checkWhileHeld();
    });
    hash.checkInEveryState();
  }

  public static void firstHashesThatRaceWithLockingAgree() {
    Locking[] locks = new Locking[1000];
    for (int index = 0; index < locks.length; ++index) locks[index] = new Locking();
    int[][] hashes = new int[4][locks.length];
    Actor.runContending(new Object(), hashes.length, thread -> {
      for (int index = 0; index < locks.length; ++index) {
        if (thread % 2 == 0) locks[index].countInMethod(index % 64 == 0);
        hashes[thread][index] = hashOf(locks[index]);
        if (thread % 2 != 0) locks[index].countInMethod(index % 64 == 0);
      }
    });
    for (int index = 0; index < locks.length; ++index) {
      for (int[] seen : hashes) Check.equal(seen[index], hashOf(locks[index]), "a thread's hash");
      Check.equal(locks[index].count, hashes.length, "a lock's count");
    }
  }
}
