// Reads jcstress tests from folders and jars, and grades their outcomes. No VM runs here.
#include "explorer/jcstress/annotated_tests.hpp"

#include "explorer/tests/support.hpp"

namespace fastlock::explorer::jcstress {
namespace {

class AnnotatedTests : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!fs::exists(FASTLOCK_JAVA_CASES ".jar")) GTEST_SKIP() << "this build had no javac";
  }

  static Strings names_of(const std::string& class_path, const Strings& wanted) {
    ClassPath classes(class_path);
    Strings names;
    std::ranges::transform(find_tests(classes, wanted), std::back_inserter(names), &JavaTest::name);
    return names;
  }

  static JavaTest test_named(const std::string& name) {
    ClassPath classes(FASTLOCK_JAVA_CASES);
    return find_tests(classes, {name}).at(0);
  }
};

TEST_F(AnnotatedTests, AreTheSameInAFolderAJarAndAFolderOfJars) {
  const Strings all = names_of(FASTLOCK_JAVA_CASES, {});
  EXPECT_TRUE(contains(all, "cases.Messages.Plain"));
  EXPECT_FALSE(contains(all, "cases.Messages"));
  EXPECT_EQ(names_of(FASTLOCK_JAVA_CASES ".jar", {}), all);
  EXPECT_EQ(names_of(fs::path(FASTLOCK_JAVA_CASES).replace_filename("*").string() + ":" FASTLOCK_JAVA_CASES, {}), all);
}

TEST_F(AnnotatedTests, AreChosenByWholePartsOfTheirNames) {
  const Strings locks{"cases.Locks.Counter", "cases.Locks.Crossed"};
  EXPECT_EQ(names_of(FASTLOCK_JAVA_CASES, {"Locks"}), locks);
  EXPECT_EQ(names_of(FASTLOCK_JAVA_CASES, {"Crossed", "cases.Locks$Counter"}), locks);
  EXPECT_TRUE(mentions(error_from([] { names_of(FASTLOCK_JAVA_CASES, {"Locks", "Lock"}); }), {"is named Lock"}));
}

TEST_F(AnnotatedTests, TakeOutcomesFromTheirMetaClassAndTheirSuperclass) {
  const std::vector<OutcomeRow> rows = test_named("Messages.Plain").outcomes;
  ASSERT_EQ(rows.size(), 4U);
  EXPECT_EQ(rows[1], (OutcomeRow{"0, 1", Expect::acceptable, "in order"}));
  EXPECT_EQ(rows[3], (OutcomeRow{"1, 0", Expect::interesting, "the flag came without its data"}));
  const JavaTest spin = test_named("PlainSpin");
  EXPECT_EQ(spin.outcomes.at(1).id, "STALE");
  EXPECT_EQ(spin.state_class, spin.test_class);
  EXPECT_EQ(spin.actors.at(1).method.name, "signal");
}

TEST_F(AnnotatedTests, KnowEachParameterByItsClass) {
  const JavaTest test = test_named("Unreleased");
  EXPECT_EQ(test.state_class, "cases/Messages$Unreleased$Box");
  EXPECT_EQ(test.actors.at(1).parameters.at(0).first, JavaTest::Role::result);
  EXPECT_EQ(test.actors.at(1).parameters.at(1).first, JavaTest::Role::state);
  EXPECT_EQ(test_named("Sleeper").actors.at(1).parameters.at(0).first, JavaTest::Role::thread);
}

TEST_F(AnnotatedTests, SayWhyOneCannotRun) {
  EXPECT_TRUE(mentions(test_named("NoResult").problem, {"@Result"}));
  EXPECT_TRUE(mentions(test_named("OddParameter").problem, {"act has a parameter"}));
  EXPECT_TRUE(mentions(test_named("NoSignal").problem, {"@Signal"}));
  EXPECT_TRUE(mentions(test_named("OwnPattern").problem, {"only Java has"}));
}

TEST_F(AnnotatedTests, RefuseAClassThatIsCutOffAnywhere) {
  const std::string bytes = read_file(FASTLOCK_JAVA_CASES "/cases/Messages$Plain.class");
  for (std::size_t size = 0; size < bytes.size(); ++size)
    ASSERT_THROW(parse_class(std::string_view(bytes).substr(0, size)), Error) << size;
  const ScratchDirectory scratch;
  write_file(scratch.path() / "cases/Messages$Plain.class", bytes.substr(0, 40));
  ClassPath classes(scratch.path());
  EXPECT_TRUE(mentions(find_tests(classes, {}).at(0).problem, {"cut off"}));
}

TEST_F(AnnotatedTests, NameABadEntryOfTheClassPath) {
  const ScratchDirectory scratch;
  const std::string jar = scratch.path() / "half.jar";
  write_file(jar, read_file(FASTLOCK_JAVA_CASES ".jar").substr(0, 3000));
  EXPECT_TRUE(mentions(error_from([&] { names_of(jar, {}); }), {jar, "neither a folder nor a jar"}));
  EXPECT_TRUE(mentions(error_from([&] { names_of(jar + ".gone", {}); }), {"no folder or file"}));
  EXPECT_TRUE(mentions(error_from([&] { names_of(scratch.path(), {}); }), {"no class on the class path"}));
}

TEST(OutcomeTable, PrefersAnExactRowToAPatternAndThatToTheDefault) {
  const Harness table{
      .outcomes = {{"", Expect::interesting}, {"1, .*", Expect::acceptable}, {"1, 0", Expect::forbidden, "stale"}}};
  EXPECT_EQ(table.judge("1, 0").what, "outcome (1, 0) is forbidden: stale");
  EXPECT_EQ(table.row_for("1, 7")->expect, Expect::acceptable);
  EXPECT_EQ(table.row_for("21, 7")->expect, Expect::interesting);
  EXPECT_EQ(Harness{}.judge("3").what, "outcome (3) is not in the table");
}

TEST(OutcomeTable, RefusesAPatternThatJavaWouldReadOtherwise) {
  for (const char* shared : {"1, .*", "[0, 0]", R"(\[-?\d+, (a|b)\])", "[+-]+1", "(?!0).{1,2}?", R"(\\p)"})
    EXPECT_EQ(error_from([&] { check_pattern(shared); }), "(no error)") << shared;
  for (const char* own : {R"(\Q1.0\E)", R"(\p{L})", "[a-z&&[^b]]", "[[:alpha:]]", "1*+1", "(?i)a", "(?<=1)2", "(1"})
    EXPECT_TRUE(mentions(error_from([&] { check_pattern(own); }), {"only Java has"})) << own;
}

}  // namespace
}  // namespace fastlock::explorer::jcstress
