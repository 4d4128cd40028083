// Actors that take Java's monitors.
package cases;

import static org.openjdk.jcstress.annotations.Expect.*;

import org.openjdk.jcstress.annotations.*;
import org.openjdk.jcstress.infra.results.II_Result;

public class Locks {
  @JCStressTest
  @Outcome(id = "2, .*", expect = ACCEPTABLE, desc = "no update is lost")
  @State
  public static class Counter {
    int count;

    @Actor
    public void first() {
      synchronized (this) {
        count++;
      }
    }

    @Actor
    public synchronized void second() {
      count++;
    }

    @Arbiter
    public void total(II_Result result) {
      result.r1 = count;
    }
  }

  @JCStressTest
  @Outcome(id = "0, 0", expect = ACCEPTABLE)
  @State
  public static class Crossed {
    final Object left = new Object();
    final Object right = new Object();
    int count;

    @Actor
    public void leftFirst(II_Result result) {
      synchronized (left) {
        synchronized (right) {
          count++;
        }
      }
    }

    @Actor
    public void rightFirst() {
      synchronized (right) {
        synchronized (left) {
          count++;
        }
      }
    }
  }
}
