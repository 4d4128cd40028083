// Keeps what a command's searches found, in the files that --save, --pack and --out name, and counts their verdicts.
#pragma once

#include "base/explanation.hpp"
#include "explorer/commands/exploration.hpp"
#include "explorer/commands/results_out.hpp"

namespace fastlock::explorer {

// As results.json words it.
std::string verdict_of(const SearchReport& report);

class SearchKeeper {
 public:
  void declare(CommandLine& line);
  // Before any search, so that its result is not lost. None of the files may be one of `inputs`. Throws Error.
  void check(const std::vector<fs::path>& inputs) const;

  // From here on a signal only asks the searches to stop. Each record has the name and the target of one of them.
  void begin(const std::vector<cli::SearchRecord>& planned, std::int64_t seed, const std::string& program,
             const Strings& exhaustive_options = {});
  // In the order of those.
  void keep(SearchReport& report, const Program& program, const std::optional<Explanation>& explanation, Seconds time);
  void count_as_unfinished() { ++counts_["unfinished"]; }

  ExitStatus sum_up_tests();                   // Prints how many had each verdict.
  ExitStatus finish(ExitStatus status) const;  // Throws Stopped if a signal has cut the searches short.

 private:
  void save_as(const std::string& file, const std::string& bytes) const;

  std::string command_;
  std::string whole_command_;
  std::string save_;
  std::string pack_;
  std::string out_;
  std::optional<ResultsOut> results_;
  std::optional<ExitStatus> saved_;
  std::map<std::string, std::uint64_t> counts_;
};

}  // namespace fastlock::explorer
