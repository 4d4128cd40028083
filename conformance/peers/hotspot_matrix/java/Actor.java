// A thread that a case steers by its changes of state, and whose failure becomes the case's.
package hotspot;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;

final class Actor extends Thread {
  private final Runnable task;
  private volatile Throwable failure;

  private Actor(Runnable task, long stackBytes) {
    super(null, null, "actor", stackBytes);
    this.task = task;
  }

  static Actor start(Runnable task) {
    return startWithStack(0, task);
  }

  static Actor startWithStack(long bytes, Runnable task) {
    Actor actor = new Actor(task, bytes);
    actor.start();
    return actor;
  }

  /** Returns once the task is queued for a lock. */
  static Actor startUntilBlocked(Runnable task) {
    return start(task).reach(State.BLOCKED);
  }

  /** Returns once the task is in a wait with no time-out. */
  static Actor startUntilWaiting(Runnable task) {
    return start(task).reach(State.WAITING);
  }

  /** Runs the body on that many threads, which all start from the queue of `gate`. */
  static void runContending(Object gate, int threads, IntConsumer body) {
    List<Actor> actors = new ArrayList<>();
    Locking.holding(gate, () -> {
      for (int index = 0; index < threads; ++index) {
        int number = index;
        actors.add(start(() -> {
          Locking.passThrough(gate);
          body.accept(number);
        }));
      }
      for (Actor actor : actors) actor.reach(State.BLOCKED);
    });
    finishAll(actors);
  }

  static void finishAll(List<Actor> actors) {
    for (Actor actor : actors) actor.finish();
  }

  static void await(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) Thread.yield();
  }

  Actor reach(State wanted) {
    for (State state = getState(); state != wanted; state = getState()) {
      if (state == State.TERMINATED) throw new AssertionError("a thread ended before it was " + wanted, failure);
      Thread.yield();
    }
    return this;
  }

  void finish() {
    try {
      join();
    } catch (InterruptedException interrupt) {
      throw new AssertionError("nothing should have interrupted this thread", interrupt);
    }
    if (failure != null) throw new AssertionError("a thread of the case failed: " + failure.getMessage(), failure);
  }

  @Override
  public void run() {
    try {
      task.run();
    } catch (RuntimeException | Error thrown) {
      // Said at once, because the case may now wait for ever for something that this thread was to do.
      System.out.println("        a thread threw " + thrown);
      failure = thrown;
    }
  }
}
