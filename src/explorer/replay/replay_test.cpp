// Tests the replay file, and the names that traces use.
#include "base/files.hpp"
#include "explorer/replay/rerun.hpp"
#include "explorer/report/names.hpp"
#include "explorer/tests/support.hpp"

namespace fastlock::explorer {
namespace {

// The main thread starts another and sends it a message with no barrier. That one exits with 1 if it gets half.
constexpr const char* message_passing = R"(
    mov x19, #0x20000
    mov x0, #0x10000
    add x0, x0, #0x900
    mov x1, #0
    mov x8, #220
    svc #0
    cbz x0, reader
    mov w1, #1
    str w1, [x19]
    str w1, [x19, #8]
    mov x0, #0
    mov x8, #93
    svc #0
reader:
    ldar w1, [x19]
    ldr w1, [x19, #8]
    dmb ishld
    ldr w2, [x19]
    bic w0, w1, w2
    mov x8, #94
    svc #0
)";

// A file of format version 1. It must replay for as long as fastlock reads that version, so a change to the engine that
// breaks this test needs a new revision.
std::string version_1() {
  return read_file(FASTLOCK_EXPLORER_SOURCES "/replay/fixtures/version_1.json", limits::replay_file);
}

Program message_program() { return parse_elf(TinyElf(aarch64, message_passing).bytes()); }

std::string version_1_with(std::string_view from, std::string_view to) {
  std::string text = version_1();
  return text.replace(text.find(from), from.size(), to);
}

// A harness in assembly. It takes a cue, meets itself, begins the schedules, and reports the cue as its outcome.
constexpr const char* echoing_harness = R"(
    .macro mark request, argument
    mov w0, #0x4f43
    movk w0, #0x464c, lsl #16
    mov x1, #\request
    mov x2, #\argument
    mov x8, #167
    svc #0
    .endm
    mark 16, 0x20000
    mark 17, 1
    mark 18, 1
    mark 2, 0x20000
    mark 19, 2
    mark 20, 0x20000
)";

TEST(ReplayFile, Version3StillReplays) {
  const Replay replay =
      parse_replay(read_file(FASTLOCK_EXPLORER_SOURCES "/replay/fixtures/version_3.json", limits::replay_file));
  EXPECT_EQ(rerun(parse_elf(TinyElf(aarch64, echoing_harness).bytes()), replay).ending,
            "outcome (1, 0) is forbidden: stale");
  EXPECT_EQ(replay.files.at("/classes/A.class").contents, "\xca\xfe");
  EXPECT_EQ(parse_replay(format_replay(replay)), replay);
}

TEST(ReplayFile, Version1StillReplays) {
  const Replay replay = parse_replay(version_1());
  EXPECT_EQ(replay.revision, 1U);
  EXPECT_EQ(parse_replay(format_replay(replay)), replay);
  const Rerun shown = rerun(message_program(), replay);
  EXPECT_EQ(shown.ending, "the program exited with status 1");
  EXPECT_TRUE(
      mentions(shown.trace, {"T1's load of [0x20000] in 0x10040 read the old value 0: it missed T0's store of 1"}));
}

TEST(ReplayFile, ReadsAFileAsPeopleSaveIt) {
  EXPECT_EQ(parse_replay(concat("\xef\xbb\xbf", version_1_with(",\"cpu", " ,\r\n\t\"cpu"), "\r\n")),
            parse_replay(version_1()));
}

TEST(ReplayFile, SaysWhatIsWrongWithAFile) {
  const std::array<std::string_view, 3> cases[] = {
      {"\"version\":1", "\"version\":4", "format version 4, and this fastlock reads versions 1 to 3"},
      {"\"version\"", R"("revision":99,"version")", "saved by revision 99 of the explorer"},
      {"\"version\"", R"("revision":0,"version")", "saved by revision 0 of the explorer"},
      {"fastlock-replay", "other", "not a fastlock replay file"},
      {"\"cpu\"", "\"gpu\"", "key 'cpu' not found"},
      {"131072", "-8", "a contended address must be a whole number"},
      {"131072", "99999999999999", "a contended address must be a whole number"},
      {"\"stale\"", "\"hit\"", "unknown choice 'hit'"},
      {"[\"message\"]", "7", "arguments must be a list"},
      {"[]", "[[[[[[[[[[[[]]]]]]]]]]]]", "nested too deeply"},
      {"1}", "1", "unexpected end of input"},
      {"a4cd8c", "b4cd8c", "a different binary"},
      {"llsc", "z80", "architecture or CPU"},
      {"\"stale\"", "\"false_wake\"", "did not repeat"},
  };
  for (const auto& each : cases) {
    EXPECT_TRUE(mentions(error_from([&] { rerun(message_program(), parse_replay(version_1_with(each[0], each[1]))); }),
                         {std::string(each[2])}));
  }
}

TEST(TraceNames, ShortensFunctionNames) {
  EXPECT_EQ(short_name("ns::(anonymous namespace)::Queue<std::pair<int, int> >::pop(int) const"), "ns::Queue::pop");
  EXPECT_EQ(short_name("push.part.0"), "push");
  EXPECT_EQ(short_name("Task::operator()(int)"), "Task::operator()");
  EXPECT_EQ(short_name("lock::COUNT::h0123456789abcdef (.0)"), "lock::COUNT");
  EXPECT_EQ(short_name("lock::main::h0123456789abcdef"), "lock::main");
}

}  // namespace
}  // namespace fastlock::explorer
