// What a module's debug information says of its variables, and of the members and elements within them.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace llvm {
class DWARFContext;
}

namespace fastlock::explorer {

// Its addresses are those of the file.
class Variables {
 public:
  explicit Variables(llvm::DWARFContext& debug);
  ~Variables();

  struct Type {
    std::uint64_t id = 0;
    std::uint64_t size = 0;
    std::string name{};  // Of a class, without its scope and its template's arguments.
  };
  std::optional<Type> type_at(std::uint64_t address) const;    // Of the static variable that starts there.
  std::optional<Type> type_of(const std::string& name) const;  // Of a thread-local one, unless several have its name.

  // What follows a variable's name to name these bytes of it, such as "[2].link" or "+4". A size of 0 asks for the
  // largest part that starts there, as a pointer would mean.
  std::string path(const Type& type, std::uint64_t offset, std::uint64_t size) const;
  // Whether an object of this type has a base, member or element of the other at that offset.
  bool has_part(const Type& type, std::uint64_t offset, const Type& part) const;

  struct Local {
    std::string name;
    Type type;
    std::optional<Type> pointee;               // If it is a pointer or a reference to a class outside std.
    std::optional<unsigned> in_register;       // It has one of these two.
    std::optional<std::int64_t> frame_offset;  // From the canonical frame address.
    std::int64_t addend = 0;                   // To the register.
  };
  const std::vector<Local>& locals_at(std::uint64_t pc) const;

 private:
  struct Index;
  std::unique_ptr<Index> index_;
};

}  // namespace fastlock::explorer
