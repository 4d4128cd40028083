// Starts JDK 21's HotSpot in the locking mode of the table's row, and checks that the VM really locks in that way.
#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "natives.hpp"

namespace hotspot {
namespace {

// By their values of -XX:LockingMode, as in LockingMode.java.
constexpr std::array<std::string_view, 3> rows{"hotspot_heavy", "hotspot_legacy", "hotspot_lightweight"};

std::string_view setting(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets it.
  return value != nullptr ? value : "";
}

jint wanted_mode() {
  const auto* row = std::ranges::find(rows, setting("FASTLOCK_MODE"));
  if (row == rows.end()) {
    std::fputs("FASTLOCK_MODE must be hotspot_heavy, hotspot_legacy or hotspot_lightweight\n", stderr);
    std::_Exit(2);
  }
  return static_cast<jint>(row - rows.begin());
}

// Java code may not use the JDK's own Unsafe, but JNI checks no access.
jlong read_header(JNIEnv* jni, jclass, jobject object) {
  static const auto [unsafe, get_long] = [&] {
    jclass type = find_class(jni, "jdk/internal/misc/Unsafe");
    jfieldID instance = jni->GetStaticFieldID(type, "theUnsafe", "Ljdk/internal/misc/Unsafe;");
    return std::pair(jni->NewGlobalRef(jni->GetStaticObjectField(type, instance)),
                     jni->GetMethodID(type, "getLongVolatile", "(Ljava/lang/Object;J)J"));
  }();
  return jni->CallLongMethod(unsafe, get_long, object, jlong{0});
}

void require_mode(JNIEnv* jni, jint wanted) {
  define_native(jni, find_class(jni, "hotspot/LockState"), "headerOf", "(Ljava/lang/Object;)J", read_header);
  jclass modes = find_class(jni, "hotspot/LockingMode");
  const jint seen = jni->CallStaticIntMethod(modes, jni->GetStaticMethodID(modes, "numberInForce", "()I"));
  require_no_exception(jni, "LockingMode.numberInForce");
  if (seen == wanted) return;
  std::fprintf(stderr,
               "FAILED: this row needs LockingMode=%d, but a locked object's header is that of LockingMode=%d\n",
               wanted, seen);
  std::_Exit(1);
}

}  // namespace

JNIEnv* start_vm(std::vector<std::string> options) {
  const jint mode = wanted_mode();
  options.insert(options.end(), {"-XX:+UnlockExperimentalVMOptions", "-XX:LockingMode=" + std::to_string(mode),
                                 // The VM reads these classes itself, where a class loader would take long under QEMU.
                                 "-Xbootclasspath/a:" HOTSPOT_CLASSES, "-Xmx128m"});
  // An Arm host may have LSE, which HotSpot would then use in both rows.
  if (setting("FASTLOCK_TEST_ATOMICS") == "llsc") options.emplace_back("-XX:-UseLSE");
  JNIEnv* jni = create_vm(std::move(options));
  require_mode(jni, mode);
  return jni;
}

}  // namespace hotspot
