// Starts a HotSpot VM in this process.
#pragma once

#include <jni.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

namespace hotspot {

[[noreturn]] inline void fail(const char* step) {
  std::fprintf(stderr, "HotSpot: %s failed\n", step);
  std::abort();
}

inline void require(bool succeeded, const char* step) {
  if (!succeeded) fail(step);
}

// Returns the calling thread's environment.
inline JNIEnv* create_vm(std::vector<std::string> options) {
  options.insert(options.end(), {"-XX:+UseSerialGC", "-XX:-UsePerfData"});  // These only make it start faster.
  std::vector<JavaVMOption> list;
  list.reserve(options.size());
  for (std::string& option : options) list.push_back({option.data(), nullptr});
  JavaVMInitArgs arguments{JNI_VERSION_1_8, static_cast<jint>(list.size()), list.data(), JNI_FALSE};
  JavaVM* vm = nullptr;
  JNIEnv* jni = nullptr;
  require(JNI_CreateJavaVM(&vm, reinterpret_cast<void**>(&jni), &arguments) == JNI_OK, "JNI_CreateJavaVM");
  return jni;
}

// Creates the VM that the row of the table stands for. default_vm.cpp or hotspot_matrix/locking_mode.cpp defines it.
JNIEnv* start_vm(std::vector<std::string> options);

}  // namespace hotspot
