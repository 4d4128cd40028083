// fastlock install-matrix: the private step of `cmake --install` that copies the tests.
#include "command/subcommand.hpp"
#include "runner/tools/installed_tree.hpp"

namespace fastlock::cli {
namespace {

ExitStatus install_matrix(CommandLine& line) {
  std::string prefix;
  line.option("PREFIX", "", "The installation prefix", prefix);
  line.require("PREFIX");
  line.parse();
  const auto tree = runner::find_tree();
  if (tree.installed) throw Error("install from a build tree, not from " + tree.root.string());
  runner::write_installed_tree(tree, fs::path(prefix) / runner::installed_tree_path);
  return ExitStatus::passed;
}

const Subcommand install_matrix_subcommand("install-matrix", "", install_matrix);

}  // namespace
}  // namespace fastlock::cli
