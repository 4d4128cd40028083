// Finds the Java classes of these tests, and supplies their native methods.
#pragma once

#include "hotspot_vm.hpp"

namespace hotspot {

inline void require_no_exception(JNIEnv* jni, const char* step) {
  const bool thrown = jni->ExceptionCheck();
  if (thrown) jni->ExceptionDescribe();
  require(!thrown, step);
}

inline jclass find_class(JNIEnv* jni, const char* name) {
  jclass found = jni->FindClass(name);
  require_no_exception(jni, "FindClass");
  return found;
}

template <class Function>
void define_native(JNIEnv* jni, jclass owner, std::string name, std::string signature, Function* function) {
  const JNINativeMethod method{name.data(), signature.data(), reinterpret_cast<void*>(function)};
  jni->RegisterNatives(owner, &method, 1);
  require_no_exception(jni, "RegisterNatives");
}

}  // namespace hotspot
