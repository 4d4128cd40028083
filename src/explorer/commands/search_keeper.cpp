// Keeps what a command's searches found, in the files that --save, --pack and --out name, and counts their verdicts.
#include "explorer/commands/search_keeper.hpp"

#include <unistd.h>

#include <fstream>
#include <iostream>

#include "base/stop_request.hpp"
#include "explorer/replay/pack.hpp"
#include "explorer/replay/saved_files.hpp"

namespace fastlock::explorer {
namespace {

void check_save_path(const std::string& name, const std::vector<fs::path>& inputs) {
  if (name.empty()) return;
  const fs::path path = fs::absolute(name);
  std::error_code missing;
  std::string why;
  if (access(fs::exists(path, missing) ? path.c_str() : path.parent_path().c_str(), W_OK) != 0)
    why = std::generic_category().message(errno);
  if (std::ranges::any_of(inputs, [&](const fs::path& input) { return fs::equivalent(path, input, missing); }))
    why = "it is the program";
  if (fs::is_directory(path, missing)) why = "it is a directory";
  if (!why.empty()) throw Error(concat("cannot save to ", shell_word(name), ": ", why));
}

}  // namespace

std::string verdict_of(const SearchReport& report) {
  if (report.unfinished) return "unfinished";
  if (report.status == ExitStatus::passed) return report.had_threads ? "passed" : "not applicable";
  if (report.status == ExitStatus::error) return "not run";
  return report.status == ExitStatus::failed ? "failed" : "inconclusive";
}

void SearchKeeper::declare(CommandLine& line) {
  command_ = line.program();
  whole_command_ = line.text();
  line.option("--save", "FILE", "Save a failing schedule, for fastlock replay", save_);
  line.option("--pack", "FILE", "Save it with the program and every file that was read", pack_);
  line.option("--out", "DIR", "Write results.json, junit.xml, report.html and the failing schedules", out_);
}

void SearchKeeper::check(const std::vector<fs::path>& inputs) const {
  if (!save_.empty() && !pack_.empty() &&
      fs::weakly_canonical(fs::absolute(save_)) == fs::weakly_canonical(fs::absolute(pack_)))
    throw Error("--save and --pack name the same file");
  check_save_path(save_, inputs);
  check_save_path(pack_, inputs);
}

void SearchKeeper::begin(const std::vector<cli::SearchRecord>& planned, std::int64_t seed, const std::string& program,
                         const Strings& exhaustive_options) {
  take_signals_as_stop_request();
  if (!out_.empty())
    results_.emplace(Strings{out_, whole_command_, concat(seed), program, shell_words(exhaustive_options)}, planned);
}

void SearchKeeper::save_as(const std::string& file, const std::string& bytes) const {
  if (!(std::ofstream(file, std::ios::binary) << bytes << std::flush))
    throw Error(concat("cannot save to ", shell_word(file), ": ", std::generic_category().message(errno)));
  std::cout << concat("replay: ", shell_word(command_), " replay ", file.starts_with('-') ? "./" : "", shell_word(file),
                      "\n");
}

// Of several tests, --save and --pack get the first that failed, or else the first that reached a limit.
void SearchKeeper::keep(SearchReport& report, const Program& program, const std::optional<Explanation>& explanation,
                        Seconds time) {
  ++counts_[verdict_of(report)];
  const bool is_best =
      report.replay && (!saved_ || (*saved_ != ExitStatus::failed && report.status == ExitStatus::failed));
  if (report.replay && (results_ || !save_.empty() || !pack_.empty()))
    report.replay->files = saved_files_of(*report.files);
  if (is_best) saved_ = report.status;
  if (is_best && !save_.empty()) save_as(save_, format_replay(*report.replay));
  if (is_best && !pack_.empty()) {
    const std::string pack = format_pack(*report.replay, program.file, *report.files);
    std::cout << describe_pack(*report.replay, program.file.size());
    save_as(pack_, pack);
  }
  // fastlock test asks for this. The text says as much, so the verdict stands if the file cannot be written.
  if (const char* file = std::getenv(explanation_variable); file && explanation)
    std::ofstream(file, std::ios::binary) << explanation_text(*explanation);
  if (!results_) return;
  const std::string reason = replace_all(replace_all(report.headline, "FAILED: ", ""), "INCONCLUSIVE: ", "");
  results_->add(
      {verdict_of(report), "", reason, report.text, report.repeat, report.replay ? format_replay(*report.replay) : "",
       concat(static_cast<std::uint64_t>(time.count() * 1000)), explanation ? explanation_text(*explanation) : ""});
}

ExitStatus SearchKeeper::sum_up_tests() {
  Strings parts;
  std::uint64_t tests = 0;
  for (const char* verdict : {"passed", "failed", "inconclusive", "not run", "not applicable", "unfinished"}) {
    if (!counts_.contains(verdict)) continue;
    parts.push_back(concat(counts_[verdict], " ", verdict));
    tests += counts_[verdict];
  }
  std::cout << concat(count_of(tests, "test"), ": ", join(parts), "\n");
  if (counts_.contains("failed")) return ExitStatus::failed;
  if (counts_.contains("not run")) return ExitStatus::error;
  return counts_.contains("inconclusive") || !counts_.contains("passed") ? ExitStatus::inconclusive
                                                                         : ExitStatus::passed;
}

ExitStatus SearchKeeper::finish(ExitStatus status) const {
  if (!out_.empty()) std::cout << concat("Report: ", printable((fs::path(out_) / "report.html").string()), "\n");
  if (stop_request() != 0 && status != ExitStatus::failed) throw Stopped{stop_request()};
  return status;
}

}  // namespace fastlock::explorer
