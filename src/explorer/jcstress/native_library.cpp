// Writes the shared library that has the native methods of harness/Explorer.java, so that no cross compiler is needed.
#include "explorer/jcstress/native_library.hpp"

#include <elf.h>

#include "base/text.hpp"
#include "explorer/isa/machine_code.hpp"
#include "explorer/memory/address_space.hpp"

namespace fastlock::explorer::jcstress {
namespace {

// The file is mapped twice: as code, and a page later as data. The harness's buffer follows that.
constexpr Address buffer_address = 2 * page::size;
constexpr std::uint64_t buffer_size = 1 << 20;

// JNI passes two arguments before the method's own. A mark is the prctl call of docs/explorer.md.
struct NativeFunction {
  std::string_view name;
  std::array<std::string_view, 3> code;  // In the order of Architecture.
};
constexpr NativeFunction native_functions[] = {
    {"Agent_OnLoad", {"xor %eax, %eax; ret", "mov w0, #0; ret", "li a0, 0; ret"}},
    {"Java_fastlock_harness_Explorer_mark",
     {"mov $0x464c4f43, %edi; mov %rdx, %rsi; mov %rcx, %rdx; mov $157, %eax; syscall; ret",
      "mov w0, #0x4f43; movk w0, #0x464c, lsl #16; mov x1, x2; mov x2, x3; mov x8, #167; svc #0; ret",
      "li a0, 0x464c4f43; mv a1, a2; mv a2, a3; li a7, 167; ecall; ret"}},
    {"Java_fastlock_harness_Explorer_store", {"mov %cl, (%rdx); ret", "strb w3, [x2]; ret", "sb a3, 0(a2); ret"}},
    {"Java_fastlock_harness_Explorer_load", {"movzbl (%rdx), %eax; ret", "ldrb w0, [x2]; ret", "lbu a0, 0(a2); ret"}},
    {"Java_fastlock_harness_Explorer_buffer",
     {"lea 8192(%rip), %rax; and $-4096, %rax; ret", "adr x0, #8192; and x0, x0, #-4096; ret",
      "auipc a0, 2; srli a0, a0, 12; slli a0, a0, 12; ret"}},
};
constexpr std::uint32_t symbol_count = std::size(native_functions) + 1;

// All but the names and the code. Its hash table has one bucket, whose chain leads through every symbol.
struct LibraryHead {
  Elf64_Ehdr header;
  std::array<Elf64_Phdr, 4> segments;
  std::array<Elf64_Dyn, 6> dynamic;
  std::array<Elf64_Sym, symbol_count> symbols;
  std::array<std::uint32_t, 4 + symbol_count> hash_table;
};

}  // namespace

std::string native_library(const Isa& isa) {
  LibraryHead head{};
  std::string code;
  std::string names(1, '\0');
  head.hash_table = {1, symbol_count, symbol_count - 1};
  for (std::uint32_t i = 1; i < symbol_count; ++i) {
    const NativeFunction& function = native_functions[i - 1];
    head.symbols.at(i) = {
        static_cast<Elf64_Word>(names.size()), ELF64_ST_INFO(STB_GLOBAL, STT_FUNC), 0, 1, sizeof head + code.size(), 0};
    head.hash_table.at(3 + i) = i - 1;
    names += concat(function.name, '\0');
    code += assemble(
        isa, replace_all(std::string(function.code.at(static_cast<std::size_t>(isa.architecture))), "; ", "\n"));
  }
  const std::uint64_t size = sizeof head + code.size() + names.size();
  constexpr std::uint64_t dynamic = offsetof(LibraryHead, dynamic);
  head.header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                 .e_type = ET_DYN,
                 .e_machine = static_cast<Elf64_Half>(isa.elf_machine),
                 .e_version = EV_CURRENT,
                 .e_entry = 0,
                 .e_phoff = offsetof(LibraryHead, segments),
                 .e_shoff = 0,
                 .e_flags = isa.architecture == Architecture::riscv64 ? EF_RISCV_RVC | EF_RISCV_FLOAT_ABI_DOUBLE : 0U,
                 .e_ehsize = sizeof(Elf64_Ehdr),
                 .e_phentsize = sizeof(Elf64_Phdr),
                 .e_phnum = static_cast<Elf64_Half>(head.segments.size()),
                 .e_shentsize = sizeof(Elf64_Shdr),
                 .e_shnum = 0,
                 .e_shstrndx = 0};
  head.segments = {
      {{PT_LOAD, PF_R | PF_X, 0, 0, 0, size, size, page::size},
       {PT_LOAD, PF_R | PF_W, 0, page::size, 0, size, buffer_address - page::size + buffer_size, page::size},
       {PT_DYNAMIC, PF_R | PF_W, dynamic, page::size + dynamic, 0, sizeof head.dynamic, sizeof head.dynamic, 8},
       {PT_GNU_STACK, PF_R | PF_W, 0, 0, 0, 0, 0, 16}}};
  head.dynamic = {{{DT_HASH, {offsetof(LibraryHead, hash_table)}},
                   {DT_SYMTAB, {offsetof(LibraryHead, symbols)}},
                   {DT_SYMENT, {sizeof(Elf64_Sym)}},
                   {DT_STRTAB, {sizeof head + code.size()}},
                   {DT_STRSZ, {names.size()}},
                   {DT_NULL, {0}}}};
  return std::string(reinterpret_cast<const char*>(&head), sizeof head) + code + names;
}

}  // namespace fastlock::explorer::jcstress
