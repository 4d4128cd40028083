// A result of two ints, with the name, fields and text of jcstress's.
package org.openjdk.jcstress.infra.results;

import org.openjdk.jcstress.annotations.Result;

@Result
public final class II_Result {
  public int r1;
  public int r2;

  @Override
  public String toString() {
    return r1 + ", " + r2;
  }
}
