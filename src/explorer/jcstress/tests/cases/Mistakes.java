// Classes that are marked as tests, but cannot be run.
package cases;

import static org.openjdk.jcstress.annotations.Expect.*;

import org.openjdk.jcstress.annotations.*;
import org.openjdk.jcstress.infra.results.II_Result;

public class Mistakes {
  @JCStressTest
  @State
  public static class NoResult {
    @Actor
    public void act() {}
  }

  @JCStressTest
  @State
  public static class OddParameter {
    @Actor
    public void act(II_Result result, int extra) {}
  }

  @JCStressTest(Mode.Termination)
  public static class NoSignal {
    @Actor
    public void act() {}
  }

  @JCStressTest
  @Outcome(id = "\\p{Digit}, 0", expect = ACCEPTABLE)
  @State
  public static class OwnPattern {
    @Actor
    public void act(II_Result result) {}
  }
}
