// Reads a HotSpot VM's data from outside, by the tables of its own layout that it exports for debuggers.
#include "explorer/hotspot/vm_memory.hpp"

#include "explorer/program/symbols.hpp"

namespace fastlock::explorer::hotspot {

std::optional<VmMemory> VmMemory::of(Machine& machine) {
  const std::vector<Module>& modules = machine.modules();
  const auto library =
      std::ranges::find_if(modules, [](const Module& each) { return each.path.ends_with("/libjvm.so"); });
  if (library == modules.end()) return std::nullopt;
  const Symbols symbols(library->file, library->bias);
  VmMemory vm(machine);
  const auto exported = [&](std::string_view name) {
    return vm.read(symbols.exported_address(concat("gHotSpotVM", name)).value_or(0));
  };
  // The library fills the tables in as it is loaded.
  const std::uint64_t field_stride = exported("StructEntryArrayStride");
  if (field_stride == 0 || exported("Structs") == 0) return std::nullopt;

  const std::array at{exported("StructEntryTypeNameOffset"), exported("StructEntryFieldNameOffset"),
                      exported("StructEntryIsStaticOffset"), exported("StructEntryAddressOffset"),
                      exported("StructEntryOffsetOffset")};
  for (Address entry = exported("Structs"); vm.read(entry + at[0]) != 0; entry += field_stride) {
    vm.fields_[concat(vm.text(vm.read(entry + at[0])), "::", vm.text(vm.read(entry + at[1])))] =
        vm.read(entry + (vm.read(entry + at[2], 4) != 0 ? at[3] : at[4]));
  }
  const std::array of_type{exported("TypeEntryTypeNameOffset"), exported("TypeEntrySizeOffset"),
                           exported("TypeEntryArrayStride")};
  for (Address entry = exported("Types"); vm.read(entry + of_type[0]) != 0; entry += of_type[2])
    vm.sizes_[vm.text(vm.read(entry + of_type[0]))] = vm.read(entry + of_type[1]);
  if (!vm.has("Abstract_VM_Version::_vm_major_version")) return std::nullopt;
  vm.lowest_byte_ = vm.global("Abstract_VM_Version::_vm_major_version", 4) >= 20 ? 1 : 0;
  return vm;
}

std::uint64_t VmMemory::offset(std::string_view field) const {
  if (const auto found = fields_.find(field); found != fields_.end()) return found->second;
  for (const std::string_view name : words(field)) {
    if (const auto found = fields_.find(name); found != fields_.end()) return found->second;
  }
  throw Error(concat("this release of HotSpot has no ", words(field).front(), ", so the explorer cannot read it"));
}

std::uint64_t VmMemory::size_of(std::string_view type) const {
  const auto found = sizes_.find(type);
  if (found == sizes_.end())
    throw Error(concat("this release of HotSpot has no ", type, ", so the explorer cannot read it"));
  return found->second;
}

std::map<std::uint64_t, std::string> VmMemory::fields_of(std::string_view type) const {
  const std::string prefix = concat(type, "::");
  std::map<std::uint64_t, std::string> found;
  for (auto each = fields_.lower_bound(prefix); each != fields_.end() && each->first.starts_with(prefix); ++each)
    found[each->second] = each->first.substr(prefix.size());
  return found;
}

std::uint64_t VmMemory::read(Address address, unsigned size) const {
  std::uint64_t value = 0;
  machine_->memory_seen_by(machine_->running(), address, size).copy(reinterpret_cast<char*>(&value), size);
  return value;
}

std::string VmMemory::text(Address address) const {
  std::string bytes = machine_->memory_seen_by(nobody, address, 128);
  bytes.resize(std::min(bytes.size(), bytes.find('\0')));
  return bytes;
}

std::string VmMemory::symbol(Address symbol) const {
  return machine_->memory_seen_by(nobody, symbol + offset("Symbol::_body"), get(symbol, "Symbol::_length", 2));
}

std::string VmMemory::constant_text(Address pool, std::uint64_t index) const {
  return index == 0 ? "" : symbol(read(pool + size_of("ConstantPool") + 8 * index));
}

std::string VmMemory::class_name(Address klass) const { return symbol(get(klass, "Klass::_name")); }

Address VmMemory::flag(std::string_view name) const {
  const std::uint64_t count = global("JVMFlag::numFlags");
  Address each = global("JVMFlag::flags");
  for (std::uint64_t i = 0; i < count; ++i, each += size_of("JVMFlag")) {
    if (text(get(each, "JVMFlag::_name")) == name) return get(each, "JVMFlag::_addr");
  }
  return 0;
}

// Each byte is a digit in base 64, lowest first, and one below 192 is the last. From JDK 20 on, no byte is zero.
std::uint32_t VmMemory::take_number(Address& position) const {
  std::uint64_t number = 0;
  for (unsigned digit = 0; digit < 5; ++digit) {
    const std::uint64_t byte = read(position++, 1);
    number += (byte - lowest_byte_) << (6 * digit);
    if (byte < 192) break;
  }
  return static_cast<std::uint32_t>(number);
}

std::string short_class_name(std::string_view name) {
  name.remove_prefix(name.rfind('/') + 1);
  const std::string_view inner = name.substr(name.rfind('$') + 1);
  return std::string(inner.empty() || std::isdigit(static_cast<unsigned char>(inner[0])) ? name : inner);
}

}  // namespace fastlock::explorer::hotspot
