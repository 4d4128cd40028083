// The libFuzzer entry point for the explorer's readers. ci/fuzz builds it, and names the reader in FASTLOCK_READER.
#include <cstdlib>

#include "explorer/debugger/packets.hpp"
#include "explorer/files/file_tree.hpp"
#include "explorer/jcstress/class_file.hpp"
#include "explorer/litmus/comparison.hpp"
#include "explorer/litmus/litmus_file.hpp"
#include "explorer/program/program_texts.hpp"
#include "explorer/replay/pack.hpp"
#include "explorer/replay/saved_files.hpp"

namespace fastlock::explorer {
namespace {

void insist(bool holds) {
  if (!holds) std::abort();
}

void read_elf(std::string_view bytes) {
  if (const std::optional<Module> library = module_mapped_at(0x10000, 0, "library", bytes)) has_mark(*library);
  const Program program = parse_elf(std::string(bytes));
  for (const Segment& segment : program.segments) {  // What the loader relies on.
    insist(segment.file_offset <= bytes.size() && segment.file_size <= bytes.size() - segment.file_offset);
    insist(segment.file_size <= segment.size && segment.size <= limits::image_end &&
           segment.address <= limits::image_end - segment.size);
  }
}

void read_litmus(std::string_view text) {
  const litmus::Test test = litmus::parse_test(text);
  litmus::State state;
  for (const litmus::Place& place : test.shown)
    state.values.emplace_back(test.length_of(place), litmus::first_location);
  // What it prints is a log too.
  litmus::Comparison comparison;
  for (const auto& logged : litmus::parse_herd_log(litmus::format_result(test, {state})))
    comparison.add(test, {state}, logged.second);
}

// As a program would, it looks up every path that the file names.
void walk(HostFiles& files, const SavedFiles& saved) {
  FileTree tree;
  for (const auto& [path, file] : saved) {
    try {
      tree.resolve(files, root_inode, path, true);
    } catch (const CallError& error) {
      insist(error.number > 0);
    }
  }
}

void read_replay(std::string_view text) {
  const Replay replay = parse_replay(text);
  insist(parse_replay(format_replay(replay)) == replay);
  walk(*restore_files(replay.files, [](const std::string& path, const SavedFile&) { return path; }), replay.files);
}

void read_pack(std::string_view bytes) {
  const Pack pack = parse_pack(bytes);
  insist(parse_pack(format_pack(pack.replay, pack.program, *pack.files)).replay == pack.replay);
  walk(*pack.files, pack.replay.files);
}

void read_packets(std::string_view bytes) {
  using namespace debugger;
  PacketReader reader;
  for (const char byte : bytes) {
    if (reader.take(byte) != PacketReader::Found::packet) continue;
    insist(reader.packet().size() <= longest_packet &&
           contains(lower_case(bytes), lower_case(framed(reader.packet()))));
    hex_numbers(reader.packet(), 3);
    if (const auto decoded = from_hex(reader.packet())) insist(to_hex(*decoded) == lower_case(reader.packet()));
  }
  insist(escaped(bytes).find_first_of("$#*") == std::string::npos);
}

}  // namespace
}  // namespace fastlock::explorer

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace fastlock::explorer;
  static const char* const chosen = std::getenv("FASTLOCK_READER");
  static const std::string_view reader = chosen ? chosen : "";
  const std::string_view input(data, size);
  try {
    if (reader == "elf") {
      read_elf(input);
    } else if (reader == "litmus") {
      read_litmus(input);
    } else if (reader == "herd-log") {
      litmus::parse_herd_log(input);
    } else if (reader == "pack") {
      read_pack(input);
    } else if (reader == "packets") {
      read_packets(input);
    } else if (reader == "class") {
      jcstress::parse_class(input);
    } else if (reader == "texts") {
      script_interpreter(input);
      tests_in_listing(input);
    } else {
      insist(reader == "replay");
      read_replay(input);
    }
  } catch (const fastlock::Error&) {
    return 0;  // A refusal is the right answer to bad input. Anything else that is thrown is a finding.
  }
  return 0;
}
