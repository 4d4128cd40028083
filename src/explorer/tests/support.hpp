// What the explorer's tests share.
#pragma once

#include <elf.h>
#include <gtest/gtest.h>

#include <cstring>

#include "base/text.hpp"
#include "explorer/isa/machine_code.hpp"

namespace fastlock::explorer {

// Those for which this build made the test programs.
inline std::vector<std::string> guest_architectures() {
  const auto names = words(FASTLOCK_GUEST_ARCHITECTURES);
  return {names.begin(), names.end()};
}

inline std::string guest_path(std::string_view architecture, std::string_view name) {
  return concat(FASTLOCK_GUESTS "/", architecture, "/", name);
}

inline std::string parameter_name(const ::testing::TestParamInfo<std::string>& info) { return info.param; }

inline ::testing::AssertionResult mentions(const std::string& text, std::initializer_list<std::string> parts) {
  for (const std::string& part : parts) {
    if (text.find(part) == std::string::npos)
      return ::testing::AssertionFailure() << "'" << part << "' is not in:\n" << text;
  }
  return ::testing::AssertionSuccess();
}

template <typename Action>
std::string error_from(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "(no error)";
}

// The smallest static program: some code, and a page of zeros at data_address.
struct TinyElf {
  static constexpr Address code_address = 0x10000;
  static constexpr Address data_address = 0x20000;

  TinyElf(const Isa& isa, const std::string& source) : code(assemble(isa, source)) {
    constexpr std::size_t code_offset = sizeof header + sizeof segments;
    std::memcpy(header.e_ident, ELFMAG "\2\1\1", 7);
    header.e_type = ET_EXEC;
    header.e_machine = static_cast<Elf64_Half>(isa.elf_machine);
    header.e_entry = code_address;
    header.e_phoff = sizeof header;
    header.e_phentsize = sizeof(Elf64_Phdr);
    header.e_phnum = 2;
    segments[0] = {PT_LOAD, PF_R | PF_X, code_offset, code_address, 0, code.size(), code.size(), 1};
    segments[1] = {PT_LOAD, PF_R | PF_W, 0, data_address, 0, 0, 4096, 1};
  }

  std::string bytes() const {
    return std::string(reinterpret_cast<const char*>(&header), sizeof header) +
           std::string(reinterpret_cast<const char*>(&segments), sizeof segments) + code;
  }

  Elf64_Ehdr header{};
  std::array<Elf64_Phdr, 2> segments{};
  std::string code;
};

}  // namespace fastlock::explorer
