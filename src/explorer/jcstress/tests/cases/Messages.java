// One actor writes data and then a flag, and the other reads the flag and then the data.
package cases;

import static org.openjdk.jcstress.annotations.Expect.*;

import org.openjdk.jcstress.annotations.*;
import org.openjdk.jcstress.infra.results.II_Result;

@Outcome(id = {"0, 0", "0, 1", "1, 1"}, expect = ACCEPTABLE, desc = "in order")
public class Messages {
  @JCStressTest
  @JCStressMeta(Messages.class)
  @Outcome(id = "1, 0", expect = ACCEPTABLE_INTERESTING, desc = "the flag came without its data")
  @State
  public static class Plain {
    int data;
    int flag;

    @Actor
    public void write() {
      data = 1;
      flag = 1;
    }

    @Actor
    public void read(II_Result result) {
      result.r1 = flag;
      result.r2 = data;
    }
  }

  @JCStressTest
  @JCStressMeta(Messages.class)
  @State
  public static class Volatile {
    int data;
    volatile int flag;

    @Actor
    public void write() {
      data = 1;
      flag = 1;
    }

    @Actor
    public void read(II_Result result) {
      result.r1 = flag;
      result.r2 = data;
    }
  }

  // The reader has its fence, and the writer lacks one.
  @JCStressTest
  @JCStressMeta(Messages.class)
  @Outcome(expect = FORBIDDEN, desc = "the flag came without its data")
  public static class Unreleased {
    @State
    public static class Box {
      long data;
      long flag;
    }

    @Actor
    public void write(Box box) {
      box.data = 1;
      box.flag = 1;
    }

    @Actor
    public void read(II_Result result, Box box) {
      int flag = (int) box.flag;
      java.lang.invoke.VarHandle.acquireFence();
      result.r2 = (int) box.data;
      result.r1 = flag;
    }
  }
}
