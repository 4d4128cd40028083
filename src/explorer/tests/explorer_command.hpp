// A fixture that runs fastlock in a scratch directory.
#pragma once

#include "base/files.hpp"
#include "explorer/tests/support.hpp"
#include "runner/process/process.hpp"

namespace fastlock::explorer {

class ExplorerCommand : public ::testing::Test {
 protected:
  // "exit N" and a new line, and then the output.
  std::string run(const Strings& command) const {
    const runner::Captured result = runner::capture({command, {}, scratch_.path()});
    return concat("exit ", result.exit.signal == 0 ? result.exit.status : -result.exit.signal, "\n", result.output);
  }
  std::string fastlock(Strings arguments) const {
    arguments.insert(arguments.begin(), FASTLOCK_PROGRAM);
    return run(arguments);
  }

  // Runs the command that a report printed after `label`.
  std::string run_printed(const std::string& report, const std::string& label) const {
    const std::size_t start = report.find(label) + label.size();
    return run({"sh", "-c", report.substr(start, report.find('\n', start) - start)});
  }

  std::filesystem::path in_scratch(const std::string& name) const { return scratch_.path() / name; }

 private:
  ScratchDirectory scratch_;
};

}  // namespace fastlock::explorer
