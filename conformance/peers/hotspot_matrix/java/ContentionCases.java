// Threads exclude each other.
package hotspot;

import static hotspot.Locking.holding;

import java.util.ArrayList;
import java.util.List;

final class ContentionCases {
  private ContentionCases() {}

  public static void blocksOfTwoTo64ThreadsExcludeEachOther() {
    for (int threads : new int[] {2, 3, 8, 64}) {
      Locking lock = new Locking();
      int rounds = 16_384 / threads;
      Actor.runContending(lock, threads, thread -> lock.countInBlocks(rounds));
      Check.equal(lock.count, threads * rounds, "the count of " + threads + " threads");
    }
  }

  public static void methodsAndBlocksExcludeEachOther() {
    Locking lock = new Locking();
    Actor.runContending(lock, 6, thread -> {
      if (thread % 2 == 0) {
        lock.countInBlocks(600);
      } else {
        for (int round = 0; round < 600; ++round) lock.countInMethod(round % 128 == 0);
      }
    });
    Check.equal(lock.count, 6 * 600, "the count");
  }

  // A busy lock stays inflated. Here each one starts with no monitor, so inflation races with the thin lock and unlock.
  public static void threadsExcludeEachOtherOnFreshLocks() {
    Locking[] locks = newLocks(1500);
    Actor.runContending(new Object(), 3, thread -> {
      for (int index = 0; index < locks.length; ++index) locks[index].countInMethod(index % 64 == 0);
    });
    for (Locking lock : locks) Check.equal(lock.count, 3, "a lock's count");
  }

  public static void nestedLocksKeepABalance() {
    Locking[] accounts = newLocks(12);
    Actor.runContending(accounts[0], 4, thread -> {
      for (int round = 0; round < 120; ++round) payInto(accounts, (round * 5 + thread) % accounts.length);
    });
    // Each thread starts at each account ten times.
    for (int index = 0; index < accounts.length; ++index) {
      Check.equal(accounts[index].count, 40 * (index + 1), "the balance of account " + index);
    }
  }

  private static void payInto(Locking[] accounts, int index) {
    if (index == accounts.length) return;
    holding(accounts[index], () -> {
      int seen = accounts[index].count;
      if (seen % 64 == 0) Thread.yield();
      payInto(accounts, index + 1);
      accounts[index].count = seen + 1;
    });
  }

  private static Locking[] newLocks(int number) {
    Locking[] locks = new Locking[number];
    for (int index = 0; index < number; ++index) locks[index] = new Locking();
    return locks;
  }

  public static void blockedThreadsEnterOnlyAfterTheExitAndSeeItsWrites() {
    Locking lock = new Locking();
    List<Actor> contenders = new ArrayList<>();
    Runnable enter = () -> Check.that(lock.count++ >= 100, "the holder's write is seen");
    holding(lock, () -> {
      while (contenders.size() < 5) contenders.add(Actor.startUntilBlocked(() -> holding(lock, enter)));
      lock.count = 100;
    });
    Actor.finishAll(contenders);
    Check.equal(lock.count, 105, "the count");
  }

  public static void oneLockDoesNotHoldUpAnother() {
    Locking[] neighbours = newLocks(2);
    List<Actor> contenders = new ArrayList<>();
    holding(neighbours[0], () -> {
      contenders.add(Actor.startUntilBlocked(() -> Locking.passThrough(neighbours[0])));
      Check.free(neighbours[1]);
    });
    Actor.finishAll(contenders);
  }

  public static void anInterruptDoesNotEndABlockedEntry() {
    Locking lock = new Locking();
    List<Actor> contenders = new ArrayList<>();
    Runnable enter = () -> {
      Check.equal(lock.count, 1, "the holder's last write");
      Check.that(Thread.interrupted(), "the interrupt is still pending");
    };
    holding(lock, () -> {
      contenders.add(Actor.startUntilBlocked(() -> holding(lock, enter)));
      contenders.get(0).interrupt();
      lock.count = 1;
    });
    Actor.finishAll(contenders);
  }
}
