// The options that `fastlock test` and `fastlock stress` share.
#pragma once

#include "cli/matrix_choices.hpp"
#include "command/subcommand.hpp"
#include "runner/run/matrix_run.hpp"
#include "runner/run/plan.hpp"

namespace fastlock::cli {

// Adds them to those that the caller has declared, and parses the command line.
inline runner::RunOptions parse_with_run_options(CommandLine& line, runner::Filter& filter) {
  runner::RunOptions options;
  std::string shard = "1/1";
  double timeout = 0;
  line.option("--target", "T", "Only this target; by default, every configured one", filter.targets);
  line.option("--mode", "M", "Only this locking mode", filter.modes);
  line.list_values("--target", configured_targets);
  line.list_values("--mode", known_modes);
  line.flag("--list", "Print the names of the selected tests, and run none", options.only_lists);
  line.flag("--fail-fast", "Stop at the first failure", options.fails_fast);
  line.option("--timeout", "SECONDS", "Count a test as hung after this long; by default, its own limit", timeout, 0.001,
              604'800);
  line.option("--shard", "I/N", "Only the Ith of N equal parts, counting from 1", shard);
  line.option("--out", "DIR", "Write results.json, junit.xml, report.html and the evidence of failures", options.out);
  line.parse();
  if (timeout > 0) options.time_limit = Seconds(timeout);
  options.shard = runner::parse_shard(shard);
  options.program = line.program();
  options.command = line.text();
  return options;
}

}  // namespace fastlock::cli
