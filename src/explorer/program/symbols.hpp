// Names a program's code and data from its symbols and debug information, and hashes its file.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "explorer/program/variables.hpp"

namespace fastlock::explorer {

struct SourcePlace {
  std::string function;  // Empty if unknown; so is the file.
  std::string file;
  unsigned line = 0;
};

// Under /usr, which may be in a sysroot.
bool is_system_header(const std::string& file);

class Symbols {
 public:
  // `file` must outlive this. `bias` is what the loader added to its addresses.
  Symbols(std::string_view file, std::uint64_t bias);
  ~Symbols();

  // The function at `pc`, and then those that it was inlined into.
  std::vector<SourcePlace> places(std::uint64_t pc) const;

  struct Function {
    std::string name;
    std::uint64_t address;
    std::uint64_t size;
  };
  // By address, once each. One whose symbol has no size, as in some assembly, reaches to the next.
  std::vector<Function> functions() const;

  // The addresses of the functions whose symbol is `name`, or whose demangled name satisfies `matches`.
  std::vector<std::uint64_t> functions_named(std::string_view name,
                                             const std::function<bool(const std::string&)>& matches) const;
  std::optional<std::uint64_t> exported_address(std::string_view name) const;
  bool has_debug_information() const;

  struct Variable {
    std::string name;
    std::uint64_t offset;
    std::uint64_t size;
    std::optional<std::uint64_t> start{};  // In the file, unless it is thread-local.
  };
  std::optional<Variable> variable(std::uint64_t address) const;
  // For a program's own, which lie at fixed distances from the thread pointer.
  std::optional<Variable> thread_local_variable(std::int64_t from_thread_pointer) const;

  const Variables* variables() const;  // Null if the file is damaged.
  std::optional<Variables::Type> type_of(const Variable& variable) const;
  const std::vector<Variables::Local>& locals_at(std::uint64_t pc) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

std::string sha256(std::string_view bytes);

}  // namespace fastlock::explorer
