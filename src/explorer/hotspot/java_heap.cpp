// Names the fields and elements of HotSpot's heap, and the monitors of its objects.
#include "explorer/hotspot/java_heap.hpp"

namespace fastlock::explorer::hotspot {
namespace {

constexpr std::uint64_t static_access = 8;

bool is_set(const VmMemory& vm, std::string_view flag, bool if_absent) {
  const Address address = vm.flag(flag);
  return address == 0 ? if_absent : vm.read(address, 1) != 0;
}

// A class's layout is the size of its instances. For an array it is negative, and has two sizes in its bytes.
struct Layout {
  Layout(const VmMemory& vm, Address klass) : word(sign_extend(vm.get(klass, "Klass::_layout_helper", 4), 4)) {}
  bool is_array() const { return word < 0; }
  std::uint64_t instance_size() const { return static_cast<std::uint64_t>(word) & ~std::uint64_t{7}; }
  std::uint64_t first_element() const { return (static_cast<std::uint64_t>(word) >> 16) & 0xff; }
  std::uint64_t element_size() const { return std::uint64_t{1} << (word & 3); }

  std::int64_t word;
};

// "int[][]" for "[[I".
std::string type_name(std::string_view name) {
  static const std::map<std::string_view, std::string> primitives{{"Z", "boolean"}, {"B", "byte"},  {"C", "char"},
                                                                  {"S", "short"},   {"I", "int"},   {"J", "long"},
                                                                  {"F", "float"},   {"D", "double"}};
  if (!name.starts_with('[')) return short_class_name(name);
  std::string brackets;
  for (; name.starts_with('['); name.remove_prefix(1)) brackets += "[]";
  return (primitives.contains(name) ? primitives.at(name) : short_class_name(name.substr(1, name.size() - 2))) +
         brackets;
}

struct DeclaredField {
  std::uint64_t access = 0;
  std::uint64_t name = 0;  // These two are in the class's constant pool.
  std::uint64_t type = 0;
  std::uint64_t offset = 0;
};

// From JDK 21 on they are a compressed stream, in which three of a field's flags each add a number.
std::vector<DeclaredField> declared_fields(const VmMemory& vm, Address klass) {
  std::vector<DeclaredField> fields;
  if (vm.has("InstanceKlass::_fields")) {
    Address row = vm.get(klass, "InstanceKlass::_fields") + vm.offset("Array<u2>::_data");
    for (std::uint64_t left = vm.get(klass, "InstanceKlass::_java_fields_count", 2); left > 0; --left, row += 12)
      fields.push_back({vm.read(row, 2), vm.read(row + 2, 2), vm.read(row + 4, 2), vm.read(row + 8, 4) >> 2});
    return fields;
  }
  Address stream = vm.get(klass, "InstanceKlass::_fieldinfo_stream") + vm.offset("Array<u1>::_data");
  fields.resize(vm.take_number(stream) & 0xffff);
  vm.take_number(stream);  // How many more the VM has added for itself.
  for (DeclaredField& field : fields) {
    for (std::uint64_t* part : {&field.name, &field.type, &field.offset, &field.access}) *part = vm.take_number(stream);
    for (int extras = std::popcount(vm.take_number(stream) & 0b10101U); extras > 0; --extras) vm.take_number(stream);
  }
  return fields;
}

}  // namespace

JavaHeap::JavaHeap(const VmMemory& vm)
    : vm_(vm),
      has_compact_headers_(is_set(vm, "UseCompactObjectHeaders", false)),
      has_narrow_classes_(is_set(vm, "UseCompressedClassPointers", true)) {
  const Address range = vm.global("Universe::_collectedHeap") + vm.offset("CollectedHeap::_reserved");
  begin_ = vm.get(range, "MemRegion::_start");
  end_ = begin_ + 8 * vm.get(range, "MemRegion::_word_size");
}

Address JavaHeap::class_at(Address address) const {
  Address klass = has_compact_headers_ ? vm_.read(address) >> 42 : vm_.read(address + 8, has_narrow_classes_ ? 4 : 8);
  if (klass == 0) return 0;
  if (has_narrow_classes_) {
    const auto shift = vm_.global("CompressedKlassPointers::_shift CompressedKlassPointers::_narrow_klass._shift", 4);
    klass =
        vm_.global("CompressedKlassPointers::_base CompressedKlassPointers::_narrow_klass._base") + (klass << shift);
  }
  const bool is_class =
      klass % 8 == 0 && vm_.class_name(vm_.get(klass, "Klass::_primary_supers[0]")) == "java/lang/Object";
  return is_class ? klass : 0;
}

Address JavaHeap::mirrored_class(Object object) const {
  if (vm_.class_name(object.klass) != "java/lang/Class") return 0;
  return vm_.read(object.begin + vm_.global("java_lang_Class::_klass_offset", 4));
}

std::uint64_t JavaHeap::size_of(Object object) const {
  if (mirrored_class(object) != 0)
    return 8 * vm_.read(object.begin + vm_.global("java_lang_Class::_oop_size_offset", 4), 4);
  const Layout layout(vm_, object.klass);
  if (!layout.is_array()) return layout.instance_size();
  const Address length = object.begin + (has_narrow_classes_ ? 12 : 16) - (has_compact_headers_ ? 4 : 0);
  return layout.first_element() + vm_.read(length, 4) * layout.element_size();
}

// The heap cannot be walked while threads allocate, so this looks back for the nearest header that fits.
std::optional<JavaHeap::Object> JavaHeap::object_holding(Address address) const {
  constexpr Address farthest = 8 << 10;
  if (address >= end_) return std::nullopt;
  for (Address begin = cell_of(address); begin >= begin_ && address - begin < farthest; begin -= 8) {
    const Object object{begin, class_at(begin)};
    if (object.klass != 0 && address - begin < size_of(object)) return object;
  }
  return std::nullopt;
}

std::optional<JavaHeap::Field> JavaHeap::field_at(Address klass, std::uint64_t offset, bool is_static) const {
  for (; klass != 0 && !Layout(vm_, klass).is_array(); klass = is_static ? 0 : vm_.get(klass, "Klass::_super")) {
    const Address pool = vm_.get(klass, "InstanceKlass::_constants");
    for (const DeclaredField& field : declared_fields(vm_, klass)) {
      if (field.offset != offset || ((field.access & static_access) != 0) != is_static) continue;
      return Field{vm_.constant_text(pool, field.name), vm_.constant_text(pool, field.type).size() > 1};
    }
  }
  return std::nullopt;
}

std::string JavaHeap::name_of(Object object) {
  if (const Address mirrored = mirrored_class(object)) return type_name(vm_.class_name(mirrored)) + ".class";
  const auto [entry, is_new] = names_.try_emplace(object.begin, type_name(vm_.class_name(object.klass)));
  if (is_new && ++counts_[entry->second] > 1) entry->second += concat("#", counts_[entry->second]);
  return entry->second;
}

JavaHeap::Field JavaHeap::part_of(Object object, std::uint64_t offset) {
  const Address mirrored = mirrored_class(object);
  if (const auto field = field_at(mirrored, offset, true))
    return {concat(type_name(vm_.class_name(mirrored)), ".", field->name), field->is_reference};
  const std::string name = name_of(object);
  if (offset < 8) return {name + ".<header>"};
  if (const auto field = field_at(object.klass, offset, false))
    return {concat(name, ".", field->name), field->is_reference};
  if (offset == 8 && !has_compact_headers_) return {name + ".<class>"};
  const Layout layout(vm_, object.klass);
  if (!layout.is_array()) return {concat(name, "+", offset)};
  if (offset < layout.first_element()) return {name + ".length"};
  const std::uint64_t within = (offset - layout.first_element()) % layout.element_size();
  return {concat(name, "[", (offset - layout.first_element()) / layout.element_size(), "]",
                 within == 0 ? "" : concat("+", within)),
          vm_.class_name(object.klass).size() > 2};
}

Runtime::Label JavaHeap::label_in_monitor(Address address) const {
  const auto after = monitors_.upper_bound(address);
  if (after == monitors_.begin()) return {};
  const auto& [begin, object] = *std::prev(after);
  if (address - begin >= vm_.size_of("ObjectMonitor")) return {};
  const std::map<std::uint64_t, std::string> fields = vm_.fields_of("ObjectMonitor");
  const auto field = fields.find(address - begin);
  return {concat(object, ".<monitor>", field == fields.end() ? concat("+", address - begin) : "." + field->second),
          object};
}

// A header that a fast path has locked ends in the bits 00.
bool JavaHeap::takes_lock(const Runtime::Label& part, std::uint64_t value) {
  return part.name.ends_with("<header>") ? value % 4 == 0 : part.name.ends_with("._owner") && value != 0;
}

JavaHeap::Names JavaHeap::name_access(Address address, unsigned size, std::uint64_t value) {
  const std::optional<Object> object = object_holding(address);
  if (!object) return {label_in_monitor(address)};
  const Field field = part_of(*object, address - object->begin);
  Names names{{field.name, address == object->begin ? name_of(*object) : ""}};
  constexpr std::uint64_t inflated = 2;  // In a header's two lowest bits. The rest is then the monitor's address.
  if (address == object->begin && size == 8 && value % 4 == inflated && value > page::size)
    monitors_[value - inflated] = name_of(*object);
  if (!field.is_reference || value == 0) return names;
  Address target = value;
  if (size == 4) {
    target = vm_.global("CompressedOops::_base CompressedOops::_narrow_oop._base") +
             (value << vm_.global("CompressedOops::_shift CompressedOops::_narrow_oop._shift", 4));
  }
  if (const Address klass = target >= begin_ && target < end_ ? class_at(target) : 0)
    names.of_value = name_of({target, klass});
  return names;
}

}  // namespace fastlock::explorer::hotspot
