// Runs the cases of one topic, and gives each a verdict. A case is a public static method of <Topic>Cases.
package hotspot;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Map;
import java.util.TreeMap;

final class Runner {
  private Runner() {}

  /** Runs the named case, or all of them if the name is empty. Returns whether each one passed. */
  static boolean run(String topic, int tier, String only) throws ReflectiveOperationException {
    Map<String, Method> cases = new TreeMap<>();
    for (Method method : Class.forName("hotspot." + topic + "Cases").getDeclaredMethods()) {
      if (Modifier.isPublic(method.getModifiers())) cases.put(method.getName(), method);
    }
    if (cases.isEmpty() || !(only.isEmpty() || cases.containsKey(only))) {
      System.out.println("FAILED: " + topic + " has no case '" + only + "'. Its cases are: " + cases.keySet());
      return false;
    }
    Locking.callEachMethodOnce();
    boolean passed = true;
    for (Method method : cases.values()) {
      if (only.isEmpty() || only.equals(method.getName())) passed &= passes(method, Tier.values()[tier]);
    }
    return passed;
  }

  private static boolean passes(Method method, Tier tier) throws IllegalAccessException {
    System.out.println("running " + method.getName());
    for (Tier each : Tier.values()) each.takeCount();
    Throwable failure;
    try {
      method.invoke(null);
      System.out.println("ok      " + method.getName() + ": " + countFramesOnlyIn(tier) + " frames in " + tier);
      return true;
    } catch (InvocationTargetException thrown) {
      failure = thrown.getCause();
    } catch (AssertionError wrongTier) {
      failure = wrongTier;
    }
    System.out.println("FAILED  " + method.getName() + ": " + failure.getMessage());
    failure.printStackTrace(System.out);
    Thread.interrupted(); // The next case must not inherit the flag.
    return false;
  }

  private static int countFramesOnlyIn(Tier tier) {
    for (Tier other : Tier.values()) {
      int strays = other == tier ? 0 : other.takeCount();
      Check.that(strays == 0, "all locking ran in " + tier + ", but " + strays + " frames ran in " + other);
    }
    int frames = tier.takeCount();
    Check.that(frames > 0, "the case calls Locking");
    return frames;
  }
}
