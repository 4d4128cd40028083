// Reads the program headers of an ELF file of any word size and byte order.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace fastlock::inline base {

struct ElfSegment {
  std::uint64_t type;   // PT_LOAD, PT_INTERP and so on.
  std::uint64_t flags;  // PF_R, PF_W and PF_X.
  std::uint64_t address;
  std::uint64_t size;  // In memory.
  std::uint64_t file_offset;
  std::uint64_t file_size;
  std::uint64_t alignment;
};

// Those whose headers lie within these bytes, which may be only the start of a file. None if it is not an ELF file.
std::vector<ElfSegment> elf_segments(std::string_view file);

}  // namespace fastlock::inline base
