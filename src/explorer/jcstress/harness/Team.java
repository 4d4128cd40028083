// The actors of one test. They warm up for some rounds, and the schedules begin with the round after those.
package fastlock.harness;

final class Team {
  enum Mode { CONTINUOUS, TERMINATION, DEADLOCK }

  Mode mode = Mode.CONTINUOUS;
  int warmUpRounds;
  Step newTest; // Each of these four may be null.
  Step newState;
  Step newResult;
  Step arbiter;
  Step[] actors; // In a termination test, the actor and then the signal.
  String afterWarmUp = ""; // Lines of a cue.

  private Thread firstActor;
  private int round;
  private Object test;
  private Object state;
  private Object result;
  private boolean hasThrown;

  void start() {
    Thread[] threads = new Thread[actors.length];
    for (int i = 0; i < threads.length; i++) {
      int role = i;
      threads[i] = new Thread("actor " + (role + 1)) {
        @Override
        public void run() {
          for (;;) play(role, true);
        }
      };
    }
    firstActor = threads[0];
    for (Thread thread : threads) thread.start();
  }

  // The marks are full fences, which is all that the fields need.
  void play(int role, boolean isReal) {
    try {
      if (Explorer.mark(Explorer.ARRIVE, actors.length) != 0) beginRound(isReal);
      try {
        actors[role].run(test, state, result, firstActor);
      } catch (Exception problem) {
        if (mode != Mode.TERMINATION) throw problem;
        hasThrown = true;
      }
      if (Explorer.mark(Explorer.ARRIVE, actors.length) != 0) endRound(isReal);
      if (mode == Mode.TERMINATION) forgetSignal();
    } catch (Throwable problem) {
      Harness.giveUp(problem);
    }
  }

  private void beginRound(boolean isReal) throws Throwable {
    round++;
    hasThrown = false;
    state = newState == null ? null : newState.run(null, null, null, null);
    test = newTest == null ? state : newTest.run(null, null, null, null);
    result = newResult == null ? null : newResult.run(null, null, null, null);
    boolean isScheduled = isReal && round > warmUpRounds;
    if (isScheduled) {
      Harness.follow(afterWarmUp);
      Thread.interrupted();
      Thread.sleep(1); // The VM's own threads finish what they are doing, or every schedule would have it.
    }
    Explorer.mark(isScheduled ? Explorer.BEGIN : Explorer.RELEASE, round);
    if (!isScheduled && round % 2 == 0) Thread.yield(); // The compilers must see the actors run in several orders.
  }

  private void endRound(boolean isReal) throws Throwable {
    if (arbiter != null) arbiter.run(test, state, result, firstActor);
    Explorer.say(isReal ? Explorer.OUTCOME : Explorer.REACHED, outcome());
    Explorer.mark(Explorer.RELEASE, 0);
  }

  private String outcome() {
    if (mode == Mode.CONTINUOUS) return String.valueOf(result);
    if (mode == Mode.DEADLOCK) return "FINISHED";
    return hasThrown ? "ERROR" : "TERMINATED";
  }

  // In jcstress a termination test has a new thread each time, which has no interrupt and no permit.
  private static void forgetSignal() {
    Thread.interrupted();
    java.util.concurrent.locks.LockSupport.parkNanos(1);
  }
}
