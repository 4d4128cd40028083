// The options that `fastlock test` and `fastlock stress` share.
#pragma once

#include "command/subcommand.hpp"
#include "runner/run/matrix_run.hpp"
#include "runner/run/plan.hpp"

namespace fastlock::cli {

// Adds them to those that the caller has declared, and parses the command line.
inline runner::RunOptions parse_with_run_options(CommandLine& line, runner::Filter& filter) {
  runner::RunOptions options;
  std::string shard = "1/1";
  line.option("--target", "T", "Only this target; by default, every configured one", filter.targets);
  line.option("--mode", "M", "Only this locking mode", filter.modes);
  line.option("--shard", "I/N", "Only the Ith of N equal parts, counting from 1", shard);
  line.option("--out", "DIR", "Write results.json, junit.xml, report.html and the evidence of failures", options.out);
  line.parse();
  options.shard = runner::parse_shard(shard);
  options.program = line.program();
  options.command = line.text();
  return options;
}

}  // namespace fastlock::cli
