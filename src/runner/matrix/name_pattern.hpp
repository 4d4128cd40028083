// What a user may write in place of a test's whole name.
#pragma once

#include "base/text.hpp"

namespace fastlock::runner {

// Dots divide a name into parts. A pattern matches one or more whole parts in a row, as plain text or as a glob, in
// which * also matches dots. So "heavy.Wait" and "Wait.Each*" match "x86_64.heavy.Wait.EachNotify", and "Each" does
// not.
bool matches_name(const std::string& pattern, const std::string& name);

// The names that the pattern stands for. A whole name stands for itself alone.
Strings names_matching(const std::string& pattern, const Strings& names);

// For a pattern that matches none of the names, some like it that do.
Strings likely_patterns(const std::string& pattern, const Strings& names);

}  // namespace fastlock::runner
