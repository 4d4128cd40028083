// What gdb would learn of a real process from Linux and from libthread_db.
#include "explorer/debugger/process_facts.hpp"

#include <elf.h>

#include "base/elf_segments.hpp"

namespace fastlock::explorer::debugger {
namespace {

std::uint64_t word_at(Playback& playback, ThreadId thread, Address address) {
  std::uint64_t word = 0;
  playback.machine().memory_seen_by(thread, address, sizeof word).copy(reinterpret_cast<char*>(&word), sizeof word);
  return word;
}

std::optional<ElfSegment> tls_segment(const Module& module) {
  for (const ElfSegment& segment : elf_segments(module.file)) {
    if (segment.type == PT_TLS && segment.size != 0) return segment;
  }
  return std::nullopt;
}

// The ABI fixes this, since the linker puts the offsets in the code.
Address programs_block(Architecture architecture, Address thread_pointer, const ElfSegment& segment) {
  const std::uint64_t mask = std::max<std::uint64_t>(segment.alignment, 1) - 1;
  if (architecture == Architecture::x86_64)
    return thread_pointer - segment.size - ((0 - segment.address - segment.size) & mask);
  return architecture == Architecture::aarch64 ? thread_pointer + ((16 + mask) & ~mask) : thread_pointer;
}

// glibc keeps a table for each thread. Its entries have two words, and the one before the first is its length.
std::optional<Address> librarys_block(Playback& playback, ThreadId thread, Address thread_pointer, unsigned number) {
  constexpr std::array<std::int64_t, 3> table_offsets{8, 0, -16};
  const Program& program = *playback.launch().program;
  if (!contains(program.interpreter, "ld-linux")) return std::nullopt;
  const auto offset = static_cast<Address>(table_offsets.at(static_cast<std::size_t>(program.isa->architecture)));
  const Address table = word_at(playback, thread, thread_pointer + offset);
  if (number > word_at(playback, thread, table - 16)) return std::nullopt;
  const Address block = word_at(playback, thread, table + 16ULL * number);
  return block == 0 || block == ~Address{0} ? std::nullopt : std::optional(block);
}

}  // namespace

std::string program_path(const Playback& playback) {
  return playback.launch().path.empty() ? "/program" : playback.launch().path;
}

std::optional<std::string_view> file_contents(const Playback& playback, const std::string& path) {
  const Launch& launch = playback.launch();
  if (path == program_path(playback)) return launch.program->file;
  try {
    FileTree tree;
    const InodeId inode =
        tree.resolve(*launch.files, root_inode, (fs::path(launch.directory) / path).string(), true).inode;
    if (inode == no_inode) return std::nullopt;
    const auto record = launch.files->records().find(tree[inode].origin);
    if (record == launch.files->records().end()) return std::nullopt;
    return record->second.contents;
  } catch (const CallError&) {
    return std::nullopt;
  }
}

// Only these entries matter to gdb.
std::string auxiliary_vector(Playback& playback) {
  const Program& program = *playback.launch().program;
  const Address loader = program.interpreter.empty() ? 0 : playback.machine().modules().at(1).bias;
  const std::vector<std::uint64_t> entries{AT_PHDR,  program.headers,
                                           AT_PHENT, sizeof(Elf64_Phdr),
                                           AT_PHNUM, program.header_count,
                                           AT_ENTRY, program.entry,
                                           AT_BASE,  loader,
                                           AT_HWCAP, playback.launch().cpu->hardware_capabilities,
                                           AT_NULL,  0};
  return {reinterpret_cast<const char*>(entries.data()), entries.size() * sizeof entries[0]};
}

std::optional<Address> thread_locals(Playback& playback, ThreadId thread, Address link_map) {
  const Address thread_pointer = playback.registers(thread).thread_pointer();
  if (thread_pointer == 0) return std::nullopt;
  const Program& program = *playback.launch().program;
  const Address bias = link_map == 0 ? program.bias : word_at(playback, thread, link_map);
  unsigned number = 0;  // The loader numbers the modules that have thread-locals in the order in which it maps them.
  for (const Module& module : playback.machine().modules()) {
    const std::optional<ElfSegment> segment = tls_segment(module);
    if (!segment) continue;
    // After a dlclose it uses numbers again.
    if (playback.machine().memory_seen_by(thread, module.begin, 1).empty()) return std::nullopt;
    ++number;
    if (module.bias != bias) continue;
    if (bias == program.bias) return programs_block(program.isa->architecture, thread_pointer, *segment);
    return librarys_block(playback, thread, thread_pointer, number);
  }
  return std::nullopt;
}

}  // namespace fastlock::explorer::debugger
