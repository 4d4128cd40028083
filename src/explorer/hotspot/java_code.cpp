// Finds the Java method and line behind an instruction that HotSpot has generated.
#include "explorer/hotspot/java_code.hpp"

namespace fastlock::explorer::hotspot {
namespace {

// Where a compiled method keeps what it knows about its instructions.
struct DebugTables {
  Address code;
  Address notes;  // Each is of the instructions up to an offset, and names a scope.
  Address notes_end;
  Address scopes;
  Address methods;
};

// JDK 23 moved the notes and scopes out of the code cache, and JDK 25 the methods.
DebugTables tables_of(const VmMemory& vm, Address compiled) {
  const auto plus = [&](Address base, std::string_view field, unsigned size = 4) {
    return base + vm.get(compiled, field, size);
  };
  if (!vm.has("nmethod::_immutable_data")) {
    return {vm.get(compiled, "CodeBlob::_code_begin"), plus(compiled, "nmethod::_scopes_pcs_offset"),
            plus(compiled, "nmethod::_dependencies_offset"), vm.get(compiled, "CompiledMethod::_scopes_data_begin"),
            plus(compiled, "nmethod::_metadata_offset")};
  }
  const Address data = vm.get(compiled, "nmethod::_immutable_data");
  const Address scopes = plus(data, "nmethod::_scopes_data_offset");
  return {plus(compiled, "CodeBlob::_code_offset"), plus(data, "nmethod::_scopes_pcs_offset"), scopes, scopes,
          vm.has("CodeBlob::_mutable_data")
              ? plus(vm.get(compiled, "CodeBlob::_mutable_data"), "CodeBlob::_relocation_size")
              : plus(plus(compiled, "CodeBlob::_data_offset"), "nmethod::_metadata_offset", 2)};
}

// The classes through which Java reaches memory in a chosen order. Their lines would hide the one that chose it.
bool is_accessor(std::string_view class_name) {
  return class_name.starts_with("java/lang/invoke/") || class_name.starts_with("jdk/internal/misc/") ||
         class_name == "sun/misc/Unsafe" || class_name.starts_with("java/util/concurrent/atomic/Atomic");
}

}  // namespace

JavaCode::JavaCode(const VmMemory& vm)
    : vm_(vm), cache_begin_(vm.global("CodeCache::_low_bound")), cache_end_(vm.global("CodeCache::_high_bound")) {
  const Address templates = vm.global("AbstractInterpreter::_code");
  interpreter_begin_ = vm.get(templates, "StubQueue::_stub_buffer");
  interpreter_end_ = interpreter_begin_ + vm.get(templates, "StubQueue::_buffer_limit", 4);
}

std::optional<JavaPosition> JavaCode::interpreted(Address method, Address bytecode) const {
  const Address constant = constant_part(method);
  const std::uint64_t index = bytecode - constant - vm_.size_of("ConstMethod");
  if (constant == 0 || index >= vm_.get(constant, "ConstMethod::_code_size", 2)) return std::nullopt;
  return JavaPosition{method, static_cast<std::int64_t>(index)};
}

// A heap of code has a byte for each segment, which says how far to step back towards the start of its block.
Address JavaCode::compiled_method_at(Address pc) const {
  constexpr std::uint64_t unused = 0xff;
  const Address heaps = vm_.global("CodeCache::_heaps");
  for (std::uint64_t i = 0; i < vm_.get(heaps, "GrowableArrayBase::_len", 4); ++i) {
    const Address heap = vm_.read(vm_.get(heaps, "GrowableArray<int>::_data") + 8 * i);
    const Address memory = heap + vm_.offset("CodeHeap::_memory");
    const Address begin = vm_.get(memory, "VirtualSpace::_low");
    if (pc < begin || pc >= vm_.get(memory, "VirtualSpace::_high")) continue;
    const Address map = vm_.get(heap + vm_.offset("CodeHeap::_segmap"), "VirtualSpace::_low");
    const std::uint64_t shift = vm_.get(heap, "CodeHeap::_log2_segment_size", 4) % 64;
    std::uint64_t segment = (pc - begin) >> shift;
    for (std::uint64_t back = 0; (back = vm_.read(map + segment, 1)) != 0; segment -= back) {
      if (back == unused || back > segment) return 0;
    }
    const Address blob = begin + (segment << shift) + vm_.size_of("HeapBlock");
    return vm_.text(vm_.get(blob, "CodeBlob::_name")) == "nmethod" ? blob : 0;
  }
  return 0;
}

std::vector<JavaPosition> JavaCode::positions_at(Address compiled, Address pc) const {
  constexpr std::size_t deepest = 64;
  const DebugTables tables = tables_of(vm_, compiled);
  std::uint64_t scope = 0;
  for (Address note = tables.notes; note < tables.notes_end && scope == 0; note += vm_.size_of("PcDesc")) {
    if (sign_extend(vm_.get(note, "PcDesc::_pc_offset", 4), 4) > static_cast<std::int64_t>(pc - tables.code))
      scope = vm_.get(note, "PcDesc::_scope_decode_offset", 4);
  }
  std::vector<JavaPosition> positions;
  while (scope != 0 && positions.size() < deepest) {
    Address stream = tables.scopes + scope;
    scope = vm_.take_number(stream);
    const Address method = vm_.read(tables.methods + 8 * (Address{vm_.take_number(stream)} - 1));
    positions.push_back({method, std::int64_t{vm_.take_number(stream)} - 1});
  }
  if (positions.empty()) positions.push_back({method_of(compiled), INT32_MAX});
  return positions;
}

std::string JavaCode::text_of(Address method, std::string_view index_field) const {
  return vm_.constant_text(pool_of(method), vm_.get(constant_part(method), index_field, 2));
}

std::string JavaCode::class_of(Address method) const {
  return vm_.class_name(vm_.get(pool_of(method), "ConstantPool::_pool_holder"));
}

// The table follows the bytecodes. A byte holds how far the index and the line move, unless two signed numbers do.
unsigned JavaCode::line_at(JavaPosition position) const {
  const Address constant = constant_part(position.method);
  if ((vm_.get(constant, "ConstMethod::_flags._flags ConstMethod::_flags", 1) & 1) == 0) return 0;
  Address stream = constant + vm_.size_of("ConstMethod") + vm_.get(constant, "ConstMethod::_code_size", 2);
  const auto take_signed = [&] {
    const std::int64_t folded = vm_.take_number(stream);
    return (folded >> 1) ^ -(folded & 1);
  };
  std::pair<std::int64_t, std::int64_t> best{-1, 0};
  std::int64_t index = 0;
  std::int64_t line = 0;
  for (std::int64_t byte = 0; (byte = static_cast<std::int64_t>(vm_.read(stream++, 1))) != 0;) {
    index += byte == 0xff ? take_signed() : byte >> 3;
    line += byte == 0xff ? take_signed() : byte & 7;
    if (index <= std::max<std::int64_t>(position.index, 0) && index > best.first) best = {index, line};
  }
  return static_cast<unsigned>(best.second);
}

Runtime::Call JavaCode::call_at(JavaPosition position) const {
  const std::string holder = class_of(position.method);
  const Address pool = pool_of(position.method);
  const std::string file = vm_.constant_text(pool, vm_.get(pool, "ConstantPool::_source_file_name_index", 2));
  return {concat(short_class_name(holder), ".", text_of(position.method, "ConstMethod::_name_index")),
          concat(holder.substr(0, holder.rfind('/') + 1), file.empty() ? "unknown source" : file), line_at(position),
          is_accessor(holder)};
}

Address JavaCode::find_class(std::string_view name) const {
  for (Address loader = vm_.global("ClassLoaderDataGraph::_head"); loader != 0;
       loader = vm_.get(loader, "ClassLoaderData::_next")) {
    for (Address each = vm_.get(loader, "ClassLoaderData::_klasses"); each != 0;
         each = vm_.get(each, "Klass::_next_link")) {
      if (vm_.class_name(each) == name) return each;
    }
  }
  return 0;
}

std::optional<int> JavaCode::level_of(std::string_view class_name, std::string_view name,
                                      std::string_view descriptor) const {
  const Address klass = find_class(class_name);
  const Address methods = klass == 0 ? 0 : vm_.get(klass, "InstanceKlass::_methods");
  for (std::uint64_t i = 0; i < vm_.get(methods, "Array<int>::_length", 4); ++i) {
    const Address method = vm_.get(methods + 8 * i, "Array<Method*>::_data");
    if (text_of(method, "ConstMethod::_name_index") != name ||
        text_of(method, "ConstMethod::_signature_index") != descriptor)
      continue;
    if (vm_.get(constant_part(method), "ConstMethod::_code_size", 2) <= 1) return std::nullopt;
    const Address compiled = vm_.get(method, "Method::_code");
    return compiled == 0 ? 0 : level_of(compiled);
  }
  throw Error(concat("the VM has not loaded ", printable(concat(class_name, ".", name))));
}

}  // namespace fastlock::explorer::hotspot
