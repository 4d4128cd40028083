// An exhaustive search of a program on each of its CPU models, and the words for what it established.
#include "explorer/commands/exhaustion.hpp"

#include <atomic>
#include <mutex>

#include "base/progress_line.hpp"
#include "explorer/machine/machine.hpp"
#include "explorer/replay/rerun.hpp"
#include "explorer/search/worker_pool.hpp"

namespace fastlock::explorer {
namespace {

Bounds::Count bound_of(const std::string& text, Bounds::Count otherwise) {
  return text.empty() ? otherwise : static_cast<Bounds::Count>(parse_integer(text).value_or(Bounds::all));
}

std::string at_most(Bounds::Count count, std::string_view what) {
  if (count == Bounds::all) return concat("any number of ", what, "s");
  return count == 0 ? concat("no ", what, "s") : concat("at most ", count_of(count, what));
}

bool is_narrower(const std::optional<Bounds>& a, const std::optional<Bounds>& b) { return b && (!a || !a->covers(*b)); }

int severity_of(const ExhaustiveResult& result) {
  if (!result.finding) return 0;
  return is_failure(result.finding->outcome.ending.verdict) ? 2 : 1;
}

Exhaustion merged(const std::vector<ExhaustiveResult>& results, std::span<const Sample> samples) {
  const auto worst = std::ranges::max_element(results, {}, severity_of);
  Exhaustion all{*std::ranges::min_element(results, is_narrower, &ExhaustiveResult::finished)};
  all.finding = worst->finding;
  all.sample = &samples[static_cast<std::size_t>(worst - results.begin())];
  all.states = 0;
  all.reports = {};
  for (const ExhaustiveResult& result : results) {
    all.states += result.states;
    all.assumptions.add(result.assumptions);
    all.reports.add(result.reports);
  }
  return all;
}

}  // namespace

ExhaustiveOptions options_for(const cli::ExhaustiveArguments& arguments) {
  ExhaustiveOptions options{.heeds_stop = true, .trusts_library = !arguments.searches_library};
  if (arguments.has_bounds()) {
    options.bounds = {bound_of(arguments.preemptions, Bounds::all), bound_of(arguments.reorderings, Bounds::all),
                      bound_of(arguments.spurious, 0)};
  }
  return options;
}

Exhaustion exhaust_each(const Launch& launch, std::span<const Sample> samples, const ExhaustiveOptions& options,
                        unsigned jobs) {
  std::vector<ExhaustiveResult> results(samples.size());
  std::atomic<bool> has_failed = false;
  ProgressLine progress;
  std::mutex showing;
  share_work(samples.size(), jobs, [&](unsigned, std::uint64_t item) {
    Launch own = launch;
    own.cpu = samples[item].cpu;
    ExhaustiveOptions chosen = options;
    chosen.contended = samples[item].contended;
    if (jobs == 1 && options.deadline != Clock::time_point::max())
      chosen.deadline = Clock::now() + (options.deadline - Clock::now()) / static_cast<int>(samples.size() - item);
    chosen.goes_on = [&](Bounds bounds, std::size_t states) {
      const std::lock_guard held(showing);
      if (progress.is_due())
        progress.show(concat(model_name(*own.program->isa, own.cpu->name), ": ", count_of(states, "state"), " with ",
                             describe(bounds)));
      return !has_failed;
    };
    const auto machine = std::make_unique<Machine>(own);
    machine->start_up();
    results[item] = exhaust(*machine, chosen);
    if (severity_of(results[item]) == 2) has_failed = true;
    return !has_failed;
  });
  return merged(results, samples);
}

std::string describe(Bounds bounds) {
  return concat(at_most(bounds.preemptions, "preemption"), ", ", at_most(bounds.reorderings, "reordering"), " and ",
                at_most(bounds.spurious, "spurious event"));
}

std::string format_assumptions(const Assumptions& assumptions, const Launch& launch) {
  std::string text =
      "It assumes:\n"
      "  these arguments and files, and the explorer's fixed addresses and random bytes;\n"
      "  that states with the same 64-bit hash are the same, and that nothing reads uninitialised stack;\n";
  if (assumptions.trusted_library)
    text += "  that glibc's thread start, exit, join and malloc need no search (--search-library searches them);\n";
  if (assumptions.has_deadlines) {
    text += concat(
        "  that a deadline passes while other threads can run only as a spurious event, and only within the\n"
        "    horizon of ",
        launch.horizon / limits::millisecond, " ms (--horizon);\n");
  }
  if (assumptions.has_deadlines || assumptions.reads_clock)
    text += "  that the exact time does not matter: time is abstracted, and each state has one reading of the clock;\n";
  if (assumptions.prompt_signals) text += "  that a signal's handler starts as soon as its thread runs;\n";
  if (assumptions.bounds_preemptions)
    text += "  that it does not matter just where a long computation yields, or a spin whose load is late;\n";
  text.replace(text.size() - 2, 1, ".");
  return text;
}

}  // namespace fastlock::explorer
