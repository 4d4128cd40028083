// fastlock doctor, end to end, with tools that are missing or broken.
#include "cli/tests/sample_tree.hpp"

namespace fastlock::cli {
namespace {

using Doctor = SampleTree;

TEST_F(Doctor, NamesThePackagesOfMissingTools) {
  EXPECT_TRUE(ended(fastlock({"doctor", "--target", "absent"}), 2,
                    {"absent FAILED missing: absent-g++", "--no-install-recommends g++-absent qemu-user\n"}));
  EXPECT_TRUE(ended(fastlock({"doctor", "--target", "nowhere"}), 2, {"unknown target"}));
}

TEST_F(Doctor, NeedsAProgramToBuildAndToRun) {
  write_script("tools/sample-g++", "echo no libc.a; exit 1");
  EXPECT_TRUE(ended(fastlock({"doctor", "--target", "near-far"}), 2, {"cannot build", "no libc.a", "g++-sample"}));
  write_script("tools/sample-g++", R"(for out; do :; done; printf '#!/bin/sh\necho sum 42' > "$out"; chmod +x "$out")");
  EXPECT_TRUE(ended(fastlock({"doctor", "--target", "near-far"}), 0, {"near-far ok"}));
  write_script("tools/qemu-sample", "true");
  EXPECT_TRUE(ended(fastlock({"doctor", "--target", "near-far"}), 2, {"does not run"}));
}

}  // namespace
}  // namespace fastlock::cli
