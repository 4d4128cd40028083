// Replays the schedules in fixtures/, which released tools saved. They must replay for ever: a change to the engine
// that breaks one needs a new revision, in core/revisions.hpp.
#include "base/files.hpp"
#include "explorer/debugger/registers.hpp"
#include "explorer/replay/rerun.hpp"
#include "explorer/replay/saved_files.hpp"
#include "explorer/tests/support.hpp"

namespace fastlock::explorer {
namespace {

class SavedSchedules : public ::testing::TestWithParam<std::string> {
 protected:
  static std::string fixture(const std::string& name) {
    return read_file(FASTLOCK_EXPLORER_SOURCES "/replay/fixtures/" + name);
  }

  static Program program(const std::string& cases) {
    const std::map<std::string, std::array<std::string_view, 3>> registers{
        {"x86_64", {"%r12", "%r13", "%r14"}}, {"aarch64", {"x20", "x21", "x22"}}, {"riscv64", {"s2", "s3", "s4"}}};
    const auto [a, b, p] = registers.at(GetParam());
    const Isa* isa = *std::ranges::find(all_isas, GetParam(), &Isa::name);
    std::string source = fixture(GetParam() + ".s") + fixture(cases);
    source = replace_all(replace_all(replace_all(source, "<A>", a), "<B>", b), "<P>", p);
    return parse_elf(TinyElf(*isa, source).bytes());
  }

  // One on each line. The first makes no choice, and depends only on what the kernel and the CPU answer.
  static std::vector<Replay> replays(const std::string& suffix = "") {
    std::vector<Replay> all;
    for (const std::string& line : split_lines(fixture(GetParam() + suffix + ".jsonl")))
      all.push_back(parse_replay(line));
    return all;
  }

  const Program program_ = program("cases.s");
};
INSTANTIATE_TEST_SUITE_P(, SavedSchedules, ::testing::Values("x86_64", "aarch64", "riscv64"), parameter_name);

TEST_P(SavedSchedules, ReplayWithEveryKindOfChoice) {
  std::set<std::string_view> missing(choice_names.begin(), choice_names.begin() + index_of(ChoiceKind::signal));
  for (const Replay& replay : replays()) {
    EXPECT_EQ(error_from([&] { rerun(program_, replay); }), "(no error)") << format_replay(replay);
    for (const Choice& choice : replay.choices) missing.erase(choice_names.at(static_cast<std::size_t>(choice.kind)));
  }
  const std::set<std::string_view> not_on_x86{"commit", "fail_store", "late", "stale"};
  EXPECT_EQ(missing, GetParam() == "x86_64" ? not_on_x86 : std::set<std::string_view>());
}

TEST_P(SavedSchedules, ReplayWithSignalsFilesAndChildren) {
  const Program kernel_cases = program("kernel_cases.s");
  std::set<ChoiceKind> missing{ChoiceKind::signal, ChoiceKind::recipient};
  for (const Replay& replay : replays("_kernel")) {
    EXPECT_EQ(error_from([&] { rerun(kernel_cases, replay, find_saved_files(replay, {})); }), "(no error)")
        << format_replay(replay);
    for (const Choice& choice : replay.choices) missing.erase(choice.kind);
  }
  EXPECT_TRUE(missing.empty());
}

// All that gdb can see of the present moment.
std::string sight_of(debugger::Playback& playback) {
  std::string sight;
  for (const ThreadId thread : playback.live_threads()) {
    sight += debugger::registers_in_hex(playback, thread);
    sight += playback.machine().memory_seen_by(thread, TinyElf::data_address, 512);
  }
  return sight;
}

TEST_P(SavedSchedules, LookTheSameInEitherDirectionAndAreNotChangedByLooking) {
  const Program kernel_cases = program("kernel_cases.s");
  for (const auto& [cases, suffix] : {std::pair{&program_, ""}, {&kernel_cases, "_kernel"}}) {
    for (const Replay& replay : replays(suffix)) {
      SCOPED_TRACE(format_replay(replay));
      const Outcome unwatched = rerun(*cases, replay, find_saved_files(replay, {})).outcome;
      debugger::Playback playback(*cases, replay, find_saved_files(replay, {}), {});
      std::vector<std::pair<debugger::Moment, std::string>> sights;
      for (debugger::Moment moment = 0; moment < playback.length(); moment += 1 + playback.length() / 400) {
        playback.go_to(moment);
        sights.emplace_back(moment, sight_of(playback));
      }
      playback.go_to(playback.length());
      const Outcome& watched = playback.outcome();
      EXPECT_EQ(
          std::tie(watched.steps, watched.points, watched.choices, watched.learnt, watched.ending.what),
          std::tie(unwatched.steps, unwatched.points, unwatched.choices, unwatched.learnt, unwatched.ending.what));
      for (std::size_t index = sights.size() - 1; index > 0; index = index * 2 / 3) {
        playback.go_to(sights[index].first);
        EXPECT_TRUE(sight_of(playback) == sights[index].second) << "at " << sights[index].first;
      }
    }
  }
}

TEST_P(SavedSchedules, IncludeSomeOfTheNewestRevision) {
  EXPECT_EQ(replays().back().revision, revisions.back().number);
}

TEST_P(SavedSchedules, NeedTheRevisionThatSavedThem) {
  Replay replay = replays().front();
  EXPECT_EQ(replay.revision, 1U);
  replay.revision = revisions.back().number;
  EXPECT_TRUE(mentions(error_from([&] { rerun(program_, replay); }), {"did not repeat"}));
}

}  // namespace
}  // namespace fastlock::explorer
