// Writes and reads replay files, which are JSON.
#include "explorer/replay/replay_file.hpp"

#include <algorithm>
#include <climits>
#include <nlohmann/json.hpp>

#include "base/text.hpp"

namespace fastlock::explorer {
namespace {

using Json = nlohmann::json;
constexpr std::string_view format_name = "fastlock-replay";
constexpr std::uint64_t format_version = 3;
constexpr std::array<std::string_view, 6> file_kind_names{"missing", "outside", "refused", "file", "directory", "link"};

// JSON's strings hold only UTF-8, so other text is a list of its bytes.
Json json_of(const std::string& text) {
  return valid_utf8(text) == text ? Json(text) : Json(std::vector<std::uint8_t>(text.begin(), text.end()));
}

Json json_of(const Strings& texts) {
  Json all = Json::array();
  for (const std::string& text : texts) all.push_back(json_of(text));
  return all;
}

std::uint64_t number(const Json& value, std::string_view what, std::uint64_t most) {
  if (!value.is_number_unsigned() || value.get<std::uint64_t>() > most)
    throw Error(concat(what, " must be a whole number from 0 to ", most));
  return value.get<std::uint64_t>();
}

template <typename Enum>
Enum named(const Json& value, std::string_view what, std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, value.get<std::string>());
  if (found == names.end()) throw Error(concat("unknown ", what, " '", printable(value.get<std::string>()), "'"));
  return static_cast<Enum>(found - names.begin());
}

const Json& list(const Json& file, const char* key) {
  if (!file.at(key).is_array()) throw Error(concat(key, " must be a list"));
  return file.at(key);
}

std::string text_of(const Json& value) {
  if (!value.is_array()) return value.get<std::string>();
  std::string text;
  for (const Json& byte : value) text += static_cast<char>(number(byte, "a byte of text", UINT8_MAX));
  return text;
}

Strings texts_of(const Json& file, const char* key) {
  Strings texts;
  for (const Json& text : list(file, key)) texts.push_back(text_of(text));
  return texts;
}

SavedFile read_saved_file(const Json& entry) {
  SavedFile file{{named<FileKind>(entry.at("kind"), "kind of file", file_kind_names),
                  static_cast<unsigned>(number(entry.at("mode"), "a file's mode", 0777)),
                  number(entry.at("size"), "a file's size", limits::program_file),
                  number(entry.at("modified"), "a file's time", UINT64_MAX)}};
  if (entry.contains("target")) file.facts.target = text_of(entry.at("target"));
  if (entry.contains("entries")) file.entries = texts_of(entry, "entries");
  if (file.entries &&
      std::ranges::any_of(*file.entries, [](const std::string& name) { return name.size() > NAME_MAX; }))
    throw Error("a name in a directory is too long");
  file.sha256 = lower_case(entry.value("sha256", ""));
  if (!file.sha256.empty()) file.host_path = text_of(entry.at("host_path"));
  if (entry.contains("contents")) file.contents = text_of(entry.at("contents"));
  if (file.contents && file.contents->size() != file.facts.size) throw Error("a file's contents do not have its size");
  return file;
}

Json json_of(const Harness& harness) {
  Json rows = Json::array();
  for (const OutcomeRow& row : harness.outcomes) {
    rows.push_back({{"id", json_of(row.id)},
                    {"expect", expect_names.at(static_cast<std::size_t>(row.expect))},
                    {"description", json_of(row.description)}});
  }
  return {{"cues", json_of(harness.cues)}, {"outcomes", rows}, {"outcome_of_hang", json_of(harness.outcome_of_hang)}};
}

Harness read_harness(const Json& entry) {
  Harness harness{texts_of(entry, "cues"), {}, text_of(entry.at("outcome_of_hang"))};
  for (const Json& row : list(entry, "outcomes")) {
    harness.outcomes.push_back({text_of(row.at("id")), named<Expect>(row.at("expect"), "expectation", expect_names),
                                text_of(row.at("description"))});
    check_pattern(harness.outcomes.back().id);
  }
  return harness;
}

Json json_of(const std::string& path, const SavedFile& file) {
  Json entry{{"path", json_of(path)},
             {"kind", file_kind_names.at(static_cast<std::size_t>(file.facts.kind))},
             {"mode", file.facts.mode},
             {"size", file.facts.size},
             {"modified", file.facts.modified}};
  if (!file.facts.target.empty()) entry["target"] = json_of(file.facts.target);
  if (file.entries) entry["entries"] = json_of(*file.entries);
  if (!file.sha256.empty()) entry.update({{"sha256", file.sha256}, {"host_path", json_of(file.host_path)}});
  if (file.contents) entry["contents"] = json_of(*file.contents);
  return entry;
}

void read_surroundings(const Json& file, Replay& replay) {
  replay.guest_path = text_of(file.at("guest_path"));
  replay.directory = text_of(file.at("directory"));
  replay.sysroot = text_of(file.at("sysroot"));
  replay.from = text_of(file.at("from"));
  file.at("waits_for_mark").get_to(replay.waits_for_mark);
  replay.checks_heap = file.value("checks_heap", false);
  replay.step_limit = number(file.at("max_instructions"), "max_instructions", limits::most_steps);
  replay.memory_limit = number(file.at("max_memory"), "max_memory", limits::address_space);
  replay.horizon = number(file.value("horizon", Json(limits::horizon)), "horizon", limits::widest_horizon);
  replay.found_in = number(file.value("found_in", Json(0U)), "found_in", INT64_MAX / 8);
  replay.shrinker_gave_up = file.value("shrinker_gave_up", false);
  for (const Json& entry : list(file, "files")) replay.files[text_of(entry.at("path"))] = read_saved_file(entry);
}

unsigned read_revision(const Json& file) {
  if (!file.contains("revision")) return 1;
  const std::uint64_t revision = number(file.at("revision"), "revision", UINT32_MAX);
  if (revision == 0 || revision > revisions.size()) {
    throw Error(concat("it was saved by revision ", revision, " of the explorer, and this fastlock has revisions 1 to ",
                       revisions.size()));
  }
  return static_cast<unsigned>(revision);
}

Replay read_fields(const Json& file, std::uint64_t version) {
  Replay replay;
  replay.revision = read_revision(file);
  if (version >= 2) read_surroundings(file, replay);
  if (version >= 3) replay.harness = read_harness(file.at("harness"));
  replay.path = text_of(file.at("path"));
  replay.sha256 = lower_case(file.at("sha256").get<std::string>());
  file.at("architecture").get_to(replay.architecture);
  file.at("cpu").get_to(replay.cpu);
  replay.arguments = texts_of(file, "arguments");
  replay.environment = texts_of(file, "environment");
  for (const Json& cell : list(file, "contended"))
    replay.contended.push_back(number(cell, "a contended address", limits::address_space - 1));
  for (const Json& choice : list(file, "choices")) {
    replay.choices.push_back({named<ChoiceKind>(choice.at(0), "choice", choice_names),
                              static_cast<ThreadId>(number(choice.at(1), "a choice's thread", limits::threads - 1)),
                              static_cast<std::uint32_t>(number(choice.at(2), "a choice's index", UINT32_MAX)),
                              static_cast<std::uint32_t>(number(choice.at(3), "a choice's value", UINT32_MAX))});
  }
  replay.ordered_schedules = number(file.at("ordered_schedules"), "ordered_schedules", UINT64_MAX);
  replay.verdict = named<Verdict>(file.at("verdict"), "verdict", verdict_names);
  const std::uint64_t factor = replay.harness ? limits::cue_factor : revisions.at(replay.revision - 1).start_up_factor;
  replay.steps = number(file.at("steps"), "steps", replay.step_limit * factor);
  return replay;
}

}  // namespace

