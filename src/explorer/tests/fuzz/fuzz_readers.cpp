// The libFuzzer entry point for the explorer's readers. ci/fuzz builds it, and names the reader in FASTLOCK_READER.
#include <cstdlib>

#include "explorer/litmus/litmus_run.hpp"
#include "explorer/replay/replay_file.hpp"

namespace fastlock::explorer {
namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

void read_elf(std::string_view bytes) {
  const Program program = parse_elf(std::string(bytes));
  for (const Segment& segment : program.segments) {  // What the loader relies on.
    require(segment.file_offset <= bytes.size() && segment.file_size <= bytes.size() - segment.file_offset);
    require(segment.file_size <= segment.size && segment.size <= limits::image_end &&
            segment.address <= limits::image_end - segment.size);
  }
}

void read_litmus(std::string_view text) {
  const litmus::Test test = litmus::parse_test(text);
  litmus::assemble_test(test);
  litmus::format_result(test, {test.observed});
}

void read_replay(std::string_view text) {
  const Replay replay = parse_replay(text);
  require(parse_replay(format_replay(replay)) == replay);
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
    } else {
      require(reader == "replay");
      read_replay(input);
    }
  } catch (const Error&) {
    return 0;  // A refusal is the right answer to bad input. Anything else that is thrown is a finding.
  }
  return 0;
}
