#include "support/run_cases.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <gtest/gtest.h>

#include "support/actor.hpp"
#include "support/fork_server.hpp"

namespace conformance {
namespace {

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

struct FormWords {
  const char* suffix;  // Of a suite's name.
  const char* flag;
};

FormWords words_of(Form form) {
  if (form == Form::plain) return {"", ""};
  return form == Form::scoped ? FormWords{"Scoped", "--scoped"} : FormWords{"OnFibers", "--on-fibers"};
}

bool applies_in_this_mode(std::string_view suite) {
  const bool restricted = contains(suite, "InLightweight") || contains(suite, "InLegacy") || contains(suite, "InHeavy");
  const char* mode = std::getenv("FASTLOCK_MODE");  // NOLINT(concurrency-mt-unsafe): only forked children set it.
  const std::string_view name = mode != nullptr ? mode : "";
  if (name == "heavy") return !restricted || contains(suite, "Heavy");
  return !restricted || contains(suite, name == "legacy" ? "Legacy" : "Lightweight");
}

std::string name_of(const testing::TestInfo& test) { return std::string(test.test_suite_name()) + "." + test.name(); }

// The adapter fails the scoped form of a case that never uses a held lock, so such a case must be named here.
bool has_form(const testing::TestInfo& test, Form form) {
  constexpr std::array exceptions{"Hash.IsSpreadOverAll31BitsAndAcrossThreads", "Hash.RacingFirstHashesAgree",
                                  "Misuse.ComesBeforeAnInterruptAndKeepsItsFlag", "Misuse.OfALockThatNobodyHolds",
                                  "WaitInterrupt.TheFlagBelongsToOneThreadAndReadingClearsIt"};
  if (form == Form::scoped && std::ranges::count(exceptions, name_of(test)) != 0) return false;
  return form == Form::plain || contains(test.file(), "/conformance/behaviour/");
}

std::vector<const testing::TestInfo*> applicable_cases(Form form) {
  std::vector<const testing::TestInfo*> cases;
  const testing::UnitTest& all = *testing::UnitTest::GetInstance();
  for (int suite = 0; suite < all.total_test_suite_count(); ++suite) {
    for (int index = 0; index < all.GetTestSuite(suite)->total_test_count(); ++index) {
      const testing::TestInfo* test = all.GetTestSuite(suite)->GetTestInfo(index);
      if (applies_in_this_mode(test->test_suite_name()) && has_form(*test, form)) {
        cases.push_back(test);
      }
    }
  }
  return cases;
}

void list_cases(Form form) {
  for (const testing::TestInfo* test : applicable_cases(form)) {
    std::printf("%s%s.%s --gtest_filter=%s.%s%s%s\n", test->test_suite_name(), words_of(form).suffix, test->name(),
                test->test_suite_name(), test->name(), form == Form::plain ? "" : " ", words_of(form).flag);
  }
}

// Without its line, a case's exit status 0 is no pass.
void announce_passes(Form form) {
  for (const testing::TestInfo* test : applicable_cases(form)) {
    if (test->should_run())
      std::printf("PASSED: %s%s.%s.\n", test->test_suite_name(), words_of(form).suffix, test->name());
  }
  std::fflush(stdout);
}

std::string filter_of_applicable_cases(Form form) {
  std::string filter;
  for (const testing::TestInfo* test : applicable_cases(form)) filter.append(":").append(name_of(*test));
  return filter;
}

// What most cases do besides using the lock.
class WarmUp : public testing::Test {
  void TestBody() override {
    Actor actor;
    actor.stop_on_waking();
    actor.start_until_blocked([] {
      Actor::before_block();
      Actor::after_block();
    });
    actor.await_stop();
    actor.resume();
    EXPECT_EQ(actor.run([] { return std::to_string(1); }), "1");
    EXPECT_THROW(throw std::logic_error("a static program's first throw sorts its unwind tables"), std::logic_error);
    run_together(2, [](int) { std::this_thread::sleep_for(std::chrono::nanoseconds(1)); });
  }
};

void warm_up() {
  testing::InitGoogleTest();
  testing::RegisterTest("WarmUp", "OfTheForkServer", nullptr, nullptr, __FILE__, __LINE__, [] { return new WarmUp; });
  GTEST_FLAG_SET(filter, "WarmUp.*");
  if (RUN_ALL_TESTS() != 0) std::_Exit(1);
  GTEST_FLAG_SET(filter, "");  // So that a child which names no case does not pass.
}

}  // namespace

int run_cases(int argc, char** argv, Form second_form, const std::function<void(Form)>& set_up) {
  if (is_fork_server()) serve_forks(argc, argv, warm_up);
  testing::InitGoogleTest(&argc, argv);
  Form form = Form::plain;
  for (const std::string_view argument : std::span(argv, static_cast<std::size_t>(argc)).subspan(1)) {
    if (argument == "--list") {
      list_cases(Form::plain);
      if (second_form != Form::plain) list_cases(second_form);
      return 0;
    }
    // GoogleTest reads its flags only once, and in a fork server that was before this child had any.
    if (constexpr std::string_view flag = "--gtest_filter="; argument.starts_with(flag)) {
      GTEST_FLAG_SET(filter, std::string(argument.substr(flag.size())));
      continue;
    }
    if (argument != words_of(second_form).flag) {
      std::fprintf(stderr, "unknown argument: %s\n", std::string(argument).c_str());
      return 2;
    }
    form = second_form;
  }
  if (GTEST_FLAG_GET(filter) == "*") GTEST_FLAG_SET(filter, filter_of_applicable_cases(form));
  // The other style runs the program anew, which fails under QEMU in a way that looks like the expected death.
  GTEST_FLAG_SET(death_test_style, "fast");

  set_up(form);
  static int cases_run = 0;
  struct Counter : testing::EmptyTestEventListener {
    void OnTestEnd(const testing::TestInfo&) override { ++cases_run; }
  };
  testing::UnitTest::GetInstance()->listeners().Append(new Counter);
  if (RUN_ALL_TESTS() != 0) return 1;
  if (cases_run > 0 && testing::UnitTest::GetInstance()->skipped_test_count() == 0) {
    announce_passes(form);
    return 0;
  }
  std::fputs("no case ran, or one was skipped: that is not a pass\n", stderr);
  return 1;
}

}  // namespace conformance