std::string format_replay(const Replay& replay) {
  Json file;
  file["format"] = format_name;
  file["version"] = replay.harness ? 3 : 2;  // The oldest that has room for it, so that earlier releases read it too.
  if (replay.harness) file["harness"] = json_of(*replay.harness);
  file["revision"] = replay.revision;
  file["path"] = json_of(replay.path);
  file["sha256"] = replay.sha256;
  file["architecture"] = replay.architecture;
  file["cpu"] = replay.cpu;
  file["arguments"] = json_of(replay.arguments);
  file["environment"] = json_of(replay.environment);
  file["contended"] = replay.contended;
  Json& choices = file["choices"] = Json::array();
  for (const Choice& choice : replay.choices) {
    choices.push_back(
        {choice_names.at(static_cast<std::size_t>(choice.kind)), choice.thread, choice.index, choice.value});
  }
  file["ordered_schedules"] = replay.ordered_schedules;
  file["verdict"] = name_of(replay.verdict);
  file["steps"] = replay.steps;
  file["guest_path"] = json_of(replay.guest_path);
  file["directory"] = json_of(replay.directory);
  file["sysroot"] = json_of(replay.sysroot);
  file["from"] = json_of(replay.from);
  file["waits_for_mark"] = replay.waits_for_mark;
  file["checks_heap"] = replay.checks_heap;
  file["max_instructions"] = replay.step_limit;
  file["max_memory"] = replay.memory_limit;
  file["horizon"] = replay.horizon;
  file["found_in"] = replay.found_in;
  file["shrinker_gave_up"] = replay.shrinker_gave_up;
  Json& files = file["files"] = Json::array();
  for (const auto& [path, saved] : replay.files) files.push_back(json_of(path, saved));
  return file.dump() + "\n";
}

Replay parse_replay(std::string_view text) {
  try {
    const Json file = Json::parse(text, [](int depth, Json::parse_event_t, const Json&) {
      if (depth > 8) throw Error("it is nested too deeply to be a fastlock replay file");
      return true;
    });
    if (!file.is_object() || file.value("format", "") != format_name) throw Error("it is not a fastlock replay file");
    const std::uint64_t version = number(file.at("version"), "version", UINT64_MAX);
    if (version == 0 || version > format_version)
      throw Error(
          concat("it has format version ", version, ", and this fastlock reads versions 1 to ", format_version));
    return read_fields(file, version);
  } catch (const Json::exception& error) {
    const std::string_view why = error.what();
    throw Error(concat("it is damaged, or not a fastlock replay file:", printable(why.substr(why.find(']') + 1, 200))));
  }
}

}  // namespace fastlock::explorer
