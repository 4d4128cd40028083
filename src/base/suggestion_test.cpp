// Which names a mistyped word is taken for.
#include "base/suggestion.hpp"

#include <gtest/gtest.h>

namespace fastlock::inline base {
namespace {

TEST(Suggestion, ForgivesEachKindOfSlip) {
  for (const char* word : {"haevy", "heav", "heaavy", "heivy", "HEAVY", "--heavy"})
    EXPECT_EQ(likely_names(word, {"lightweight", "legacy", "heavy"}), Strings{"heavy"}) << word;
}

TEST(Suggestion, OffersOnlyTheNearestNames) {
  EXPECT_EQ(likely_names("aarch64-ls", {"aarch64", "aarch64-lse"}), Strings{"aarch64-lse"});
  EXPECT_EQ(likely_names("mash", {"wait", "mask", "hash", "hash"}), (Strings{"hash", "mask"}));
}

TEST(Suggestion, CompletesAPartToTheThreeShortestNames) {
  EXPECT_EQ(likely_names("race", {"a_long_race", "races_first", "calm", "try_race", "race_two"}),
            (Strings{"race_two", "try_race", "a_long_race"}));
}

TEST(Suggestion, HasNoGuessForAnUnrelatedWord) {
  for (const std::string& word : Strings{"", "--", "xyz", "e", "hevay-duty", std::string(100'000, 'h')})
    EXPECT_EQ(likely_names(word, {"heavy", "wait"}), Strings{}) << word;
}

TEST(Suggestion, IsWordedAsAQuestion) {
  EXPECT_EQ(did_you_mean({}), "");
  EXPECT_EQ(did_you_mean({"a"}), " Did you mean 'a'?");
  EXPECT_EQ(did_you_mean({"a", "b", "c"}), " Did you mean 'a', 'b' or 'c'?");
}

}  // namespace
}  // namespace fastlock::inline base
