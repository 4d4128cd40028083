// The names of jcstress's constants, so that the tests compile without jcstress.
package org.openjdk.jcstress.annotations;

public enum Mode { Continuous, Termination, Deadlock }
