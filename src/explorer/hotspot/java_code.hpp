// Finds the Java method and line behind an instruction that HotSpot has generated.
#pragma once

#include "explorer/core/runtime.hpp"
#include "explorer/hotspot/vm_memory.hpp"

namespace fastlock::explorer::hotspot {

// These are the addresses of the VM's Method and of a bytecode's place in it.
struct JavaPosition {
  Address method = 0;
  std::int64_t index = 0;  // It is -1 in the entry of a compiled method.
};

class JavaCode {
 public:
  explicit JavaCode(const VmMemory& vm);

  bool is_generated(Address pc) const { return pc >= cache_begin_ && pc < cache_end_; }
  bool is_interpreter(Address pc) const { return pc >= interpreter_begin_ && pc < interpreter_end_; }
  // Nothing unless the bytecode is the method's, which shows that a frame is complete.
  std::optional<JavaPosition> interpreted(Address method, Address bytecode) const;

  Address compiled_method_at(Address pc) const;  // The VM's nmethod; or 0, as in a stub.
  Address method_of(Address compiled) const { return vm_.get(compiled, "nmethod::_method CompiledMethod::_method"); }
  int level_of(Address compiled) const { return static_cast<int>(vm_.get(compiled, "nmethod::_comp_level", 1)); }
  std::vector<JavaPosition> positions_at(Address compiled, Address pc) const;  // The innermost inlined one first.

  std::string class_of(Address method) const;
  Runtime::Call call_at(JavaPosition position) const;

  // At which level a method of a loaded class is compiled now: 0 for the interpreter, 1 to 3 for C1, and 4 for C2.
  // An empty method is never compiled, and has no level.
  std::optional<int> level_of(std::string_view class_name, std::string_view name, std::string_view descriptor) const;

 private:
  Address constant_part(Address method) const { return vm_.get(method, "Method::_constMethod"); }
  Address pool_of(Address method) const { return vm_.get(constant_part(method), "ConstMethod::_constants"); }
  std::string text_of(Address method, std::string_view index_field) const;
  unsigned line_at(JavaPosition position) const;
  Address find_class(std::string_view name) const;

  const VmMemory& vm_;
  Address cache_begin_;
  Address cache_end_;
  Address interpreter_begin_;
  Address interpreter_end_;
};

}  // namespace fastlock::explorer::hotspot
