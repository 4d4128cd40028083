// A lock gets a monitor for the causes that its mode has, and works on across the change.
package hotspot;

import static hotspot.LockState.INFLATED;
import static hotspot.LockState.THIN;
import static hotspot.LockState.UNLOCKED;
import static hotspot.Locking.holding;
import static hotspot.Locking.holdingToDepth;
import static hotspot.LockingMode.uncontendedState;

import java.util.ArrayList;
import java.util.List;

final class InflationCases {
  private InflationCases() {}

  public static void anUncontendedLockHasAMonitorOnlyInHeavyMode() {
    Locking lock = new Locking();
    Runnable isUncontended = () -> Check.state(lock, uncontendedState());
    Check.state(lock, UNLOCKED);
    holding(lock, isUncontended);
    lock.inMethod(isUncontended);
    if (uncontendedState() == THIN) Check.state(lock, UNLOCKED);
    Check.free(lock);
  }

  // JDK 21's lock stack has no recursion.
  public static void reentryStaysThinOnlyInLegacyMode() {
    Object lock = new Object();
    holdingToDepth(lock, 2, () -> Check.state(lock, LockingMode.IN_FORCE == LockingMode.LEGACY ? THIN : INFLATED));
    Check.free(lock);
  }

  // The lock stack has room for eight.
  public static void aNinthLockStaysThinOnlyInLegacyMode() {
    holdMore(1);
  }

  private static void holdMore(int number) {
    Object lock = new Object();
    holding(lock, () -> {
      Check.state(lock, number <= 8 || LockingMode.IN_FORCE == LockingMode.LEGACY ? uncontendedState() : INFLATED);
      if (number < 9) holdMore(number + 1);
    });
    Check.free(lock);
  }

  public static void theHolderReleasesALockThatAContenderInflated() {
    Locking lock = new Locking();
    Locking other = new Locking();
    List<Actor> contenders = new ArrayList<>();
    holding(lock, () -> contenders.add(inflateByContention(lock)));
    other.inMethod(() -> contenders.add(inflateByContention(other)));
    Actor.finishAll(contenders);
    Check.free(lock);
    Check.free(other);
  }

  public static void aContenderInflatesOnlyTheLockThatItWants() {
    Object[] locks = {new Object(), new Object(), new Object()};
    List<Actor> contenders = new ArrayList<>();
    Runnable outerIsAsBefore = () -> Check.state(locks[0], uncontendedState());
    Locking.holdingInOneFrame(locks[0], locks[1], locks[2], () -> {
      contenders.add(inflateByContention(locks[1]));
      Check.state(locks[2], uncontendedState());
    }, outerIsAsBefore, outerIsAsBefore);
    Actor.finishAll(contenders);
    for (Object lock : locks) Check.free(lock);
  }

  private static Actor inflateByContention(Object lock) {
    Check.state(lock, uncontendedState());
    Actor contender = Actor.startUntilBlocked(() -> Locking.passThrough(lock));
    Check.state(lock, INFLATED);
    Check.held(lock);
    return contender;
  }

  public static void aWaitInflatesAndANotifyDoesNot() {
    Object lock = new Object();
    holding(lock, Step.of(() -> {
      lock.notify();
      lock.notifyAll();
      Check.state(lock, uncontendedState());
      lock.wait(1);
      Check.state(lock, INFLATED);
    }));
    Check.free(lock);
  }

  // The waiter keeps the monitor from being deflated.
  public static void aFreeMonitorIsTakenReenteredAndReleased() {
    Object lock = new Object();
    Actor waiter = Actor.startUntilWaiting(() -> holding(lock, Step.of(lock::wait)));
    for (int depth = 1; depth <= 3; ++depth) {
      Check.equal(holdingToDepth(lock, depth, () -> Check.state(lock, INFLATED)), depth, "the number of holds");
      Check.free(lock);
    }
    holding(lock, lock::notify);
    waiter.finish();
  }

  public static void anIdleMonitorIsDeflatedAndTheLockStartsAfresh() {
    Object lock = new Object();
    holding(lock, Step.of(() -> {
      lock.wait(1);
      Check.state(lock, INFLATED);
    }));
    Actor.await(() -> LockState.of(lock) == UNLOCKED);
    holding(lock, () -> Check.state(lock, uncontendedState()));
    Check.free(lock);
  }

  public static void aCollectionLeavesHeldLocksInTheirStates() {
    Object quiet = new Object();
    Object contended = new Object();
    List<Actor> contenders = new ArrayList<>();
    holding(quiet, () -> holding(contended, () -> {
      contenders.add(inflateByContention(contended));
      System.gc();
      Check.state(quiet, uncontendedState());
      Check.state(contended, INFLATED);
      Check.held(quiet);
      Check.held(contended);
    }));
    Actor.finishAll(contenders);
    Check.free(quiet);
  }
}
