#include "support/features.hpp"

#include <cstdio>
#include <cstdlib>
#include <string>
#include <utility>

namespace conformance {

void end_for_lack_of(Features wanted) {
  constexpr std::pair<Features, const char*> names[] = {
      {Features::recursion, "recursion"}, {Features::timed, "timed"},
      {Features::wait, "wait"},           {Features::interrupt, "interrupt"},
      {Features::hash, "hash"},           {Features::misuse, "misuse"},
      {Features::try_lock, "try_lock"},   {Features::block_hooks, "hooks around each block"}};
  std::string missing;
  for (const auto& [feature, name] : names) {
    if (includes(wanted, feature) && !includes(features_of_lock, feature))
      missing.append(missing.empty() ? "" : ", ").append(name);
  }
  const bool failed = test_has_failed != nullptr && test_has_failed();
  if (!failed) std::printf("NOT APPLICABLE: needs %s\n", missing.c_str());
  std::fflush(stdout);
  std::_Exit(failed ? 1 : 77);
}

}  // namespace conformance
