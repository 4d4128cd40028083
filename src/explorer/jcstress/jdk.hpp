// Finds the JDK for a target, and the root directory that has its system libraries.
#pragma once

#include "base/files.hpp"
#include "explorer/program/program.hpp"

namespace fastlock::explorer::jcstress {

struct Jdk {
  fs::path home;
  fs::path sysroot;
  const Isa* isa = nullptr;
};

// Both take a sysroot that the user named, or an empty one.
Jdk jdk_at(const fs::path& home, const fs::path& sysroot);  // Throws Error.
// Debian's: the one that ci/jdk has unpacked, or else the newest that is installed.
std::optional<Jdk> debians_jdk(const Isa& isa, const fs::path& sysroot);

std::string how_to_get_jdk(const Isa& isa);

}  // namespace fastlock::explorer::jcstress
