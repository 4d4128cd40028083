// Results as the text of results.json. Version 1 is released: fields may be added, but none removed or changed.
#include "runner/results/results_file.hpp"

#include <nlohmann/json.hpp>

#include "base/explanation_json.hpp"
#include "runner/results/histogram_json.hpp"

namespace fastlock::runner {

using nlohmann::json;

namespace {

constexpr int format_version = 1;

template <typename Value>
json or_null(const std::optional<Value>& value) {
  return value ? json(*value) : json();
}

template <typename Value>
void read_nullable(const json& from, std::optional<Value>& value) {
  if (!from.is_null()) value = from.get<Value>();
}

TestVerdict verdict_named(const std::string& name) {
  const auto* found = std::ranges::find(verdict_names, name);
  if (found == verdict_names.end()) throw Error("unknown verdict '" + name + "'");
  return static_cast<TestVerdict>(found - verdict_names.begin());
}

bool stays_in_evidence_directory(const fs::path& file) {
  return file == file.lexically_normal() && file.string().starts_with("evidence/");
}

void check_test(const TestResult& test, const Results& results) {
  const bool in_cell = contains(results.modes, test.mode) && contains(results.suites, test.suite);
  if (!contains(results.targets, test.target) || !(in_cell || test.is_unbuilt_target())) {
    throw Error("test " + test.name + " is in no cell of the matrix");
  }
  if (test.run >= results.runs.size()) throw Error("test " + test.name + " belongs to no run");
  if (!std::ranges::all_of(test.evidence, stays_in_evidence_directory)) {
    throw Error("test " + test.name + " has evidence outside evidence/");
  }
}

void check(const Results& results) {
  if (results.tests.empty()) throw Error("it holds no tests");
  for (const auto& test : results.tests) check_test(test, results);
  for (std::size_t index = 0; index < results.runs.size(); ++index) {
    const auto& run = results.runs[index];
    const auto present = static_cast<std::size_t>(std::ranges::count(results.tests, index, &TestResult::run));
    if (present != run.test_count) throw Error(concat("it holds ", present, " of a run's ", run.test_count, " tests"));
    if (run.shard.index < 1 || run.shard.index > run.shard.count) {
      throw Error(concat("there is no shard ", run.shard.index, "/", run.shard.count));
    }
  }
}

}  // namespace

// NOLINTBEGIN(misc-use-internal-linkage): the library finds these by argument-dependent lookup.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Host, cpu, model, kernel, cores)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Shard, index, count)

void to_json(json& to, const Toolchain& toolchain) {
  to["target"] = toolchain.target;
  to["compiler"] = toolchain.compiler;
  to["emulator"] = toolchain.emulator;
  if (!toolchain.programs.empty()) to["programs"] = toolchain.programs;
}

void from_json(const json& from, Toolchain& toolchain) {
  from.at("target").get_to(toolchain.target);
  from.at("compiler").get_to(toolchain.compiler);
  from.at("emulator").get_to(toolchain.emulator);
  from.value("programs", json::object()).get_to(toolchain.programs);
}

void to_json(json& to, const ExhaustiveClaim& claim) {
  for (std::size_t index = 0; index < claim.bounds.size(); ++index) {
    const unsigned bound = claim.bounds.at(index);
    to[ExhaustiveClaim::bound_names.at(index)] = bound == ExhaustiveClaim::all ? json("all") : json(bound);
  }
  to["text"] = claim.text;
}

void from_json(const json& from, ExhaustiveClaim& claim) {
  for (std::size_t index = 0; index < claim.bounds.size(); ++index) {
    const char* name = ExhaustiveClaim::bound_names.at(index);
    const json& bound = from.at(name);
    const bool is_count = bound.is_number_unsigned() && bound.get<std::uint64_t>() < ExhaustiveClaim::all;
    if (!is_count && bound != "all") throw Error(concat("the bound '", name, "' is neither a count nor \"all\""));
    claim.bounds.at(index) = is_count ? bound.get<unsigned>() : ExhaustiveClaim::all;
  }
  from.at("text").get_to(claim.text);
}

void to_json(json& to, const Run& run) {
  to["id"] = run.id;
  to["command"] = run.command;
  to["selection"] = run.selection;
  to["shard"] = run.shard;
  to["test_count"] = run.test_count;
  to["started"] = run.started;
  to["seconds"] = run.seconds;
  to["seed"] = or_null(run.seed);
  if (run.schedules) to["schedules"] = *run.schedules;
  if (!run.exhaustive.empty()) to["exhaustive"] = run.exhaustive;
  if (!run.stopped_by.empty()) to["stopped_by"] = run.stopped_by;
  to["machine"] = run.machine;
  to["toolchains"] = run.toolchains;
}

void from_json(const json& from, Run& run) {
  from.at("id").get_to(run.id);
  from.at("command").get_to(run.command);
  from.at("selection").get_to(run.selection);
  from.at("shard").get_to(run.shard);
  from.at("test_count").get_to(run.test_count);
  from.at("started").get_to(run.started);
  from.at("seconds").get_to(run.seconds);
  read_nullable(from.at("seed"), run.seed);
  read_nullable(from.value("schedules", json()), run.schedules);
  run.exhaustive = from.value("exhaustive", "");
  run.stopped_by = from.value("stopped_by", "");
  from.at("machine").get_to(run.machine);
  from.at("toolchains").get_to(run.toolchains);
}

void to_json(json& to, const TestResult& test) {
  to["name"] = test.name;
  to["target"] = test.target;
  to["mode"] = test.mode;
  to["suite"] = test.suite;
  if (!test.proof.empty()) to["proof"] = test.proof;
  to["verdict"] = name_of(test.verdict);
  to["reason"] = test.reason;
  to["output"] = test.output;
  to["seconds"] = test.seconds;
  to["run"] = test.run;
  to["emulated"] = test.emulated;
  to["attempts"] = test.attempts;
  to["failures"] = test.failures;
  to["repeat"] = test.repeat;
  if (!test.explore.empty()) to["explore"] = test.explore;
  to["evidence"] = test.evidence;
  to["histogram"] = or_null(test.histogram);
  if (test.explanation) to["explanation"] = *test.explanation;
  if (test.claim()) to["exhaustive"] = *test.claim();
  if (!test.exempt.empty()) to["exempt"] = test.exempt;
}

void from_json(const json& from, TestResult& test) {
  from.at("name").get_to(test.name);
  from.at("target").get_to(test.target);
  from.at("mode").get_to(test.mode);
  from.at("suite").get_to(test.suite);
  test.proof = from.value("proof", "");
  test.verdict = verdict_named(from.at("verdict"));
  from.at("reason").get_to(test.reason);
  from.at("output").get_to(test.output);
  from.at("seconds").get_to(test.seconds);
  from.at("run").get_to(test.run);
  from.at("emulated").get_to(test.emulated);
  from.at("attempts").get_to(test.attempts);
  from.at("failures").get_to(test.failures);
  from.at("repeat").get_to(test.repeat);
  test.explore = from.value("explore", "");
  from.at("evidence").get_to(test.evidence);
  read_nullable(from.at("histogram"), test.histogram);
  if (from.contains("explanation")) read_nullable(from.at("explanation"), test.explanation);
  read_nullable(from.value("exhaustive", json()), test.exhaustive);
  test.exempt = from.value("exempt", "");
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Results, commit, targets, modes, suites, left_out, runs, tests)
// NOLINTEND(misc-use-internal-linkage)

std::string results_json(const Results& results) {
  json document = results;
  if (!results.unchecked.empty()) document["unchecked"] = results.unchecked;
  document["version"] = format_version;
  return document.dump(1, ' ', false, json::error_handler_t::replace) + "\n";
}

Results read_results_file(const fs::path& file) {
  const auto text = read_file(file);
  try {
    const auto document = json::parse(text);
    if (const int version = document.at("version"); version != format_version) {
      throw Error(concat("it has version ", version, ", and this fastlock reads version ", format_version));
    }
    auto results = document.get<Results>();
    results.unchecked = document.value("unchecked", Strings{});
    check(results);
    return results;
  } catch (const json::exception& error) {
    throw Error(concat(file.string(), " is cut off or damaged: ", std::string_view(error.what()).substr(0, 300)));
  } catch (const Error& error) {
    throw Error(concat("cannot use ", file.string(), ": ", error.what()));
  }
}

}  // namespace fastlock::runner
