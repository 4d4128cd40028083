// Turns the plan of an audit into words, and back.
#include "command/audit_plan.hpp"

#include "base/error.hpp"

namespace fastlock::cli {
namespace {

// The order of the words, for both directions.
template <typename Coder>
void code_plan(Coder& coder, AuditPlan& plan) {
  const auto code_words = [&](Strings& list) {
    for (std::string& word : coder.list(list)) coder.field(word);
  };
  coder.field(plan.schedules);
  coder.field(plan.seed);
  coder.field(plan.jobs);
  code_words(plan.ignored);
  for (AuditPlan::Subject& subject : coder.list(plan.subjects)) {
    coder.field(subject.title);
    coder.field(subject.guest.cpu);
    coder.field(subject.guest.sysroot);
    code_words(subject.guest.shares);
    coder.field(subject.guest.from);
    coder.field(subject.guest.most_instructions);
    coder.field(subject.guest.most_mebibytes);
    coder.field(subject.guest.horizon, -1);
    coder.field(subject.guest.allows_use_after_free);
    for (AuditPlan::Trial& trial : coder.list(subject.trials)) {
      coder.field(trial.scenario);
      coder.field(trial.name);
      code_words(trial.environment);
      code_words(trial.arguments);
      coder.field(trial.schedules);
      coder.field(trial.is_too_large);
    }
  }
  coder.field(plan.exhaustive.is_wanted);
  coder.field(plan.exhaustive.preemptions);
  coder.field(plan.exhaustive.reorderings);
  coder.field(plan.exhaustive.spurious);
  coder.field(plan.exhaustive.searches_library);
  coder.field(plan.milliseconds);
}

struct PlanWriter {
  template <typename Value>
  void field(const Value& value) {
    written.push_back(concat(value));
  }
  void field(std::int64_t number, std::int64_t /*least*/) { field(number); }
  template <typename List>
  List& list(List& items) {
    field(items.size());
    return items;
  }

  Strings written;
};

void require_plan(bool holds) {
  if (!holds) throw Error("this is not the plan of an audit. Run fastlock audit, from the same build as the explorer");
}

struct PlanReader {
  void field(std::string& word) {
    require_plan(next < all.size());
    word = all[next++];
  }
  void field(std::int64_t& number, std::int64_t least = 0) {
    std::string word;
    field(word);
    number = static_cast<std::int64_t>(parse_integer(word).value_or(INT64_MIN));
    require_plan(number >= least);
  }
  void field(bool& flag) {
    std::string word;
    field(word);
    flag = word == concat(true);
  }
  template <typename List>
  List& list(List& items) {
    std::int64_t size = 0;
    field(size);
    require_plan(static_cast<std::size_t>(size) <= all.size() - next);
    items.resize(static_cast<std::size_t>(size));
    return items;
  }

  const Strings& all;
  std::size_t next = 0;
};

}  // namespace

Strings words_of(AuditPlan plan) {
  PlanWriter writer;
  code_plan(writer, plan);
  return writer.written;
}

AuditPlan audit_plan_from(const Strings& plan_words) {
  AuditPlan plan;
  PlanReader reader{plan_words};
  code_plan(reader, plan);
  require_plan(reader.next == plan_words.size() && plan.jobs > 0);
  for (const AuditPlan::Subject& subject : plan.subjects) {
    require_plan(!subject.trials.empty());
    for (const AuditPlan::Trial& trial : subject.trials) require_plan(!trial.arguments.empty());
  }
  return plan;
}

}  // namespace fastlock::cli
