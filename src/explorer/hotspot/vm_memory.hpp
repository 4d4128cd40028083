// Reads a HotSpot VM's data from outside, by the tables of its own layout that it exports for debuggers.
#pragma once

#include <map>

#include "explorer/machine/machine.hpp"

namespace fastlock::explorer::hotspot {

// A field is named as in "Method::_code". Where releases differ, its names are separated by blanks. Whatever is given a
// field that this VM lacks throws Error. Memory that is not mapped reads as zeros.
class VmMemory {
 public:
  // Nothing if the machine's program has loaded no VM.
  static std::optional<VmMemory> of(Machine& machine);

  bool has(std::string_view field) const { return fields_.contains(field); }
  std::uint64_t offset(std::string_view field) const;  // Of a static one, its address.
  std::uint64_t size_of(std::string_view type) const;
  std::map<std::uint64_t, std::string> fields_of(std::string_view type) const;  // By their offsets.

  std::uint64_t read(Address address, unsigned size = 8) const;
  std::uint64_t get(Address object, std::string_view field, unsigned size = 8) const {
    return read(object + offset(field), size);
  }
  std::uint64_t global(std::string_view field, unsigned size = 8) const { return read(offset(field), size); }
  std::string text(Address address) const;  // It ends with a NUL.
  std::string symbol(Address symbol) const;
  std::string constant_text(Address pool, std::uint64_t index) const;  // An entry of a class's constant pool.
  std::string class_name(Address klass) const;                         // As in "java/lang/Object".

  Address flag(std::string_view name) const;  // Where an -XX option is kept, or 0.

  // The next number in one of the VM's compressed streams.
  std::uint32_t take_number(Address& position) const;

 private:
  explicit VmMemory(Machine& machine) : machine_(&machine) {}

  Machine* machine_;
  std::map<std::string, std::uint64_t, std::less<>> fields_;
  std::map<std::string, std::uint64_t, std::less<>> sizes_;
  unsigned lowest_byte_ = 0;  // In a compressed stream.
};

// "Inner" for "some/package/Outer$Inner". A class with no name of its own keeps the outer one's.
std::string short_class_name(std::string_view name);

}  // namespace fastlock::explorer::hotspot
