// The compiled harness. embed.cmake writes the definition.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace fastlock::explorer::jcstress {

using HarnessClasses = std::map<std::string, std::string_view>;  // The bytes of each class file, by its path.
HarnessClasses harness_classes();                                // There are none if the build had no javac.

}  // namespace fastlock::explorer::jcstress
