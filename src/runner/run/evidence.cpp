// Where a run keeps what is needed to debug its failures later: evidence/<run>/ under --out.
#include "runner/run/evidence.hpp"

#include "base/hashes.hpp"
#include "runner/matrix/explore_tests.hpp"
#include "runner/matrix/sampling.hpp"
#include "runner/matrix/test_files.hpp"
#include "runner/run/plan.hpp"

namespace fastlock::runner {
namespace {

CoreSource core_source(const Target& target) {
  if (!target.sanitizers.empty()) return CoreSource::none;  // Their shadow memory runs to terabytes.
  if (target.emulator.empty()) return CoreSource::debugger;
  return target.cpu == "riscv64" ? CoreSource::none : CoreSource::emulator;  // There QEMU dumps only itself.
}

}  // namespace

EvidenceStore::EvidenceStore(fs::path out, const std::string& run_id)
    : out_(std::move(out)), root_(out_ / "evidence" / run_id) {}

// CI systems refuse to upload files with some characters in their names.
fs::path EvidenceStore::directory_of(const Test& test) const {
  auto name = test.name.substr(0, 200);
  std::ranges::replace_if(name, [](unsigned char c) { return !std::isalnum(c) && c != '.' && c != '-'; }, '_');
  return root_ / (name == test.name ? name : name + "-" + digest(test.name));
}

HangRequest EvidenceStore::request_for(const Test& test, const Tree& tree) const {
  const auto& target = tree.target(test.target);
  if (explored_program(test)) return {directory_of(test), "", false, CoreSource::none};
  const auto program = program_position(test, tree);
  return {directory_of(test), program ? test.command.arguments[*program] : "", !target.emulator.empty(),
          core_source(target)};
}

void EvidenceStore::ask_for_replay(Test& test, bool is_repeated) const {
  if (!explored_program(test)) return;
  std::error_code unusable;
  fs::create_directories(directory_of(test), unusable);
  if (unusable) return;  // The explorer would refuse to search, and its trace alone is worth having.
  const auto name = is_repeated ? concat("replay-seed-", option_of(test, "--seed"), ".json") : "replay.json";
  set_option(test, "--save", directory_of(test) / name);
}

void EvidenceStore::discard_replay(const Test& test) {
  if (const auto file = option_of(test, "--save"); explored_program(test) && !file.empty()) fs::remove(file);
}

// Its directory has been made in advance.
void EvidenceStore::discard(const Test& test) const {
  if (!explored_program(test)) return;
  std::error_code stays;
  fs::remove_all(directory_of(test), stays);
  if (fs::remove(root_, stays)) fs::remove(root_.parent_path(), stays);
}

Strings EvidenceStore::files_of(const Test& test) const {
  Strings files;
  std::error_code no_hang;
  for (const auto& entry : fs::directory_iterator(directory_of(test), no_hang)) {
    files.push_back(entry.path().lexically_relative(out_));
  }
  std::ranges::sort(files);
  return files;
}

Strings EvidenceStore::save_programs(const Test& test, const Tree& tree) const {
  copy_files_used(test, tree, root_ / "programs");
  Strings files;
  for (const auto& file : files_used(test, tree)) files.push_back((root_ / "programs" / file).lexically_relative(out_));
  return files;
}

}  // namespace fastlock::runner
