// The values that the help lists for --target, --mode and --suite, which are those of this build tree.
#pragma once

#include "runner/matrix/build_tree.hpp"

namespace fastlock::cli {

inline Strings configured_targets() { return runner::find_tree().configured_targets(); }
inline Strings known_targets() { return runner::find_tree().target_names(); }
inline Strings known_modes() { return runner::find_tree().modes; }
inline Strings known_suites() { return runner::find_tree().suites; }

}  // namespace fastlock::cli
