// Tests the debugger: under real gdb, and packet by packet. gdb/replay_test.sh does so with fastlock's own lock.
#include <sstream>

#include "explorer/debugger/packets.hpp"
#include "explorer/debugger/registers.hpp"
#include "explorer/debugger/server.hpp"
#include "explorer/replay/pack.hpp"
#include "explorer/search/search.hpp"
#include "explorer/tests/explorer_command.hpp"

namespace fastlock::explorer::debugger {
namespace {

class Debugger : public ExplorerCommand, public ::testing::WithParamInterface<std::string> {
 protected:
  void find_failure(const std::string& program, const std::string& name) const {
    ASSERT_TRUE(mentions(fastlock({"explore", "--jobs", "1", "--pack", "a pack", "--",
                                   contains(program, "/") ? program : guest_path(GetParam(), program), name}),
                         {"exit 1\n"}));
  }

  std::string gdb(const Strings& commands) const {
    Strings arguments{"replay", "a pack", "--gdb", "--", "-nx", "-batch", "-iex", "set debuginfod enabled off"};
    // The host's symbols for its C library take seconds to read.
    arguments.insert(arguments.end(), {"-iex", "set debug-file-directory", "-iex", "set auto-load off"});
    for (const std::string& command : commands) arguments.insert(arguments.end(), {"-ex", command});
    return fastlock(arguments);
  }

  Playback& play(Playback::Options options = {}) {
    playback_.reset();
    pack_ = parse_pack(read_file(in_scratch("a pack")));
    program_ = parse_elf(pack_.program);
    playback_ = std::make_unique<Playback>(program_, pack_.replay, pack_.files, std::move(options));
    return *playback_;
  }

