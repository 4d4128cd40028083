// Tests packs, and the files that a replay names.
#include "explorer/replay/pack.hpp"

#include "explorer/program/symbols.hpp"
#include "explorer/replay/saved_files.hpp"
#include "explorer/tests/support.hpp"

namespace fastlock::explorer {
namespace {

// A pack of version 1, with a replay of version 2. It must open in every later release.
std::string first_pack() { return read_file(FASTLOCK_EXPLORER_SOURCES "/replay/fixtures/version_1.pack"); }

TEST(Pack, Version1StillOpens) {
  const Pack pack = parse_pack(first_pack());
  EXPECT_EQ(pack.program, "the program\n");
  EXPECT_EQ(pack.files->contents("/data/input"), "first\nsecond\n");
  EXPECT_EQ(pack.files->entries("/data"), (Strings{"input", "link"}));
  EXPECT_EQ(pack.files->facts("/data/link").target, "input");
  EXPECT_EQ(saved_files_of(*pack.files), pack.replay.files);
  EXPECT_EQ(parse_pack(format_pack(pack.replay, pack.program, *pack.files)).replay, pack.replay);
}

TEST(Pack, KnowsNothingOfTheHost) {
  const Pack pack = parse_pack(replace_all(first_pack(), "/elsewhere/input", "/proc/version"));
  EXPECT_EQ(pack.files->contents("/data/input"), "first\nsecond\n");
  EXPECT_EQ(pack.files->facts("/proc").kind, FileKind::missing);
  EXPECT_EQ(pack.files->entries("/"), Strings{});
}

TEST(Pack, SaysWhatIsWrongWithAFile) {
  const std::array<std::string_view, 3> cases[] = {
      {"fastlock-pack 1", "fastlock-pack 2", "a pack of version 2, and this fastlock reads version 1"},
      {"\n", "\r\n", "its line ends were converted"},
      {"second", "Second", "/data/input does not have its hash"},
      {"\n13\n", "\n14\n", "cut off in /data/input"},
      {"\n12\n", "\nmany\n", "/program does not have its hash"},
      {"second\n", "second\n\n", "it goes on after its last file"},
      {R"("link","mode")", R"("pipe","mode")", "unknown kind of file 'pipe'"},
  };
  for (const auto& [from, to, message] : cases) {
    const std::string damaged = replace_all(first_pack(), from, to);
    EXPECT_TRUE(mentions(error_from([&] { parse_pack(damaged); }), {std::string(message)}));
  }
  const std::string whole = first_pack();
  for (std::size_t size = 0; size < whole.size(); ++size)
    EXPECT_NE(error_from([&] { parse_pack(whole.substr(0, size)); }), "(no error)") << size;
}

}  // namespace
}  // namespace fastlock::explorer
