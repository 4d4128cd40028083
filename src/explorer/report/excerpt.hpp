// Cuts an account down to what the results keep, and adds the lines of source that its events ran.
#pragma once

#include "base/explanation.hpp"
#include "base/files.hpp"
#include "explorer/report/trace.hpp"

namespace fastlock::explorer {

Explanation excerpt_of(const Account& account, const fs::path& program);

}  // namespace fastlock::explorer
