// The name and elements of jcstress's annotation, so that the tests compile without jcstress.
package org.openjdk.jcstress.annotations;

import java.lang.annotation.*;

@Retention(RetentionPolicy.RUNTIME)
public @interface Signal {}
