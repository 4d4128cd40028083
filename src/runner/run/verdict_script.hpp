// verdict.sh, for the trees that the runner writes.
#pragma once

#include <string_view>

namespace fastlock::runner {

constexpr std::string_view verdict_script =
#include "verdict.sh.inc"
    ;

}  // namespace fastlock::runner
