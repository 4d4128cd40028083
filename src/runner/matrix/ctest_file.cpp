// Writes tests in the language of CTestTestfile.cmake.
#include "runner/matrix/ctest_file.hpp"

namespace fastlock::runner {

std::string cmake_quoted(std::string text) {
  for (const char* special : {"\\", "\"", "$"}) text = replace_all(std::move(text), special, concat('\\', special));
  return '"' + text + '"';
}

std::string ctest_entry(const Test& test) {
  auto properties = test.properties;
  properties["TIMEOUT"] = {with_decimals(test.time_limit.count(), 3)};
  if (!test.command.environment.empty()) properties["ENVIRONMENT"] = test.command.environment;
  if (!test.command.directory.empty()) properties["WORKING_DIRECTORY"] = {test.command.directory};

  std::string entry = "add_test(" + cmake_quoted(test.name);
  for (const auto& argument : test.command.arguments) entry += " " + cmake_quoted(argument);
  entry += ")\nset_tests_properties(" + cmake_quoted(test.name) + " PROPERTIES";
  for (auto& [name, values] : properties) {
    for (auto& value : values) value = replace_all(value, ";", "\\;");
    entry += " " + name + " " + cmake_quoted(join(values, ";"));
  }
  return entry + ")\n";
}

}  // namespace fastlock::runner
