// Reads an ELF executable, and refuses every other kind.
#include "explorer/program/program.hpp"

#include <elf.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/elf_segments.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace fastlock::explorer {
namespace {

static_assert(std::endian::native == std::endian::little, "Guest memory is read as host integers.");
constexpr Address position_independent_bias = 0x400000;
constexpr Address lowest_address = 0x1000;

void require_bytes(const std::string& file, std::uint64_t offset, std::uint64_t size, std::string_view what) {
  if (offset > file.size() || size > file.size() - offset) {
    throw Error(concat("the ELF file is truncated: it ends at byte ", file.size(), ", before the end of ", what));
  }
}

const Isa& isa_of(const Elf64_Ehdr& header) {
  constexpr std::string_view supported =
      "; the explorer runs 64-bit little-endian programs for x86_64, aarch64 and riscv64";
  if (header.e_ident[EI_CLASS] != ELFCLASS64) throw Error(concat("it is not a 64-bit program", supported));
  if (header.e_ident[EI_DATA] != ELFDATA2LSB) throw Error(concat("it is not a little-endian program", supported));
  for (const Isa* isa : all_isas) {
    if (isa->elf_machine == header.e_machine) return *isa;
  }
  throw Error(concat("it is for another architecture (ELF machine ", header.e_machine, ")", supported));
}

Segment segment_of(const ElfSegment& header, const Program& program) {
  require_bytes(program.file, header.file_offset, header.file_size, "a segment");
  if (header.file_size > header.size) throw Error("the ELF file is damaged: a segment is smaller than its contents");
  const Address room = limits::image_end - program.bias;
  if (header.address > room || header.size > room - header.address || header.address + program.bias < lowest_address) {
    throw Error(concat("its segment at ", hex(header.address), " is outside the addresses that the explorer loads, ",
                       hex(lowest_address), " to ", hex(limits::image_end)));
  }
  return {header.address + program.bias, header.size, header.file_offset, header.file_size, (header.flags & PF_W) != 0,
          (header.flags & PF_X) != 0};
}

}  // namespace

Program parse_elf(std::string file) {
  if (!file.starts_with(ELFMAG)) throw Error("it is not an ELF file; the explorer runs Linux executables");
  Elf64_Ehdr header{};
  require_bytes(file, 0, sizeof header, "its header");
  std::memcpy(&header, file.data(), sizeof header);
  Program program;
  program.isa = &isa_of(header);
  program.file = std::move(file);
  if (header.e_ident[EI_OSABI] != ELFOSABI_NONE && header.e_ident[EI_OSABI] != ELFOSABI_LINUX) {
    throw Error(concat("it is not for Linux (ELF OS ABI ", header.e_ident[EI_OSABI], ")"));
  }
  if (header.e_type != ET_EXEC && header.e_type != ET_DYN) throw Error("it is not an executable");
  if (header.e_phentsize != sizeof(Elf64_Phdr))
    throw Error("the ELF file is damaged: its program headers have the wrong size");
  program.bias = header.e_type == ET_DYN ? position_independent_bias : 0;
  program.entry = header.e_entry + program.bias;
  program.header_count = header.e_phnum;

  require_bytes(program.file, header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr), "its program headers");
  for (const ElfSegment& entry : elf_segments(program.file)) {
    if (entry.type == PT_INTERP) {
      require_bytes(program.file, entry.file_offset, entry.file_size, "its interpreter's name");
      program.interpreter = program.file.substr(entry.file_offset, entry.file_size);
      program.interpreter.resize(std::strlen(program.interpreter.c_str()));
      if (program.interpreter.empty()) throw Error("the ELF file is damaged: its interpreter has no name");
    }
    if (entry.type != PT_LOAD || entry.size == 0) continue;
    const Segment segment = segment_of(entry, program);
    if (!program.segments.empty() && segment.address < program.segments.back().address + program.segments.back().size) {
      throw Error("the ELF file is damaged: its segments overlap or are out of order");
    }
    if (header.e_phoff - segment.file_offset < segment.file_size)
      program.headers = segment.address + header.e_phoff - segment.file_offset;
    program.segments.push_back(segment);
  }
  require_bytes(program.file, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr), "its section headers");

  const auto holds_entry = [&](const Segment& each) {
    return each.executable && program.entry - each.address < each.file_size;
  };
  if (header.e_entry == 0 || std::ranges::none_of(program.segments, holds_entry)) {
    throw Error("it has no entry point, as a shared library has none");
  }
  return program;
}

Program load_program(const std::string& path) {
  std::string file = read_file(path, limits::program_file);
  try {
    return parse_elf(std::move(file));
  } catch (const Error& error) {
    throw Error(concat("cannot run ", shell_word(path), ": ", error.what()));
  }
}

std::optional<Module> module_mapped_at(Address address, std::uint64_t offset, std::string path, std::string_view file) {
  constexpr Address in_page = 4095;
  std::optional<Address> bias;
  Address begin = ~Address{0};
  Address end = 0;
  for (const ElfSegment& segment : elf_segments(file)) {
    if (segment.type != PT_LOAD) continue;
    if ((segment.flags & PF_X) && (segment.file_offset & ~in_page) == offset)
      bias = address - (segment.address & ~in_page);
    begin = std::min(begin, segment.address);
    end = std::max(end, segment.address + segment.size);
  }
  if (!bias) return std::nullopt;
  return Module{std::move(path), file, *bias, begin + *bias, end + *bias};
}

bool has_mark(const Module& module) {
  using namespace std::string_view_literals;
  constexpr std::string_view note = "\11\0\0\0\0\0\0\0\1\0\0\0fastlock\0"sv;
  return std::ranges::any_of(elf_segments(module.file), [&](const ElfSegment& segment) {
    return segment.type == PT_NOTE && segment.file_offset <= module.file.size() &&
           contains(module.file.substr(segment.file_offset, segment.file_size), note);
  });
}

}  // namespace fastlock::explorer
