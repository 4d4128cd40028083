// fastlock jcstress: searches compiled jcstress tests in a real HotSpot VM, on each target and in each tier.
#include <iostream>

#include "base/stop_request.hpp"
#include "command/explorer_summaries.hpp"
#include "explorer/commands/java_targets.hpp"
#include "explorer/commands/search_keeper.hpp"
#include "explorer/hotspot/java_runtime.hpp"
#include "explorer/jcstress/java_search.hpp"
#include "explorer/replay/rerun.hpp"
#include "explorer/report/excerpt.hpp"
#include "explorer/search/worker_pool.hpp"

namespace fastlock::explorer {
namespace {

using jcstress::TierSearch;

struct JcstressRequest : JavaRequest {
  std::string command;
  std::int64_t schedules = 0;
  double seconds = 0;
};

// The tests of one target. Each job searches a test at a time, and the reports come in the order of the tests.
class TargetSearch {
 public:
  TargetSearch(const JcstressRequest& request, JavaSuite& suite, const JavaTarget& target, SearchKeeper& keeper)
      : request_(request), suite_(suite), target_(target), on_target_(suite, target), keeper_(keeper) {}

  void run() {
    const std::size_t count = suite_.tests().size();
    try {
      const bool needs_vm = std::ranges::any_of(suite_.tests(), [](const auto& test) { return test.problem.empty(); });
      if (needs_vm && stop_request() == 0) tiers_ = on_target_.tiers();
    } catch (const Error& error) {
      if (stop_request() == 0) throw Error(concat("on ", target_.name, ", ", error.what()));
    }
    share_work(count, static_cast<unsigned>(request_.guest.jobs), [&](unsigned job, std::uint64_t test) {
      if (stop_request() != 0) return false;
      const Clock::time_point start = Clock::now();
      SearchReport report = search_or_refuse(job, test);
      pass_on(test, std::move(report), Clock::now() - start);
      return true;
    });
    for (; passed_on_ < count; ++passed_on_) keeper_.count_as_unfinished();
  }

 private:
  void pass_on(std::size_t test, SearchReport&& report, Seconds time) {
    const std::lock_guard held(mutex_);
    waiting_.try_emplace(test, std::move(report), time);
    for (; const auto next = waiting_.extract(passed_on_); ++passed_on_) {
      auto& [its_report, its_time] = next.mapped();
      std::cout << its_report.text;
      const auto& account = its_report.account;
      const Guest& guest = on_target_.guest();
      keeper_.keep(its_report, guest.program(), account ? std::optional(excerpt_of(*account, {})) : std::nullopt,
                   its_time);
      std::cout << '\n' << std::flush;
    }
  }

  SearchReport search_or_refuse(unsigned job, std::size_t index) {
    const jcstress::JavaTest& test = suite_.tests()[index];
    try {
      if (!test.problem.empty()) throw Error(test.problem);
      return search_test(on_target_.vm(job), test, suite_.stubs(index));
    } catch (const Error& error) {
      const std::string why = printable_lines(error.what());
      return {.status = ExitStatus::error,
              .headline = why,
              .text = concat(target_.name, " ", printable(test.name), ": not run: ", why, "\n"),
              .repeat = command_for(test, {})};
    }
  }

  // The tiers share the budget. By default a tier also ends early if its schedules are long, as those that hang are.
  SearchOptions options_of_tier(std::size_t place) const {
    constexpr std::uint64_t usual_schedules = 2000;
    constexpr std::uint64_t usual_steps = 50'000'000;
    const std::uint64_t ways = tiers_.size();
    SearchOptions options{{.schedules = usual_schedules, .heeds_stop = true},
                          static_cast<std::uint64_t>(request_.guest.seed)};
    options.jobs = static_cast<unsigned>(
        std::max<std::size_t>(1, static_cast<std::size_t>(request_.guest.jobs) / suite_.tests().size()));
    if (request_.seconds != 0)
      options.budget = {INT64_MAX, request_.seconds / static_cast<double>(ways), limits::most_steps, {}, true};
    if (request_.schedules != 0)
      options.budget.schedules =
          std::max<std::uint64_t>(1, (static_cast<std::uint64_t>(request_.schedules) + place) / ways);
    if (request_.seconds == 0 && request_.schedules == 0) options.most_steps = usual_steps;
    return options;
  }