  Pack pack_;
  Program program_;
  std::unique_ptr<Playback> playback_;
};
INSTANTIATE_TEST_SUITE_P(, Debugger, ::testing::ValuesIn(guest_architectures()), parameter_name);

Strings architectures_where_x86_is(bool wanted) {
  Strings names = guest_architectures();
  std::erase_if(names, [&](const std::string& name) { return (name == "x86_64") != wanted; });
  return names;
}

Strings first_architecture() {
  Strings names = guest_architectures();
  if (names.size() > 1) names.resize(1);
  return names;
}

class DebuggerOnAnyCpu : public Debugger {};
INSTANTIATE_TEST_SUITE_P(, DebuggerOnAnyCpu, ::testing::ValuesIn(first_architecture()), parameter_name);
class DebuggerOnX86 : public Debugger {};
INSTANTIATE_TEST_SUITE_P(, DebuggerOnX86, ::testing::ValuesIn(architectures_where_x86_is(true)), parameter_name);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(DebuggerOnX86);
class DebuggerOnWeakCpus : public Debugger {};
INSTANTIATE_TEST_SUITE_P(, DebuggerOnWeakCpus, ::testing::ValuesIn(architectures_where_x86_is(false)), parameter_name);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(DebuggerOnWeakCpus);

TEST_P(Debugger, ShowsThreadsStacksAndVariablesFromAPackAlone) {
  fs::copy(guest_path(GetParam(), "debugged"), in_scratch("program"));
  find_failure("./program", "missed_store");
  fs::remove(in_scratch("program"));
  const std::string session = gdb({"backtrace",
                                   "break halve if own_number == 41",
                                   "reverse-continue",
                                   "info threads",
                                   "backtrace",
                                   "print *(int*)&errno",
                                   "finish",
                                   "next",
                                   "step",
                                   "next",
                                   "info locals",
                                   "reverse-step",
                                   "reverse-finish",
                                   "print saw[0] = 7",
                                   "print halve(1)",
                                   "print saw[0] == 7",
                                   "delete",
                                   "tbreak main",
                                   "reverse-continue",
                                   "print argv[1]",
                                   "reverse-continue",
                                   "continue"});
  EXPECT_TRUE(mentions(
      session, {"exit 0\n", "FAILED: the program aborted", "abort () from target:", " in missed_store () at ",
                "\"T2\" hit Breakpoint 1, halve (value=5)", "Thread 1000 \"T0\"", " in take_part (me=1) at ",
                "$1 = 71\n", "Value returned is $2 = 2.5\n", "\nraise_and_look (me=1) at ", "other = 0\n",
                "A replay cannot be changed", "$3 = 0\n", "\"missed_store\"\n", "The schedule ends here. FAILED"}));
  // The words depend on the version of gdb.
  EXPECT_TRUE(contains(session, "No more reverse-execution history") ||
              contains(session, "Backward execution from here not possible"))
      << session;
}

// Both threads load the counter before either stores it. So another thread runs just as gdb lifts the breakpoint.
TEST_P(Debugger, MissesNoBreakpointWhileGdbStepsOverOne) {
  find_failure("debugged", "lost_update");
  const Strings to_first_load{"tbreak main", "reverse-continue", "rwatch counter", "continue", "delete", "set $a = me"};
  const auto then = [&](const Strings& more) {
    Strings commands = to_first_load;
    commands.insert(commands.end(), more.begin(), more.end());
    return gdb(commands);
  };
  EXPECT_TRUE(mentions(then({"break *$pc", "continue", "print me != $a"}), {"hit Breakpoint 3", "$1 = 1\n"}));
  EXPECT_TRUE(mentions(
      then({"set $after = $pc", "continue", "break *$after if me != $a", "reverse-continue", "print me != $a"}),
      {"hit Breakpoint 3", "$1 = 1\n"}));
}

TEST_P(DebuggerOnAnyCpu, StepsBackTheThreadThatIsSelected) {
  find_failure("endings", "deadlock");
  // gdb first takes the thread that is at a breakpoint off it.
  EXPECT_TRUE(mentions(
      gdb({"info threads", "print $_thread != 1", "reverse-stepi", "reverse-stepi",
           "eval \"break *$pc thread %d\", $_thread", "stepi", "reverse-continue", "thread 1", "set $was = $pc",
           "thread apply all print 7", "reverse-stepi", "thread 1", "printf \"moved %d\\n\", $pc != $was"}),
      {"FAILED: deadlock", "Thread 1001 \"T1\" (blocked)", "$1 = 1\n", "moved 1\n"}));
}

TEST_P(DebuggerOnAnyCpu, StopsBeforeAFaultInStartUp) {
  find_failure("debugged", "fails_alone");
  EXPECT_TRUE(mentions(gdb({"print nowhere", "break fails_alone", "reverse-continue", "continue"}),
                       {"(SIGSEGV)", "*nowhere = 1;", "$1 = (int * volatile) 0x0\n", "volatile nowhere = NULL;",
                        "The schedule ends here"}));
}

TEST_P(Debugger, FollowsALibraryThatIsLoadedLater) {
  find_failure("plugin_user", "unlocked");
  EXPECT_TRUE(mentions(gdb({"break add_unlocked", "reverse-continue", "print plugin_total", "tbreak main", "disable 1",
                            "reverse-continue", "break add_unlocked", "enable 1", "continue", "backtrace"}),
                       {"hit Breakpoint 1, add_unlocked () at ", "$1 = 0\n", "main (argc=2", "\n#0  add_unlocked ()"}));
}

TEST_P(DebuggerOnWeakCpus, ShowsTheValueThatALateLoadWillGet) {
  find_failure("ordering", "load_buffering");
  Playback& playback = play();
  unsigned corrected = 0;
  for (Moment moment = 0; moment < playback.length(); ++moment) {
    playback.go_to(moment);
    for (const ThreadId thread : playback.live_threads()) {
      for (const auto& late : playback.machine().late_registers(thread)) {
        EXPECT_EQ(registers_in_hex(playback, thread).substr(16UL * late.slot, 16), "ffffffffffffffff");
        corrected += playback.registers(thread).get(late.slot) != ~0ULL ? 1U : 0U;
      }
    }
  }
  EXPECT_GT(corrected, 0U);
}

// The emulator computes x86's flags lazily.
TEST_P(DebuggerOnX86, ShowsTheFlagsThatABranchUses) {
  find_failure("ordering", "no_lock");
  Playback& playback = play();
  unsigned branches = 0;
  for (Moment moment = 0; moment + 1 < playback.length(); ++moment) {
    const Playback::Step step = playback.step_at(moment);
    playback.go_to(moment);
    const char opcode = playback.machine().memory_seen_by(step.thread, step.pc, 1).at(0);
    if (opcode != 0x74 && opcode != 0x75) continue;  // je and jne
    const bool is_zero =
        (hex_number(registers_in_hex(playback, step.thread).substr(17UL * 16, 2)).value_or(0) & 0x40) != 0;
    playback.go_to(moment + 1);
    ASSERT_EQ(playback.pc(step.thread) != step.pc + 2, is_zero == (opcode == 0x74)) << hex(step.pc);
    ++branches;
  }
  EXPECT_GT(branches, 100U);
}

TEST_P(DebuggerOnAnyCpu, ShowsAnInstructionOnceThoughItsThreadWasLeftBeforeIt) {
  find_failure("ordering", "no_lock");
  // Unlike the saved schedule, this one has not been shrunk, so it has many such switches.
  Launch launch = play().launch();
  launch.observer = nullptr;
  const Finding finding = search(launch, {}).finding.value_or(Finding{});
  Replay replay = pack_.replay;
  replay.contended = finding.contended;
  replay.choices = finding.outcome.choices;
  replay.steps = finding.outcome.steps;
  Playback playback(program_, replay, pack_.files, {});
  std::map<ThreadId, Address> latest;
  for (Moment moment = playback.first_moment_of(1); moment < playback.length(); ++moment) {
    const Playback::Step step = playback.step_at(moment);
    const bool follows_switch = playback.step_at(moment - 1).thread != step.thread;
    const bool is_repeated = std::exchange(latest[step.thread], step.pc) == step.pc;
    if (!follows_switch) continue;
    ASSERT_FALSE(is_repeated) << hex(step.pc);
    playback.go_to(moment);
    ASSERT_EQ(playback.pc(step.thread), step.pc);
  }
  EXPECT_EQ(latest.size(), 3U);
}

TEST_P(DebuggerOnAnyCpu, FindsInstructionsThatItNoLongerRemembers) {
  find_failure("ordering", "no_lock");
  const auto backwards = [](Playback& playback) {
    std::vector<Address> trace;
    for (Moment moment = playback.length(); moment-- > 0;) {
      const Playback::Step step = playback.step_at(moment);
      trace.push_back(step.pc + step.thread);
      for (const Playback::Touch& touch : step.touches) trace.push_back(touch.address);
    }
    return trace;
  };
  const std::vector<Address> whole = backwards(play());
  const Moment length = playback_->length();
  EXPECT_TRUE(backwards(play({.window = length / 5})) == whole);
}

TEST_P(DebuggerOnAnyCpu, RefusesBadPacketsAndChanges) {
  find_failure("ordering", "no_lock");
  Server server(play());
  for (const char* packet : {"m",
                             "m0,8",
                             "mffffffffffffffff,ffffffffffffffff",
                             "m1,2,3",
                             "Hg3e7",
                             "Hgffff",
                             "Hx",
                             "T",
                             "Z2,8,ffffffffffffffff",
                             "Z0,zz,1",
                             "c1000",
                             "C05;1000",
                             "vCont;",
                             "vCont;x",
                             "vCont;s:1",
                             "qGetTLSAddr:1,0,0",
                             "qGetTLSAddr:3e8",
                             "qXfer:auxv:read::1",
                             "G00",
                             "P0=00",
                             "X0,0:"})
    EXPECT_TRUE(server.answer(packet).at(0).starts_with("E")) << packet;
  for (const char* packet : {"", "b", "Z9,0,0", "vFile:unlink:00", "qXfer:siginfo:read::0,8"})
    EXPECT_EQ(server.answer(packet), Strings{""}) << packet;
  EXPECT_EQ(server.answer("qXfer:auxv:read::ffffffffffffffff,ffffffffffffffff"), Strings{"l"});
  EXPECT_EQ(server.answer("vFile:pread:1,1,0"), Strings{"F-1,9"});

  write_file(in_scratch("unread"), "secret");
  const auto open = [&](const std::string& path, int flags) {
    return server.answer(concat("vFile:open:", to_hex(path), ",", flags, ",0")).at(0);
  };
  EXPECT_EQ(open(in_scratch("unread"), 0), "F-1,2");
  EXPECT_EQ(open(pack_.replay.guest_path, 2), "F-1,1e");
  EXPECT_EQ(open(pack_.replay.guest_path, 0), "F1");
  EXPECT_EQ(server.answer("vFile:pread:1,3,1"), Strings{"F3;ELF"});
  EXPECT_EQ(server.answer("vFile:pread:1,3,ffffffffffffffff"), Strings{"F0;"});
  server.interrupt();
  EXPECT_TRUE(server.answer("bc").at(0).starts_with("T02"));
}

TEST_P(DebuggerOnAnyCpu, AsksForADamagedPacketAgain) {
  find_failure("ordering", "no_lock");
  play();
  std::istringstream in(concat("junk$qAttached#00", framed(std::string(longest_packet + 1, 'q')), "$qAtt",
                               framed("qAttached"), "-", framed("k"), framed("qAttached")));
  std::ostringstream out;
  std::ostringstream messages;
  serve(program_, pack_.replay, pack_.files, in, out, messages);
  EXPECT_EQ(replace_all(out.str(), framed("fastlock:busy", '%'), ""), "--+$0#30$0#30+");
}

}  // namespace
}  // namespace fastlock::explorer::debugger
