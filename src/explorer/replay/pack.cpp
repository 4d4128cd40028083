// Writes and reads packs.
#include "explorer/replay/pack.hpp"

#include "explorer/program/symbols.hpp"
#include "explorer/replay/saved_files.hpp"

namespace fastlock::explorer {
namespace {

constexpr std::string_view pack_name = "fastlock-pack ";
constexpr std::uint64_t pack_version = 1;

std::string_view take_line(std::string_view& bytes) {
  const std::size_t end = bytes.find('\n');
  if (end == std::string_view::npos) throw Error("the pack is cut off");
  const std::string_view line = bytes.substr(0, end);
  bytes.remove_prefix(end + 1);
  return line;
}

std::string take_file(std::string_view& bytes, const std::string& path, const std::string& hash) {
  const std::optional<std::uint64_t> size = parse_integer(take_line(bytes).substr(0, 30));
  if (size && *size > bytes.size()) throw Error(concat("the pack is cut off in ", shell_word(printable(path))));
  const std::string_view file = bytes.substr(0, size.value_or(0));
  if (!size || sha256(file) != hash)
    throw Error(concat("the pack is damaged: ", shell_word(printable(path)), " does not have its hash"));
  bytes.remove_prefix(file.size());
  return std::string(file);
}

}  // namespace

bool is_pack(std::string_view start_of_file) { return start_of_file.starts_with(pack_name); }

std::string format_pack(const Replay& replay, std::string_view program, HostFiles& files) {
  std::string bytes = concat(pack_name, pack_version, "\n", format_replay(replay));
  const auto add = [&](std::string_view file) {
    if (bytes.size() + file.size() + 30 > limits::pack_file)
      throw Error("the pack would be larger than the limit of 2 GiB");
    bytes += concat(file.size(), "\n");
    bytes += file;
  };
  add(program);
  for (const auto& [path, file] : replay.files) {
    if (!file.sha256.empty()) add(files.contents(path));
  }
  return bytes;
}

Pack parse_pack(std::string_view bytes) {
  if (!is_pack(bytes)) throw Error("it is not a fastlock pack");
  const std::string_view version = take_line(bytes).substr(pack_name.size(), 30);
  if (version.ends_with('\r')) throw Error("the pack is damaged: it is not text, and its line ends were converted");
  if (parse_integer(version) != pack_version)
    throw Error(
        concat("it is a pack of version ", printable(version), ", and this fastlock reads version ", pack_version));
  const std::string_view schedule = take_line(bytes);
  if (schedule.size() > limits::replay_file) throw Error("its schedule is larger than the limit of 64 MiB");
  Pack pack{parse_replay(schedule), {}, {}};
  pack.program = take_file(bytes, pack.replay.path, pack.replay.sha256);
  pack.files = restore_files(pack.replay.files, [&](const std::string& path, const SavedFile& file) {
    return take_file(bytes, path, file.sha256);
  });
  if (!bytes.empty()) throw Error("the pack is damaged: it goes on after its last file");
  return pack;
}

std::string describe_pack(const Replay& replay, std::size_t program_size) {
  std::string text = concat("packed: ", printable(replay.path), " (", count_of(program_size, "byte"), ")\n");
  for (const auto& [path, file] : replay.files) {
    if (!file.sha256.empty())
      text += concat("packed: ", printable(file.host_path), " (", count_of(file.facts.size, "byte"), ")\n");
    if (file.entries) text += concat("packed: the names in ", printable(path), "\n");
  }
  return text;
}

}  // namespace fastlock::explorer
