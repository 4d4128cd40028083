// Finds the JDK for a target, and the root directory that has its system libraries.
#include "explorer/jcstress/jdk.hpp"

namespace fastlock::explorer::jcstress {
namespace {

std::string_view debians_name(const Isa& isa) {
  if (isa.architecture == Architecture::riscv64) return isa.name;
  return isa.architecture == Architecture::x86_64 ? "amd64" : "arm64";
}

fs::path unpacked_sysroot(const Isa& isa) { return this_program().parent_path().parent_path() / "jdk" / isa.name; }

}  // namespace

Jdk jdk_at(const fs::path& home, const fs::path& sysroot) {
  std::error_code missing;
  if (!fs::is_regular_file(home / "bin/java", missing))
    throw Error(concat("--java-home needs a folder that has bin/java, not ", shell_word(printable(home.string()))));
  const Program java = load_program(home / "bin/java");
  Jdk jdk{fs::canonical(home), sysroot, java.isa};
  if (!sysroot.empty()) return jdk;
  // A JDK may lie inside a sysroot. One that was built here uses the host's libraries, or else a sysroot's.
  std::vector<fs::path> roots;
  for (fs::path root = jdk.home; root.has_relative_path();) roots.push_back(root = root.parent_path());
  const fs::path cross = fs::path("/usr") / java.isa->abi.triple;
  const bool is_hosts = fs::exists("/usr/lib" / fs::path(java.isa->abi.triple) / "libstdc++.so.6", missing);
  if (!is_hosts) roots.back() = unpacked_sysroot(*java.isa);
  roots.push_back(cross);
  for (const fs::path& root : roots) {
    if (!fs::exists(fs::symlink_status(root / fs::path(java.interpreter).relative_path(), missing))) continue;
    jdk.sysroot = root;
    return jdk;
  }
  throw Error(concat("the JDK needs the C library for ", java.isa->name,
                     ". Name a root that has it with --sysroot DIR, or run ci/jdk ", java.isa->name));
}

std::optional<Jdk> debians_jdk(const Isa& isa, const fs::path& sysroot) {
  constexpr unsigned oldest = 17;
  constexpr unsigned newest = 99;
  for (const fs::path& root :
       sysroot.empty() ? std::vector<fs::path>{unpacked_sysroot(isa), "/"} : std::vector{sysroot}) {
    for (unsigned release = newest; release >= oldest; --release) {
      const fs::path home = root / concat("usr/lib/jvm/java-", release, "-openjdk-", debians_name(isa));
      std::error_code missing;
      if (fs::is_regular_file(home / "bin/java", missing)) return Jdk{fs::canonical(home), root, &isa};
    }
  }
  return std::nullopt;
}

std::string how_to_get_jdk(const Isa& isa) {
  return concat("Run ci/jdk ", isa.name,
                " in fastlock's checkout, or install Debian's default-jre-headless:", debians_name(isa),
                ", or name a JDK with --java-home DIR");
}

}  // namespace fastlock::explorer::jcstress
