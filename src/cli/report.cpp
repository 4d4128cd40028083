// fastlock report: merges the results of shards, jobs and boards, and renders them.
#include <iostream>

#include "command/subcommand.hpp"
#include "runner/render/github_annotations.hpp"
#include "runner/render/terminal_report.hpp"
#include "runner/results/merge.hpp"
#include "runner/run/results_directory.hpp"

namespace fastlock::cli {
namespace {

ExitStatus report(CommandLine& line) {
  Strings directories;
  std::string out;
  std::string checkout;
  line.option("DIR", "", "A directory that --out or a bundle's script wrote, or an earlier-N.json in one", directories);
  line.require("DIR");
  line.option("--out", "DIR", "Write the merged results.json, junit.xml, report.html and evidence", out);
  line.option("--annotate", "CHECKOUT", "Print only GitHub Actions' notes on the faulty lines in this folder",
              checkout);
  line.example("one two three --out all", "Merge the results of three shards");
  line.example("results --annotate .", "In a workflow, put a note on each line that a failure's cause blames");
  line.parse();
  if (!checkout.empty() && !fs::is_directory(checkout)) throw Error("--annotate needs a directory, not " + checkout);

  std::vector<runner::Part> parts;
  for (const auto& directory : directories) parts.push_back({directory, runner::read_results(directory)});
  runner::check_parts(parts);
  std::vector<runner::Run> runs;
  for (const auto& part : parts) runs.insert(runs.end(), part.results.runs.begin(), part.results.runs.end());
  std::optional<runner::ResultsDirectory> destination;
  if (!out.empty()) destination.emplace(out, runs);
  for (auto& [path, results] : parts) {
    const auto directory = fs::is_directory(path) ? path : (path / "..").lexically_normal();
    if (destination) {
      runner::copy_evidence(results, directory, out);
      continue;
    }
    for (auto& test : results.tests) {
      for (auto& file : test.evidence) file = directory / file;
    }
  }
  const auto results = runner::merge(std::move(parts));
  if (destination) destination->write(results);
  std::cout << (checkout.empty() ? runner::terminal_report(results, out)
                                 : runner::github_annotations(results, checkout));
  return runner::exit_status(results);
}

const Subcommand report_subcommand("report", "Merge results from shards, jobs and boards into one report", report);

}  // namespace
}  // namespace fastlock::cli
