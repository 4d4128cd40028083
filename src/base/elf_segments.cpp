// Reads the program headers of an ELF file of any word size and byte order.
#include "base/elf_segments.hpp"

#include <elf.h>

#include <algorithm>
#include <bit>
#include <cstring>

namespace fastlock::inline base {
namespace {

template <typename Header, typename Entry>
std::vector<ElfSegment> segments_of_class(std::string_view file) {
  if (file.size() < sizeof(Header)) return {};
  const bool swapped = (file[EI_DATA] == ELFDATA2MSB) != (std::endian::native == std::endian::big);
  const auto value = [swapped](auto field) -> std::uint64_t {
    if (swapped) std::reverse(reinterpret_cast<char*>(&field), reinterpret_cast<char*>(&field) + sizeof field);
    return field;
  };
  Header header{};
  file.copy(reinterpret_cast<char*>(&header), sizeof header);
  std::string_view table = file.substr(std::min<std::uint64_t>(value(header.e_phoff), file.size()));
  std::vector<ElfSegment> segments;
  for (; segments.size() < value(header.e_phnum) && table.size() >= sizeof(Entry); table.remove_prefix(sizeof(Entry))) {
    Entry entry{};
    table.copy(reinterpret_cast<char*>(&entry), sizeof entry);
    segments.push_back({value(entry.p_type), value(entry.p_flags), value(entry.p_vaddr), value(entry.p_memsz),
                        value(entry.p_offset), value(entry.p_filesz), value(entry.p_align)});
  }
  return segments;
}

}  // namespace

std::vector<ElfSegment> elf_segments(std::string_view file) {
  if (file.size() < EI_NIDENT || !file.starts_with(ELFMAG)) return {};
  return file[EI_CLASS] == ELFCLASS32 ? segments_of_class<Elf32_Ehdr, Elf32_Phdr>(file)
                                      : segments_of_class<Elf64_Ehdr, Elf64_Phdr>(file);
}

}  // namespace fastlock::inline base
