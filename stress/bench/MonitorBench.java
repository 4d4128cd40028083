// The workloads of native/, on HotSpot's synchronized. It answers each line "WORKLOAD SECONDS COUNT STEPS" with a line
// of JSON, and stays alive in between so that its code stays compiled.
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CountDownLatch;

public final class MonitorBench {
  private static final double WARM_UP_SECONDS = 0.2;
  private static final int BATCH = 1000;

  private interface Action {
    void run() throws InterruptedException;
  }

  public static void main(String[] arguments) throws Exception {
    Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
      error.printStackTrace();
      Runtime.getRuntime().halt(2);
    });
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in));
    Set<String> warm = new HashSet<>();
    for (String line; (line = requests.readLine()) != null; ) {
      String[] words = line.split(" ");
      int count = Integer.parseInt(words[2]);
      int steps = Integer.parseInt(words[3]);
      if (warm.add(words[0] + " " + steps)) {
        // The end of the first run takes branches that the JIT has left out, so the code is compiled again.
        for (int i = 0; i < 2; i++) run(words[0], WARM_UP_SECONDS / 2, count, steps);
      }
      System.out.println("{" + run(words[0], Double.parseDouble(words[1]), count, steps) + "}");
    }
  }

  private static String run(String workload, double seconds, int count, int steps) throws InterruptedException {
    return switch (workload) {
      case "uncontended" -> timePairs(seconds, new Object());
      case "reentry" -> reentry(seconds);
      case "quiet" -> quiet(seconds);
      case "scattered" -> scattered(seconds, count);
      case "contended" -> new Contest(steps, false).run(seconds, count);
      case "fairness" -> new Contest(steps, true).run(seconds, count);
      case "ping-pong" -> new PingPong().run(seconds);
      case "notify-all" -> new Barrier(count).run(seconds);
      default -> throw new IllegalArgumentException("unknown workload " + workload);
    };
  }

  private static String time(double seconds, int operations, Action batch) throws InterruptedException {
    long start = System.nanoTime();
    long batches = 0;
    long elapsed;
    do {
      batch.run();
      batches++;
      elapsed = System.nanoTime() - start;
    } while (elapsed < seconds * 1e9);
    return "\"ns\": " + (double) elapsed / batches / operations;
  }

  private static Thread start(Action action) {
    Thread thread = new Thread(() -> {
      try {
        action.run();
      } catch (InterruptedException error) {
        throw new IllegalStateException(error);
      }
    });
    thread.start();
    return thread;
  }

  // ---- One thread ----

  private static void pairs(Object lock) {
    for (int i = 0; i < BATCH; i++) {
      synchronized (lock) {}
    }
  }

  private static String timePairs(double seconds, Object lock) throws InterruptedException {
    return time(seconds, BATCH, () -> pairs(lock));
  }

  private static String reentry(double seconds) throws InterruptedException {
    Object lock = new Object();
    synchronized (lock) {
      return timePairs(seconds, lock);
    }
  }

  private static String quiet(double seconds) throws InterruptedException {
    Object lock = new Object();
    Thread contender;
    synchronized (lock) {
      contender = start(() -> {
        synchronized (lock) {}
      });
      while (contender.getState() != Thread.State.BLOCKED) Thread.yield();
    }
    contender.join();
    return timePairs(seconds, lock);
  }

  private static final class Cell {
    int value;
  }

  private static Cell[] cells = {};

  private static String scattered(double seconds, int count) throws InterruptedException {
    if (cells.length != count) {
      cells = new Cell[count];
      Arrays.setAll(cells, index -> new Cell());
      Collections.shuffle(Arrays.asList(cells), new Random(1));
    }
    return time(seconds, count, () -> visit(cells));
  }

  private static void visit(Cell[] order) {
    for (Cell cell : order) {
      synchronized (cell) {
        cell.value++;
      }
    }
  }

  // ---- Contention ----

  private static long work(long value, int steps) {
    for (; steps != 0; steps--) {
      value ^= value << 13;
      value ^= value >>> 7;
      value ^= value << 17;
    }
    return value;
  }

  private static final class Contest {
    private static final int WARMING_UP = 0, MEASURING = 1, OVER = 2;
    private static final long WARM_UP_MILLISECONDS = 15;
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    // Static, so that it is not in the lock's cache line.
    private static volatile int phase;

    private static final class Tally {
      long earlyTurns, turns, longestWait;
    }

    private final int steps;
    private final boolean timeWaits;
    private long totalTurns;
    private long value = 1;

    Contest(int steps, boolean timeWaits) {
      this.steps = steps;
      this.timeWaits = timeWaits;
    }

    String run(double seconds, int count) throws InterruptedException {
      phase = WARMING_UP;
      CountDownLatch started = new CountDownLatch(count);
      CountDownLatch accounted = new CountDownLatch(1);
      List<Tally> tallies = new ArrayList<>();
      List<Thread> threads = new ArrayList<>();
      for (int i = 0; i < count; i++) {
        Tally tally = new Tally();
        tallies.add(tally);
        threads.add(start(() -> {
          started.countDown();
          started.await();
          tally.earlyTurns = takeTurns(WARMING_UP, tally);
          tally.turns = takeTurns(MEASURING, tally);
          accounted.await(); // A thread that has ended has no CPU time.
        }));
      }
      started.await();
      Thread.sleep(WARM_UP_MILLISECONDS);

      long cpuBefore = cpuTime(threads);
      long start = System.nanoTime();
      phase = MEASURING;
      Thread.sleep((long) Math.ceil(seconds * 1000));
      phase = OVER;
      long elapsed = System.nanoTime() - start;
      long cpu = cpuTime(threads) - cpuBefore;
      accounted.countDown();
      for (Thread thread : threads) thread.join();
      return report(tallies, elapsed, cpu);
    }

    private static long cpuTime(List<Thread> threads) {
      return threads.stream().mapToLong(thread -> THREADS.getThreadCpuTime(thread.getId())).sum();
    }

    private long takeTurns(int during, Tally tally) {
      int mySteps = steps;
      boolean timed = timeWaits;
      long turns = 0;
      long longestWait = tally.longestWait;
      for (; phase == during; turns++) {
        if (timed) {
          longestWait = Math.max(longestWait, timedTurn(mySteps));
        } else {
          turn(mySteps);
        }
      }
      tally.longestWait = longestWait;
      return turns;
    }

    private synchronized void turn(int mySteps) {
      totalTurns++;
      if (mySteps != 0) value = work(value, mySteps);
    }

    private long timedTurn(int mySteps) {
      long asked = System.nanoTime();
      synchronized (this) {
        long waited = System.nanoTime() - asked;
        totalTurns++;
        if (mySteps != 0) value = work(value, mySteps);
        return waited;
      }
    }

    private String report(List<Tally> tallies, double elapsed, double cpu) {
      long turns = tallies.stream().mapToLong(tally -> tally.turns).sum();
      long earlyTurns = tallies.stream().mapToLong(tally -> tally.earlyTurns).sum();
      if (turns + earlyTurns != totalTurns) throw new IllegalStateException("the lock lost an update");
      if (turns == 0) throw new IllegalStateException("no thread took the lock in the time given");
      if (!timeWaits) return "\"ns\": " + elapsed / turns + ", \"cpu_ns\": " + cpu / turns;

      StringBuilder fields = new StringBuilder("\"longest_wait_ns\": ");
      fields.append(tallies.stream().mapToLong(tally -> tally.longestWait).max().orElseThrow());
      for (int i = 0; i < tallies.size(); i++) fields.append(", \"turns_" + i + "\": " + tallies.get(i).turns);
      return fields.toString();
    }
  }

  // ---- Waiting ----

  private static final class PingPong {
    private boolean serversTurn = true;
    private boolean over;

    String run(double seconds) throws InterruptedException {
      Thread partner = start(() -> {
        while (play(false, false)) {}
      });
      play(true, false);
      String result = time(seconds, 10, () -> {
        for (int i = 0; i < 10; i++) play(true, false);
      });
      play(true, true);
      partner.join();
      return result;
    }

    private synchronized boolean play(boolean server, boolean last) throws InterruptedException {
      while (serversTurn != server) wait();
      serversTurn = !server;
      over |= last;
      notify();
      return !over;
    }
  }

  private static final class Barrier {
    private final int waiters;
    private int waiting;
    private long generation;
    private boolean over;

    Barrier(int waiters) {
      this.waiters = waiters;
    }

    String run(double seconds) throws InterruptedException {
      List<Thread> others = new ArrayList<>();
      for (int i = 0; i < waiters; i++) {
        others.add(start(() -> {
          while (arrive(false)) {}
        }));
      }
      arrive(false);
      String result = time(seconds, 1, () -> arrive(false));
      arrive(true);
      for (Thread other : others) other.join();
      return result;
    }

    private synchronized boolean arrive(boolean last) throws InterruptedException {
      if (over) return false;
      if (!last && waiting < waiters) {
        waiting++;
        for (long mine = generation; generation == mine; ) wait();
        return true;
      }
      over = last;
      waiting = 0;
      generation++;
      notifyAll();
      return true;
    }
  }
}