  SearchReport search_test(jcstress::JavaVm& vm, const jcstress::JavaTest& test, const jcstress::Stubs& stubs) {
    const Clock::time_point start = Clock::now();
    std::vector<TierSearch> searches;
    const auto has_ended = [&] {
      const std::optional<Finding>& finding = searches.back().result.finding;
      return stop_request() != 0 || (finding && ends_search(finding->outcome.ending.verdict, false));
    };
    while (searches.empty() || (searches.size() < tiers_.size() && !has_ended()))
      searches.push_back(
          jcstress::search_tier(vm, test, stubs, tiers_[searches.size()], options_of_tier(searches.size())));

    SearchResult total;
    const TierSearch* found = nullptr;
    Strings counts;
    for (const TierSearch& search : searches) {
      if (total.add(search.result)) found = &search;
      counts.push_back(concat(hotspot::tier_names.at(search.tier), " ", search.result.schedules));
    }
    SearchReport report{.had_threads = true, .repeat = command_for(test, {})};
    report.text = concat(target_.name, " ", printable(test.name), ": ", count_of(total.schedules, "schedule"), " (",
                         join(counts), "), ", with_decimals(Seconds(Clock::now() - start).count(), 1), " s, seed ",
                         request_.guest.seed, "\n", jcstress::format_histogram(test, searches));
    const auto doubted = std::ranges::find_if(searches, [](const TierSearch& each) { return !each.doubt.empty(); });
    if (stop_request() != 0 && !(total.finding && is_failure(total.finding->outcome.ending.verdict))) {
      report.unfinished = true;
      conclude(report, ExitStatus::inconclusive, "INCONCLUSIVE: the search was stopped, and no schedule had failed");
    } else if (found && total.finding) {
      explain(report, test, *found, *total.finding);
    } else if (doubted != searches.end()) {
      conclude(report, ExitStatus::inconclusive, concat("INCONCLUSIVE: no schedule failed, but ", doubted->doubt));
    } else {
      conclude(report, ExitStatus::passed,
               concat("PASSED: no failure under the ", model(), " model; untried schedules may hold one"));
    }
    return report;
  }

  // The schedule runs again in a VM of its own. That shows that it replays, and which files it needs.
  void explain(SearchReport& report, const jcstress::JavaTest& test, const TierSearch& search,
               const Finding& finding) const {
    if (finding.outcome.ending.verdict == Verdict::unsupported) throw Error(finding.outcome.ending.what);
    const std::string tier(hotspot::tier_names.at(search.tier));
    report.repeat = command_for(
        test, {"--tier", lower_case(tier), "--schedules", concat(std::max<std::uint64_t>(finding.schedule, 1))});
    if (!is_failure(finding.outcome.ending.verdict)) {  // A log of so long a run would take minutes.
      conclude(report, ExitStatus::inconclusive,
               concat("INCONCLUSIVE: in the tier ", tier, ", ", finding.outcome.ending.what));
      report.text +=
          concat("--max-instructions and --max-memory raise two of the limits.\nrepeat: ", report.repeat, "\n");
      return;
    }
    std::cerr << concat("note: ", printable(test.name), " has failed on ", target_.name,
                        ". Explaining that takes a while\n");
    const Guest& guest = on_target_.guest();
    report.replay = guest.shrunk_replay(search.launch, finding);
    report.files = on_target_.launch().files;
    const Rerun shown = rerun(guest.program(), *report.replay, report.files);
    conclude(report, ExitStatus::failed, "FAILED: " + shown.ending);
    report.text += concat(
        finding.outcome.started_threads ? concat("Found in schedule ", finding.schedule) : "That was in the warm-up",
        " of the tier ", tier, ", under the ", model(), " model.",
        search.doubt.empty() ? "" : concat(" But ", search.doubt, "."), "\n\n", shown.trace, "repeat: ", report.repeat,
        "\n");
    report.account = shown;
  }

  static void conclude(SearchReport& report, ExitStatus status, const std::string& headline) {
    report.status = status;
    report.headline = headline;
    report.text += headline + "\n";
  }

  std::string model() const { return model_name(*target_.jdk.isa, target_.cpu->name); }

  std::string command_for(const jcstress::JavaTest& test, const Strings& more) const {
    Strings words{request_.command, "jcstress", "--target", target_.name, "--seed", concat(request_.guest.seed)};
    for (const Strings& part : {more, request_.words(), Strings{test.name}})
      words.insert(words.end(), part.begin(), part.end());
    return shell_words(words);
  }

  const JcstressRequest& request_;
  JavaSuite& suite_;
  const JavaTarget& target_;
  JavaSuite::OnTarget on_target_;
  SearchKeeper& keeper_;
  std::vector<jcstress::Tier> tiers_;
  std::mutex mutex_;
  std::map<std::size_t, std::pair<SearchReport, Seconds>> waiting_;
  std::size_t passed_on_ = 0;
};

ExitStatus run_jcstress(CommandLine& line) {
  JcstressRequest request;
  request.command = line.program();
  SearchKeeper keeper;
  line.option("--schedules", "N", "Stop each test on each target after N schedules (2000 in each tier)",
              request.schedules, 1, INT64_MAX / 2);
  line.option("--seconds", "N", "Stop it after N seconds of schedules", request.seconds, 0.001, 1e9);
  keeper.declare(line);
  line.example("--class-path classes --target aarch64 --tier c2", "Search every test in one target's optimised code");
  request.parse(line);
  const std::vector<std::string_view> entries = split(request.java.class_path, ':');
  keeper.check({entries.begin(), entries.end()});
  JavaSuite suite(request);

  std::vector<cli::SearchRecord> planned;
  for (const JavaTarget& target : suite.targets()) {
    for (const jcstress::JavaTest& test : suite.tests()) planned.push_back({.name = test.name, .target = target.name});
  }
  keeper.begin(planned, request.guest.seed, "jcstress");
  for (const JavaTarget& target : suite.targets()) TargetSearch(request, suite, target, keeper).run();
  return keeper.finish(keeper.sum_up_tests());
}

const cli::Subcommand jcstress_subcommand("jcstress", cli::jcstress_summary, run_jcstress);

}  // namespace
}  // namespace fastlock::explorer
