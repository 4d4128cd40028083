// Learns what it can from a hung test before the test is killed.
#pragma once

#include <string>

#include "base/files.hpp"
#include "runner/process/process.hpp"

namespace fastlock::runner {

enum class CoreSource { none, debugger, emulator };

struct HangRequest {
  fs::path directory;  // Empty if nothing is to be saved.
  std::string program;
  bool emulated = false;
  CoreSource core = CoreSource::none;
};

// Asks the test for its thread dump, which arrives in `output`, where the test's sink puts it. Saves thread-dump.txt,
// backtraces.txt and core as far as it can; backtraces.txt says what went wrong with the others.
void examine_hang(Process& test, const std::string& output, const HangRequest& request);

}  // namespace fastlock::runner
