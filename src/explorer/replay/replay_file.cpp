// Writes and reads replay files, which are JSON.
#include "explorer/replay/replay_file.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text.hpp"

namespace fastlock::explorer {
namespace {

using Json = nlohmann::json;
constexpr std::string_view format_name = "fastlock-replay";
constexpr std::uint64_t format_version = 1;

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

unsigned read_revision(const Json& file) {
  if (!file.contains("revision")) return 1;
  const std::uint64_t revision = number(file.at("revision"), "revision", UINT32_MAX);
  if (revision == 0 || revision > revisions.size()) {
    throw Error(concat("it was saved by revision ", revision, " of the explorer, and this fastlock has revisions 1 to ",
                       revisions.size()));
  }
  return static_cast<unsigned>(revision);
}

Replay read_fields(const Json& file) {
  Replay replay;
  replay.revision = read_revision(file);
  file.at("path").get_to(replay.path);
  replay.sha256 = lower_case(file.at("sha256").get<std::string>());
  file.at("architecture").get_to(replay.architecture);
  file.at("cpu").get_to(replay.cpu);
  for (const Json& text : list(file, "arguments")) replay.arguments.push_back(text.get<std::string>());
  for (const Json& text : list(file, "environment")) replay.environment.push_back(text.get<std::string>());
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
  replay.steps = number(file.at("steps"), "steps", limits::steps);
  return replay;
}

}  // namespace

std::string format_replay(const Replay& replay) {
  Json file;
  file["format"] = format_name;
  file["version"] = format_version;
  file["revision"] = replay.revision;
  file["path"] = replay.path;
  file["sha256"] = replay.sha256;
  file["architecture"] = replay.architecture;
  file["cpu"] = replay.cpu;
  file["arguments"] = replay.arguments;
  file["environment"] = replay.environment;
  file["contended"] = replay.contended;
  Json& choices = file["choices"] = Json::array();
  for (const Choice& choice : replay.choices) {
    choices.push_back(
        {choice_names.at(static_cast<std::size_t>(choice.kind)), choice.thread, choice.index, choice.value});
  }
  file["ordered_schedules"] = replay.ordered_schedules;
  file["verdict"] = name_of(replay.verdict);
  file["steps"] = replay.steps;
  try {
    return file.dump() + "\n";
  } catch (const Json::type_error&) {
    throw Error("a replay file holds only UTF-8, and the program's path, arguments or environment are not");
  }
}

Replay parse_replay(std::string_view text) {
  try {
    const Json file = Json::parse(text, [](int depth, Json::parse_event_t, const Json&) {
      if (depth > 8) throw Error("it is nested too deeply to be a fastlock replay file");
      return true;
    });
    if (!file.is_object() || file.value("format", "") != format_name) throw Error("it is not a fastlock replay file");
    const std::uint64_t version = number(file.at("version"), "version", UINT64_MAX);
    if (version != format_version)
      throw Error(concat("it has format version ", version, ", and this fastlock reads version ", format_version));
    return read_fields(file);
  } catch (const Json::exception& error) {
    const std::string_view why = error.what();
    throw Error(concat("it is damaged, or not a fastlock replay file:", printable(why.substr(why.find(']') + 1, 200))));
  }
}

}  // namespace fastlock::explorer
