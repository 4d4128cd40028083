// Actors that may never end, or end with an exception.
package cases;

import static org.openjdk.jcstress.annotations.Expect.*;

import org.openjdk.jcstress.annotations.*;
import org.openjdk.jcstress.infra.results.II_Result;

public class Endings {
  @Outcome(id = "TERMINATED", expect = ACCEPTABLE)
  @Outcome(id = "STALE", expect = ACCEPTABLE_INTERESTING, desc = "the signal went unseen")
  @State
  public static class MayGoStale {}

  // C2 takes the load out of the loop.
  @JCStressTest(Mode.Termination)
  public static class PlainSpin extends MayGoStale {
    boolean stop;

    @Actor
    public void spin() {
      while (!stop) {}
    }

    @Signal
    public void signal() {
      stop = true;
    }
  }

  @JCStressTest(Mode.Termination)
  @Outcome(id = "ERROR", expect = ACCEPTABLE, desc = "the sleep threw")
  public static class Sleeper {
    @Actor
    public void sleep() throws InterruptedException {
      Thread.sleep(1_000_000);
    }

    @Signal
    public void signal(Thread sleeper) {
      sleeper.interrupt();
    }
  }

  @JCStressTest
  @Outcome(expect = ACCEPTABLE)
  @State
  public static class Thrower {
    static volatile int[] shared;

    public Thrower() {
      shared = new int[1];
    }

    @Actor
    public void blink() {
      int[] old = shared;
      shared = null;
      shared = old;
    }

    @Actor
    public void look(II_Result result) {
      result.r1 = shared.length;
    }
  }

  @JCStressTest
  @Outcome(expect = ACCEPTABLE)
  @State
  public static class Quitter {
    volatile boolean isBusy;

    @Actor
    public void blink() {
      isBusy = true;
      isBusy = false;
    }

    @Actor
    public void look(II_Result result) {
      if (isBusy) Runtime.getRuntime().halt(0);
    }
  }

  // Only one round of warm-up has the forbidden outcome.
  @JCStressTest
  @Outcome(id = "0, 0", expect = ACCEPTABLE)
  @State
  public static class OnlyOnce {
    static int rounds;

    @Actor
    public void count(II_Result result) {
      result.r1 = ++rounds == 6 ? 1 : 0;
    }
  }

  @JCStressTest
  @Outcome(id = "0, 0", expect = ACCEPTABLE)
  @State
  public static class WaitsForSleeper {
    volatile boolean isAwake;

    @Actor
    public void sleep() throws InterruptedException {
      Thread.sleep(500);
      isAwake = true;
    }

    @Actor
    public void spin(II_Result result) {
      while (!isAwake) Thread.onSpinWait();
    }
  }
}
