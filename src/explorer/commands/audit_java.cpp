// fastlock audit --class-path: weakens each barrier in the locking code that HotSpot generates for a jcstress test.
#include <iostream>

#include "base/table.hpp"
#include "explorer/audit/audit.hpp"
#include "explorer/commands/java_targets.hpp"
#include "explorer/hotspot/java_runtime.hpp"
#include "explorer/jcstress/java_search.hpp"
#include "explorer/jcstress/lock_sites.hpp"
#include "explorer/replay/rerun.hpp"

namespace fastlock::explorer {
namespace {

class JavaAuditor {
 public:
  JavaAuditor(const JavaRequest& request, std::string command, std::uint64_t schedules)
      : request_(request),
        command_(std::move(command)),
        options_{schedules, static_cast<std::uint64_t>(request.guest.seed), static_cast<unsigned>(request.guest.jobs)} {
  }

  void add(JavaSuite& suite, const JavaTarget& target) {
    JavaSuite::OnTarget on_target(suite, target);
    const std::vector<jcstress::Tier> tiers = on_target.tiers();
    for (std::size_t index = 0; index < suite.tests().size(); ++index) {
      const jcstress::JavaTest& test = suite.tests()[index];
      std::cout << concat(target.name, " ", printable(test.name), ", under the ",
                          model_name(*target.jdk.isa, target.cpu->name), " model\n")
                << std::flush;
      rows_ = {{"code", "instruction", "without", "result"}};
      try {
        for (const jcstress::Tier tier : tiers) audit_tier(on_target.vm(0), test, suite.stubs(index), tier);
        print_table();
      } catch (const BrokenTrial& broken) {
        if (broken.ending.verdict == Verdict::unsupported)
          throw Error(concat(printable(test.name), ": ", broken.ending.what));
        if (status_ != ExitStatus::failed) status_ = status_of(broken.ending.verdict);
        std::cout << concat(is_failure(broken.ending.verdict) ? "FAILED" : "INCONCLUSIVE",
                            ": it does not pass with nothing weakened: ", broken.ending.what,
                            "\nsearch for it: ", shell_word(command_), " jcstress --target ", target.name,
                            " --seconds 60 ", shell_words(request_.words()), " ", shell_word(test.name), "\n\n");
      }
    }
  }

  ExitStatus finish() const {
    if (status_ != ExitStatus::passed) return status_;
    std::cout << "The VM's own library is not audited. A survivor is not shown to be needed. That does not make it "
                 "safe to remove.\n";
    if (caught_ != 0) return ExitStatus::passed;
    std::cout
        << "INCONCLUSIVE: no test noticed a weakened barrier, so their passes say nothing about HotSpot's locking\n";
    return ExitStatus::inconclusive;
  }

 private:
  void audit_tier(jcstress::JavaVm& vm, const jcstress::JavaTest& test, const jcstress::Stubs& stubs,
                  jcstress::Tier tier) {
    if (!test.problem.empty()) throw BrokenTrial{0, {Verdict::unsupported, 0, test.problem}};
    const jcstress::TierSearch plain =
        jcstress::search_tier(vm, test, stubs, tier, {{options_.schedules}, options_.seed, options_.jobs});
    if (plain.result.finding) throw BrokenTrial{0, plain.result.finding->outcome.ending};
    if (!plain.doubt.empty()) throw BrokenTrial{0, {Verdict::limit, 0, plain.doubt}};
    const Trial trial{"", test.name, plain.launch, options_.schedules, false, vm.machine().snapshot()};
    BarrierSites sites = jcstress::find_lock_sites(trial.launch, trial.snapshot, plain.result.contended, options_.seed);
    if (sites.all.empty()) return;
    const std::vector<SiteResult> results = audit(sites, {trial}, options_);
    for (std::size_t i = 0; i < results.size(); ++i) {
      const BarrierSite& site = sites.all[i];
      std::string result = results[i].in_schedule ? "not shown to be needed" : "not executed again";
      if (results[i].caught_by)
        result = concat("caught: ",
                        results[i].failure == Verdict::outcome ? "a wrong outcome" : name_of(results[i].failure));
      rows_.push_back({site.file, site.instruction, std::string(name_of(site.ordering)), result});
    }
  }

  void print_table() {
    const auto caught = static_cast<std::size_t>(
        std::ranges::count_if(rows_, [](const Strings& row) { return row.back().starts_with("caught"); }));
    caught_ += caught;
    if (rows_.size() == 1) {
      std::cout << "barriers unchecked: its actors share no lock that generated code takes\n\n";
      return;
    }
    std::cout << concat(in_columns(rows_), count_of(rows_.size() - 1, "site"), "; ", caught, " caught\n\n")
              << std::flush;
  }

  const JavaRequest& request_;
  std::string command_;
  AuditOptions options_;
  std::vector<Strings> rows_;
  std::size_t caught_ = 0;
  ExitStatus status_ = ExitStatus::passed;
};

ExitStatus audit_java(CommandLine& line) {
  JavaRequest request;
  std::int64_t schedules = 2000;
  line.option("--schedules", "N", "Give up on a barrier after about N schedules (2000)", schedules, 100, INT64_MAX);
  request.parse(line);
  JavaSuite suite(request);
  JavaAuditor auditor(request, line.program(), static_cast<std::uint64_t>(schedules));
  for (const JavaTarget& target : suite.targets()) auditor.add(suite, target);
  return auditor.finish();
}

const cli::Subcommand java_audit(cli::java_audit_subcommand, "", audit_java);

}  // namespace
}  // namespace fastlock::explorer
