// fastlock bundle: packs a target's tests for a real board.
#include "runner/tools/bundle.hpp"

#include <iostream>

#include "cli/matrix_choices.hpp"
#include "command/subcommand.hpp"

namespace fastlock::cli {
namespace {

ExitStatus bundle(CommandLine& line) {
  std::string target;
  std::string archive;
  line.option("--target", "T", "The target to pack", target);
  line.require("--target");
  line.list_values("--target", configured_targets);
  line.option("--out", "FILE", "The archive to write; by default fastlock-T.tar.gz", archive);
  line.example("--target riscv64", "Write fastlock-riscv64.tar.gz");
  line.parse();
  if (archive.empty()) archive = "fastlock-" + target + ".tar.gz";
  if (fs::is_directory(archive)) throw Error("--out needs a file, and " + archive + " is a directory");

  const auto plan = runner::write_bundle(runner::find_tree(), target, archive);
  std::cout << "Wrote " << archive << ", with " << plan.tests.size() << " tests.\n";
  for (const auto& name : plan.left_out)
    std::cout << "Left out, since it needs shared libraries or CTest: " << name << '\n';
  std::cout << "On the board, unpack it and run fastlock-" << target << "/run.sh. Then copy fastlock-" << target
            << "/results back, and give it to fastlock report.\n";
  return ExitStatus::passed;
}

const Subcommand bundle_subcommand("bundle", "Pack a target's tests for a board with no toolchain", bundle);

}  // namespace
}  // namespace fastlock::cli
