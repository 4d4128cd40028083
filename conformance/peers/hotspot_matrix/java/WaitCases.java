// Waiting, notification, time-outs and interrupts (JLS 17.2), on locks that `synchronized` took.
package hotspot;

import static hotspot.Locking.holding;
import static hotspot.Locking.holdingToDepth;

import java.util.ArrayList;
import java.util.List;

final class WaitCases {
  private WaitCases() {}

  public static void releasesEveryHoldAndRestoresThem() {
    for (int depth : new int[] {1, 2, 8, 9, 1000}) {
      Object lock = new Object();
      Actor waiter = Actor.startUntilWaiting(() -> {
        Check.equal(holdingToDepth(lock, depth, Step.of(lock::wait)), depth, "the number of holds after the wait");
        Check.notHeld(lock);
      });
      holdingToDepth(lock, 5, lock::notify);
      waiter.finish();
      Check.free(lock);
    }
  }

  public static void keepsTheThreadsOtherLocks() {
    Object kept = new Object();
    Locking lock = new Locking();
    Actor waiter = Actor.startUntilWaiting(() -> holding(kept, () -> lock.inMethod(Step.of(lock::wait))));
    Actor contender = Actor.startUntilBlocked(() -> Locking.passThrough(kept));
    lock.inMethod(lock::notify);
    Actor.finishAll(List.of(waiter, contender));
  }

  // The JLS allows a wait to end for no reason, but HotSpot's does not, and the suites demand the same.
  public static void notifyWakesOneWaiterAndNotifyAllTheRest() {
    Locking lock = new Locking();
    List<Actor> waiters = new ArrayList<>();
    Step waitAndCount = () -> {
      lock.wait();
      ++lock.count;
    };
    while (waiters.size() < 5) waiters.add(Actor.startUntilWaiting(() -> holding(lock, waitAndCount)));
    holding(lock, () -> {
      lock.notify();
      Check.equal(countWaiting(waiters), 4, "the number of waiters after notify");
      lock.notifyAll();
      Check.equal(countWaiting(waiters), 0, "the number of waiters after notifyAll");
      Check.equal(lock.count, 0, "the number of waiters that overtook the notifier");
    });
    Actor.finishAll(waiters);
    Check.equal(lock.count, 5, "the number of waiters that returned");
  }

  private static int countWaiting(List<Actor> actors) {
    int waiting = 0;
    for (Actor actor : actors) {
      if (actor.getState() == Thread.State.WAITING) ++waiting;
    }
    return waiting;
  }

  public static void aTimeOutIsNeverEarlyEvenAfterAnEarlierNotification() {
    Object lock = new Object();
    Step waitInVain = () -> {
      lock.notifyAll();
      long start = System.nanoTime();
      lock.wait(5);
      Check.that(System.nanoTime() - start >= 5_000_000, "the wait lasts 5 ms");
    };
    Check.equal(holdingToDepth(lock, 2, waitInVain), 2, "the number of holds after the wait");
    Check.free(lock);
  }

  public static void anInterruptedWaiterThrowsOnlyOnceItHasTheLockAgain() {
    Locking lock = new Locking();
    Actor waiter = Actor.startUntilWaiting(() -> holding(lock, () -> {
      Check.fails(InterruptedException.class, lock::wait);
      Check.held(lock);
      Check.equal(lock.count, 1, "the interrupter's last write");
      Check.that(!Thread.interrupted(), "the exception clears the flag");
    }));
    holding(lock, () -> {
      waiter.interrupt();
      waiter.reach(Thread.State.BLOCKED);
      lock.count = 1;
    });
    waiter.finish();
  }

  public static void aPendingInterruptEndsAWaitAtOnce() {
    Object lock = new Object();
    Thread.currentThread().interrupt();
    int holders = holdingToDepth(lock, 2, () -> Check.fails(InterruptedException.class, lock::wait));
    Check.equal(holders, 2, "the number of holds after the exception");
    Check.that(!Thread.interrupted(), "the exception clears the flag");
    Check.free(lock);
  }

  public static void onlyTheHolderMayWaitOrNotify() {
    Object lock = new Object();
    Runnable isRefused = () -> {
      Check.fails(IllegalMonitorStateException.class, () -> lock.wait(1));
      Check.fails(IllegalMonitorStateException.class, lock::notify);
      Check.fails(IllegalMonitorStateException.class, lock::notifyAll);
    };
    holding(lock, () -> {
      Actor.start(isRefused).finish();
      Check.held(lock);
    });
    isRefused.run();
    Check.free(lock);
  }

  public static void threadsThatTakeTurnsLoseNoWakeUp() {
    Locking lock = new Locking();
    Actor.runContending(lock, 3, thread -> {
      Step takeTurn = () -> {
        while (lock.count % 3 != thread) lock.wait();
        ++lock.count;
        lock.notifyAll();
      };
      for (int round = 0; round < 200; ++round) holding(lock, takeTurn);
    });
    Check.equal(lock.count, 600, "the number of turns");
  }
}
