// Reads the texts that say what to run: a script's first line, and a GoogleTest program's list of its tests.
#pragma once

#include "base/text.hpp"

namespace fastlock::explorer {

// The command that runs a file which starts so, or nothing if it is no script. `env` is left out, since it would only
// look the next word up.
Strings script_interpreter(std::string_view start_of_file);

// Each as Suite.Name.
Strings tests_in_listing(std::string_view listing);

}  // namespace fastlock::explorer
