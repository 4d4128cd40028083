// A part of a case that may wait, where an interrupt is a failure unless the case expects one.
package hotspot;

interface Step extends Runnable {
  void perform() throws InterruptedException;

  @Override
  default void run() {
    try {
      perform();
    } catch (InterruptedException interrupt) {
      throw new AssertionError("nothing should have interrupted this thread", interrupt);
    }
  }

  static Runnable of(Step step) {
    return step;
  }
}
