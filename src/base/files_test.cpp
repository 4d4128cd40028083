// Reading whole files.
#include "base/files.hpp"

#include <gtest/gtest.h>

#include "base/error.hpp"

namespace fastlock::inline base {
namespace {

TEST(ReadFile, GivesEveryByteUpToItsLimit) {
  const ScratchDirectory folder;
  const auto file = folder.path() / "bytes";
  for (const std::size_t size : {0U, 1U, 65'536U, 200'000U}) {
    const std::string bytes(size, '\0');
    write_file(file, bytes);
    EXPECT_TRUE(read_file(file, size) == bytes) << size;
  }
  EXPECT_THROW(read_file(file, 199'999), Error);
}

TEST(ReadFile, ReadsPastTheSizeThatAFileClaims) {
  ASSERT_EQ(fs::file_size("/proc/self/status"), 0U);
  EXPECT_NE(read_file("/proc/self/status").find("\nThreads:"), std::string::npos);
  EXPECT_THROW(read_file("/proc/self/status", 10), Error);
}

}  // namespace
}  // namespace fastlock::inline base
