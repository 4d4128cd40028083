// Names the fields and elements of HotSpot's heap, and the monitors of its objects.
#pragma once

#include "explorer/core/runtime.hpp"
#include "explorer/hotspot/vm_memory.hpp"

namespace fastlock::explorer::hotspot {

// The first object of a class that it is asked about has the class's name, and the next ones "#2" and so on after it.
class JavaHeap {
 public:
  explicit JavaHeap(const VmMemory& vm);

  struct Names {
    Runtime::Label of_address;  // Both are empty if it has no name.
    std::string of_value{};
  };
  Names name_access(Address address, unsigned size, std::uint64_t value);
  static bool takes_lock(const Runtime::Label& part, std::uint64_t value);

 private:
  struct Object {
    Address begin;
    Address klass;
  };
  struct Field {
    std::string name;
    bool is_reference = false;
  };

  Address class_at(Address address) const;  // 0 unless an object begins there.
  std::uint64_t size_of(Object object) const;
  std::optional<Object> object_holding(Address address) const;
  Address mirrored_class(Object object) const;  // 0 unless it is a java.lang.Class, which holds the static fields.
  std::optional<Field> field_at(Address klass, std::uint64_t offset, bool is_static) const;
  std::string name_of(Object object);
  Field part_of(Object object, std::uint64_t offset);
  Runtime::Label label_in_monitor(Address address) const;

  const VmMemory& vm_;
  Address begin_;
  Address end_;
  bool has_compact_headers_;
  bool has_narrow_classes_;
  std::map<Address, std::string> names_;
  std::map<std::string, unsigned> counts_;
  std::map<Address, std::string> monitors_;  // Each has the name of its object.
};

}  // namespace fastlock::explorer::hotspot
