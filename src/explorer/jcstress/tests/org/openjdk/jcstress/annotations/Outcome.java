// The name and elements of jcstress's annotation, so that the tests compile without jcstress.
package org.openjdk.jcstress.annotations;

import java.lang.annotation.*;

@Retention(RetentionPolicy.RUNTIME)
@Inherited
@Repeatable(Outcome.Outcomes.class)
public @interface Outcome {
  String[] id() default {""};

  Expect expect();

  String desc() default "";

  @Retention(RetentionPolicy.RUNTIME)
  @Inherited
  @interface Outcomes {
    Outcome[] value();
  }
}
