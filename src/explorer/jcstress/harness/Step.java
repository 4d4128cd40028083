// One call into a test. stubs.cpp writes a subclass for each, so that the harness needs no reflection.
package fastlock.harness;

import java.util.HashMap;
import java.util.Map;

public abstract class Step {
  private static final Map<String, Step> ALL = new HashMap<>();

  // A stub's class makes its one instance as it is initialised.
  @SuppressWarnings("this-escape")
  protected Step() {
    ALL.put(getClass().getName(), this);
  }

  /** Returns the new object, if it makes one. */
  public abstract Object run(Object test, Object state, Object result, Thread actor) throws Throwable;

  static Step named(String name) throws ClassNotFoundException {
    if (name.equals("-")) return null;
    Class.forName(name);
    return ALL.get(name);
  }
}
