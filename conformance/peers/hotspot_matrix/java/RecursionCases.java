// A thread may take a lock again, and may hold many locks.
package hotspot;

import static hotspot.Locking.holding;
import static hotspot.Locking.holdingInOneFrame;
import static hotspot.Locking.holdingToDepth;

import java.util.ArrayList;
import java.util.List;

final class RecursionCases {
  private RecursionCases() {}

  public static void isHeldUntilTheLastExitAtEveryDepthTo100000() {
    Actor.startWithStack(64 << 20, () -> {
      for (int depth = 1; depth <= 18; ++depth) checkDepth(depth);
      for (int depth : new int[] {256, 257, 100_000}) checkDepth(depth);
    }).finish();
  }

  private static void checkDepth(int depth) {
    Object lock = new Object();
    Check.equal(holdingToDepth(lock, depth, () -> Check.held(lock)), depth, "the number of frames that held the lock");
    Check.free(lock);
  }

  public static void reentersWithinOneFrame() {
    Object lock = new Object();
    Runnable isHeld = () -> Check.held(lock);
    holdingInOneFrame(lock, lock, lock, isHeld, isHeld, isHeld);
    Check.free(lock);
  }

  public static void reentersALockThatIsNotTheNewest() {
    Object a = new Object();
    Object b = new Object();
    Runnable bothAreHeld = () -> {
      Check.held(a);
      Check.held(b);
    };
    holdingInOneFrame(a, b, a, bothAreHeld, bothAreHeld, () -> {
      Check.held(a);
      Check.free(b);
    });
    Check.free(a);
  }

  public static void holdsFortyLocksAtOnce() {
    holdMore(new ArrayList<>());
  }

  private static void holdMore(List<Object> held) {
    if (held.size() < 40) {
      Object lock = new Object();
      held.add(lock);
      holdingToDepth(lock, held.size() % 3 + 1, () -> holdMore(held));
      Check.free(held.remove(held.size() - 1));
    }
    for (Object lock : held) Check.held(lock);
  }

  public static void aMethodAndABlockShareTheObjectsLock() {
    Locking lock = new Locking();
    lock.inMethod(() -> {
      holding(lock, () -> lock.inMethod(() -> Check.held(lock)));
      Check.held(lock);
    });
    Check.free(lock);
  }

  public static void aStaticMethodAndABlockShareTheClasssLock() {
    Locking.inStaticMethod(() -> {
      holding(Locking.class, () -> Locking.inStaticMethod(() -> Check.held(Locking.class)));
      Check.held(Locking.class);
    });
    Check.free(Locking.class);
  }

  public static void unwindingReleasesEveryHold() {
    Object outer = new Object();
    Locking inner = new Locking();
    Runnable fail = () -> {
      throw new IllegalStateException("unwind");
    };
    holding(outer, () -> {
      Check.fails(IllegalStateException.class, () -> inner.inMethod(() -> holdingToDepth(outer, 30, fail)));
      Check.held(outer);
      Check.free(inner);
    });
    Check.free(outer);
  }

  public static void theCountSurvivesAContender() {
    Object lock = new Object();
    List<Actor> contenders = new ArrayList<>();
    holding(lock, () -> {
      int holders = holdingToDepth(lock, 3, () -> {
        contenders.add(Actor.startUntilBlocked(() -> Locking.passThrough(lock)));
        Check.equal(holdingToDepth(lock, 10, () -> Check.held(lock)), 10, "the number of holds after the contender");
      });
      Check.equal(holders, 3, "the number of holds before the contender");
      Check.held(lock);
      Check.equal(contenders.get(0).getState(), Thread.State.BLOCKED, "the contender");
    });
    Actor.finishAll(contenders);
  }
}
