// Finds the tier of a Java frame from the address at which it will carry on.
#include "tier_probe.hpp"

#include <dlfcn.h>
#include <jvmti.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <string_view>

#include "natives.hpp"

namespace hotspot {
namespace {

using Address = std::uintptr_t;

// In the order of Tier.java.
enum Tier : std::uint8_t { interpreter, c1, c2, unknown };

template <class Value = Address>
Value read(Address address) {
  return *reinterpret_cast<const Value*>(address);  // NOLINT(performance-no-int-to-ptr)
}

Address exported(const std::string& name) {
  const auto* variable = static_cast<const Address*>(dlsym(RTLD_DEFAULT, ("gHotSpotVMStruct" + name).c_str()));
  if (variable == nullptr) fail("finding the VM's table of fields");
  return *variable;
}

// HotSpot exports a table of its C++ fields for debuggers. `column` is "Offset", or "Address" for a static field.
Address look_up(std::string_view type, std::string_view field, const std::string& column = "Offset") {
  const Address stride = exported("EntryArrayStride");
  const Address type_name = exported("EntryTypeNameOffset");
  const Address field_name = exported("EntryFieldNameOffset");
  for (Address row = exported("s");; row += stride) {
    require(read(row + type_name) != 0, ("finding the VM's field " + std::string(field)).c_str());
    if (read<const char*>(row + type_name) == type && read<const char*>(row + field_name) == field)
      return read(row + exported("Entry" + column + "Offset"));
  }
}

class CodeMap {
 public:
  CodeMap() {
    const Address stubs = read(look_up("AbstractInterpreter", "_code", "Address"));
    interpreter_ = read(stubs + look_up("StubQueue", "_stub_buffer"));
    interpreter_size_ = read<std::uint32_t>(stubs + look_up("StubQueue", "_buffer_limit"));
  }

  // Code that the VM has since thrown away counts as unknown.
  Tier tier_at(Address pc, jmethodID method) const {
    if (pc - interpreter_ < interpreter_size_) return interpreter;
    const Address code = read(read(reinterpret_cast<Address>(method)) + code_of_method_);
    if (code == 0 || pc - code >= read<std::uint32_t>(code + size_of_code_)) return unknown;
    constexpr std::array tier_of_level{unknown, c1, c1, c1, c2};
    return tier_of_level.at(read<std::uint8_t>(code + level_of_code_));
  }

 private:
  Address interpreter_;
  Address interpreter_size_;
  Address code_of_method_ = look_up("Method", "_code");
  Address size_of_code_ = look_up("CodeBlob", "_size");
  Address level_of_code_ = look_up("nmethod", "_comp_level");
};

// A frame pointer leads to two words: the caller's frame pointer, and the return address.
#ifdef __riscv
constexpr Address words_below_frame_pointer = 2;
#else
constexpr Address words_below_frame_pointer = 0;
#endif
Address callers_frame(Address frame) { return read(frame - words_below_frame_pointer * sizeof(Address)); }
Address return_address(Address frame) { return read(frame + (1 - words_below_frame_pointer) * sizeof(Address)); }

jvmtiEnv* tools = nullptr;
std::array<std::atomic<jint>, unknown + 1> frames_seen;

// Between this function and the Java method that calls it is one frame of the VM's, which always has a frame pointer.
void note_caller(JNIEnv*, jclass) {
  static const CodeMap map;
  const Address pc = return_address(callers_frame(reinterpret_cast<Address>(__builtin_frame_address(0))));
  jmethodID method = nullptr;
  jlocation bytecode = 0;
  require(tools->GetFrameLocation(nullptr, 1, &method, &bytecode) == JVMTI_ERROR_NONE, "GetFrameLocation");
  frames_seen.at(map.tier_at(pc, method)).fetch_add(1, std::memory_order_relaxed);
}

jint take_count(JNIEnv*, jclass, jint tier) { return frames_seen.at(static_cast<std::size_t>(tier)).exchange(0); }

}  // namespace

void define_tier_probe(JNIEnv* jni) {
  JavaVM* vm = nullptr;
  require(jni->GetJavaVM(&vm) == JNI_OK, "GetJavaVM");
  require(vm->GetEnv(reinterpret_cast<void**>(&tools), JVMTI_VERSION_1_2) == JNI_OK, "GetEnv for JVM TI");
  jclass tier = find_class(jni, "hotspot/Tier");
  define_native(jni, tier, "noteCaller", "()V", note_caller);
  define_native(jni, tier, "takeCount", "(I)I", take_count);
}

}  // namespace hotspot
