// An audit's results as text.
#include "explorer/audit/table.hpp"

#include <algorithm>

#include "base/table.hpp"

namespace fastlock::explorer {
namespace {

// The length of the directory that all the files are in.
std::size_t common_directory(const std::vector<BarrierSite>& sites) {
  std::string_view common = sites.front().file;
  for (const BarrierSite& site : sites) {
    if (site.is_generated()) break;
    common = common.substr(0, static_cast<std::size_t>(std::ranges::mismatch(common, site.file).in1 - common.begin()));
  }
  return common.rfind('/') + 1;
}

std::string place_of(const BarrierSite& site, std::size_t prefix) {
  if (site.is_generated()) return printable(site.file);
  return concat(printable(site.file.substr(prefix)), ":", site.line);
}

// A lone bit fails the audit only if a schedule has shown that the program needs it.
void add_lone_site(const BarrierSite& site, const SiteResult& result, const std::string& place,
                   std::string_view architecture, AuditTable& table) {
  const std::string reason = site.note.reason_for("lone", architecture);
  const bool fails = result.caught_by && reason.empty() && !site.is_generated();
  ++table.lone;
  if (fails) ++table.lone_and_needed;
  if (result.caught_by && site.is_generated()) ++table.generated_in_doubt;
  table.text += concat(fails ? "FAILED: " : "warning: ", place, ": a CPU may ignore the ", name_of(site.ordering),
                       " of this lone ", site.instruction, result.caught_by ? ", and the program fails without it" : "",
                       reason.empty() ? "" : ": " + printable(reason), "\n");
}

// The bounds that all of the finished searches share. Of any two, one covers the other.
std::optional<Bounds> narrowest(const std::vector<SiteSearch>& searches) {
  std::optional<Bounds> bounds;
  for (const SiteSearch& search : searches) {
    if (search.finished && (!bounds || bounds->covers(*search.finished))) bounds = search.finished;
  }
  return bounds;
}

void add_searches(const BarrierSite& site, const SiteResult& result, const std::string& subject,
                  const std::vector<Trial>& trials, const std::function<std::string(Bounds)>& describe,
                  SearchLines& lines) {
  std::size_t finished = 0;
  for (const SiteSearch& search : result.searches) {
    if (search.finished) {
      ++finished;
      if (!lines.assumptions) lines.assumptions.emplace();
      lines.assumptions->add(search.assumptions);
      continue;
    }
    if (!site.is_generated()) ++lines.unfinished;
    lines.text += concat(subject, ": the search of ", trials[search.trial].name, " did not finish, because ",
                         printable(search.obstacle), "\n");
  }
  const std::optional<Bounds> bounds = narrowest(result.searches);
  if (!bounds) return;
  // Nothing is reordered in start-up, so a pass says nothing of a site that ran only there.
  lines.text += concat(subject, result.in_schedule ? ": no failure without it" : ": no schedule ran it", ": exhaustive",
                       trials.size() == 1 ? "" : concat(" in ", finished, " of the ", trials.size(), " tests"),
                       ", with ", describe(*bounds), "\n");
}

}  // namespace

AuditTable audit_table(const BarrierSites& sites, const std::vector<Trial>& trials,
                       const std::vector<SiteResult>& results) {
  const std::string_view architecture = trials.front().launch.program->isa->name;
  const std::size_t prefix = common_directory(sites.all);
  std::vector<Strings> rows{{"source", "instruction", "without", "result"}};
  std::size_t executed = 0;
  std::size_t caught = 0;
  std::size_t survivors = 0;
  std::size_t unexplained = 0;
  std::size_t generated_survivors = 0;
  const auto explained = [&](const BarrierSite& site, std::string_view subject, std::string_view what) {
    const std::string reason = site.note.reason_for(subject, architecture);
    if (reason.empty()) ++unexplained;
    return concat(what, reason.empty() ? ", and NO REASON is given" : ": " + printable(reason));
  };
  for (std::size_t index = 0; index < results.size(); ++index) {
    const BarrierSite& site = sites.all[index];
    const SiteResult& result = results[index];
    std::string text = "executed";
    if (result.executed) ++executed;
    if (!result.executed) {
      text = explained(site, "unreached", "never executed");
    } else if (result.caught_by) {
      ++caught;
      text = concat("caught by ", trials[*result.caught_by].name, ": ",
                    result.failure == Verdict::exit ? "a failing exit" : name_of(result.failure),
                    result.was_missed_by_samples ? ", in the exhaustive search" : "");
    } else if (site.is_generated()) {
      ++survivors;
      ++generated_survivors;
      text = "not shown to be needed";
    } else if (site.ordering != Ordering::none) {
      ++survivors;
      text = explained(
          site, name_of(site.ordering),
          result.in_schedule ? "not shown to be needed" : "not shown to be needed (it ran before any thread)");
    }
    rows.push_back({place_of(site, prefix), site.instruction, std::string(name_of(site.ordering)), text});
  }
  AuditTable table{concat(in_columns(rows), executed, " of ", count_of(results.size(), "site"), " executed; ", caught,
                          " caught, ", survivors, " not shown to be needed; ", unexplained, " without a reason\n"),
                   unexplained};
  table.generated_in_doubt = generated_survivors;
  for (std::size_t index = 0; index < results.size(); ++index) {
    const BarrierSite& site = sites.all[index];
    if (site.is_lone) add_lone_site(site, results[index], place_of(site, prefix), architecture, table);
  }
  return table;
}

SearchLines search_lines(const BarrierSites& sites, const std::vector<Trial>& trials,
                         const std::vector<SiteResult>& results, const std::function<std::string(Bounds)>& describe) {
  const std::size_t prefix = common_directory(sites.all);
  SearchLines lines;
  for (std::size_t index = 0; index < results.size(); ++index) {
    if (results[index].caught_by) continue;
    const BarrierSite& site = sites.all[index];
    const std::string subject =
        concat(place_of(site, prefix), ", the ", name_of(site.ordering), " of ", site.instruction);
    add_searches(site, results[index], subject, trials, describe, lines);
  }
  return lines;
}

}  // namespace fastlock::explorer
