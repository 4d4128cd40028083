// Tells whether a Java method is being run by the interpreter, or is code from C1 or from C2.
#pragma once

#include <jni.h>

namespace hotspot {

// Supplies the native methods of Tier.java.
void define_tier_probe(JNIEnv* jni);

}  // namespace hotspot
