// An explanation as part of a larger JSON document.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "base/explanation.hpp"

namespace fastlock::inline base {

void to_json(nlohmann::json& to, const Explanation& explanation);
void from_json(const nlohmann::json& from, Explanation& explanation);  // Throws Error if it is inconsistent.

}  // namespace fastlock::inline base
