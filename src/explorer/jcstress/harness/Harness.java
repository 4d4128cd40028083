// The program that the explorer runs for fastlock jcstress. It does what its cues say, a line at a time:
//
//   set ADDRESS SIZE VALUE   Changes one of the VM's options, whose address the explorer has looked up.
//   later LINE               Follows that line once the next test has warmed up.
//   rehearse ROUNDS RESULT   Runs the harness alone, with the result class that the stub makes, so that it is compiled.
//   load TEST STATE RESULT ARBITER ACTOR...   Loads a test by its stubs. A dash stands for one that it lacks.
//   test MODE ROUNDS         Warms that test up, and begins the schedules.
package fastlock.harness;

import java.util.concurrent.locks.LockSupport;

public final class Harness {
  private static final Team TEAM = new Team();

  private Harness() {}

  public static void main(String[] arguments) {
    try {
      for (;;) follow(Explorer.nextCue());
    } catch (Throwable problem) {
      giveUp(problem);
    }
  }

  static void follow(String cue) throws Throwable {
    for (String line : cue.split("\n")) {
      String[] words = line.split(" ");
      if (words[0].equals("set")) set(Long.parseLong(words[1]), Integer.parseInt(words[2]), Long.parseLong(words[3]));
      if (words[0].equals("later")) TEAM.afterWarmUp += line.substring(line.indexOf(' ') + 1) + "\n";
      if (words[0].equals("rehearse")) rehearse(Integer.parseInt(words[1]), Step.named(words[2]));
      if (words[0].equals("load")) load(words);
      if (words[0].equals("test")) test(words[1], Integer.parseInt(words[2]));
    }
  }

  // A class that is missing, or too new for this VM, says nothing about the test.
  static void giveUp(Throwable problem) {
    boolean failedToInitialise = problem.getCause() instanceof ExceptionInInitializerError;
    if ((problem instanceof NoClassDefFoundError && !failedToInitialise) || problem instanceof ClassNotFoundException
        || problem instanceof ClassFormatError || problem instanceof IncompatibleClassChangeError) {
      Explorer.say(Explorer.REFUSAL, "the VM cannot link it: " + problem);
    }
    problem.printStackTrace();
    Explorer.say(Explorer.FAILURE, "the test threw " + problem.getClass().getName());
  }

  private static void set(long address, int size, long value) {
    for (int i = 0; i < size; i++) Explorer.store(address + i, value >> (8 * i));
  }

  // With only one kind of step loaded, a compiler would count on that, and its code would not last.
  private static void rehearse(int rounds, Step newResult) throws Throwable {
    Team team = new Team();
    team.actors = new Step[] {new Idle()};
    team.newState = new Idle() {};
    team.newResult = newResult == null || canPrintWhenNew(newResult) ? newResult : null;
    for (int i = 0; i < rounds; i++) team.play(0, false);
  }

  // A result class of the user's may count on its fields having been set.
  private static boolean canPrintWhenNew(Step newResult) throws Throwable {
    Object result = newResult.run(null, null, null, null);
    try {
      return result.toString() != null;
    } catch (RuntimeException unset) {
      return false;
    }
  }

  private static void load(String[] words) throws ClassNotFoundException {
    TEAM.newTest = Step.named(words[1]);
    TEAM.newState = Step.named(words[2]);
    TEAM.newResult = Step.named(words[3]);
    TEAM.arbiter = Step.named(words[4]);
    TEAM.actors = new Step[words.length - 5];
    for (int i = 0; i < TEAM.actors.length; i++) TEAM.actors[i] = Step.named(words[5 + i]);
  }

  private static void test(String mode, int warmUpRounds) {
    for (Team.Mode each : Team.Mode.values()) {
      if (each.name().equalsIgnoreCase(mode)) TEAM.mode = each;
    }
    TEAM.warmUpRounds = warmUpRounds;
    TEAM.start();
    for (;;) LockSupport.park();
  }

  private static class Idle extends Step {
    @Override
    public Object run(Object test, Object state, Object result, Thread actor) {
      return null;
    }
  }
}
