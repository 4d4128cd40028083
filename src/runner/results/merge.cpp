// Joins the results of several runs.
#include "runner/results/merge.hpp"

namespace fastlock::runner {
namespace {

// The shards of one run: the directory that holds each index.
using Shards = std::map<std::size_t, std::string>;

void require_every_shard(const Shards& shards, std::size_t count) {
  if (shards.size() == count) return;
  Strings missing;
  for (std::size_t index = 1; index <= count && missing.size() < 20; ++index) {
    if (!shards.contains(index)) missing.push_back(concat(index, '/', count));
  }
  throw Error(concat("missing shard ", join(missing), " of the run in ", shards.begin()->second,
                     ". All shards of a run must select the same tests, and run them in the same way"));
}

// Keeps the order of both lists where it can.
void add_new(Strings& all, const Strings& more) {
  auto place = all.end();
  for (const auto& name : Strings(more.rbegin(), more.rend())) {
    const auto known = std::ranges::find(all, name);
    place = known != all.end() ? known : all.insert(place, name);
  }
}

}  // namespace

void check_parts(const std::vector<Part>& parts) {
  std::map<std::string, std::string> directory_of_run;
  std::map<std::pair<std::string, std::size_t>, Shards> sharded_runs;
  for (const auto& [path, results] : parts) {
    const auto directory = path.string();
    if (results.commit != parts[0].results.commit) {
      throw Error(concat("the results are from different commits: ", parts[0].results.commit, " in ",
                         parts[0].directory.string(), ", and ", results.commit, " in ", directory));
    }
    for (const auto& run : results.runs) {
      if (const auto [other, is_new] = directory_of_run.emplace(run.id, directory); !is_new) {
        throw Error(concat("the same run is in ", other->second, " and in ", directory));
      }
      if (run.shard.count == 1) continue;
      auto& shards = sharded_runs[{run.selection, run.shard.count}];
      if (const auto [other, is_new] = shards.emplace(run.shard.index, directory); !is_new) {
        throw Error(
            concat("shard ", run.shard.index, '/', run.shard.count, " is in both ", other->second, " and ", directory));
      }
    }
  }
  for (const auto& [key, shards] : sharded_runs) require_every_shard(shards, key.second);
}

Results merge(std::vector<Part> parts) {
  Results all;
  for (auto& [directory, results] : parts) {
    all.commit = results.commit;
    add_new(all.targets, results.targets);
    add_new(all.modes, results.modes);
    add_new(all.suites, results.suites);
    add_new(all.unchecked, results.unchecked);
    add_new(all.left_out, results.left_out);
    for (auto& test : results.tests) {
      test.run += all.runs.size();
      all.tests.push_back(std::move(test));
    }
    all.runs.insert(all.runs.end(), results.runs.begin(), results.runs.end());
  }
  std::erase_if(all.left_out, [&](const auto& name) {
    return contains(all.targets, name) || std::ranges::count(all.tests, name, &TestResult::name) > 0;
  });
  std::ranges::sort(all.tests, {}, [](const TestResult& test) { return std::tie(test.name, test.run); });
  return all;
}

std::map<std::string, std::string> differences_of_builds(const Results& results) {
  std::map<std::string, std::string> differences;
  std::map<std::pair<std::string, std::string>, std::string> first_seen;
  const auto compare = [&](const std::string& target, const std::string& part, const std::string& value) {
    if (first_seen.try_emplace({target, part}, value).first->second != value) differences.try_emplace(target, part);
  };
  for (const auto& run : results.runs) {
    for (const auto& toolchain : run.toolchains) {
      compare(toolchain.target, "the compiler", toolchain.compiler);
      for (const auto& [program, digest] : toolchain.programs) compare(toolchain.target, program, digest);
    }
  }
  return differences;
}

}  // namespace fastlock::runner
