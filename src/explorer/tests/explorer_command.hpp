// A fixture that runs fastlock in a scratch directory.
#pragma once

#include <sys/wait.h>

#include <cstdio>

#include "base/files.hpp"
#include "explorer/tests/support.hpp"

namespace fastlock::explorer {

class ExplorerCommand : public ::testing::Test {
 protected:
  // "exit N" and a new line, and then the output.
  std::string run(const Strings& command) const {
    const std::string script =
        concat("cd ", shell_word(scratch_.path().string()), " && exec ", shell_words(command), " </dev/null 2>&1");
    FILE* pipe = popen(script.c_str(), "r");
    if (!pipe) throw Error("cannot start " + script);
    std::string output;
    for (int byte = 0; (byte = std::fgetc(pipe)) != EOF;) output += static_cast<char>(byte);
    const int status = pclose(pipe);
    return concat("exit ", WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), "\n", output);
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
