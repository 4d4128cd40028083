// docker/run gives each engine the right command line. The engines here are scripts that print their arguments.
#include <unistd.h>

#include "cli/tests/sample_tree.hpp"

namespace fastlock::cli {
namespace {

class DockerRun : public SampleTree {
 protected:
  DockerRun() {
    write_script("checkout/docker/run", "");
    fs::copy_file(fs::path(__FILE__).parent_path() / "run", checkout / "docker/run",
                  fs::copy_options::overwrite_existing);
  }

  Captured run_with(const std::string& version, const std::string& arguments) const {
    write_script("engine", concat("case $1 in --version) echo ", version, ";; build | run) echo \"$@\";; esac"));
    return shell("cd checkout && FASTLOCK_ENGINE=../engine docker/run " + arguments);
  }

  fs::path checkout = fs::canonical(root()) / "checkout";
};

TEST_F(DockerRun, RunsTheMatrixAsTheCallerWithNoPrivileges) {
  const auto here = checkout.string();
  EXPECT_TRUE(
      ended(run_with("Docker", "--target riscv64"), 0,
            {"build --tag", concat("--user ", getuid(), ':', getgid()), "--cap-drop ALL", "--network none",
             concat("--volume ", here, "/build-docker:", here, "/build "),
             concat("ci/fastlock --no-install test --target riscv64 --out ", here, "/build-docker/results\n")}));
  EXPECT_EQ(contains(run_with("podman", "doctor").output, "--userns keep-id"), getuid() != 0);
}

TEST_F(DockerRun, MountsPathsOutsideTheCheckout) {
  const auto out = (checkout.parent_path() / "far").string();
  EXPECT_TRUE(
      ended(run_with("Docker", "stress --out ../far"), 0, {concat("--volume ", out, ':', out), "--out ../far\n"}));
  EXPECT_TRUE(ended(run_with("Docker", "report ../far"), 0, {concat("--volume ", out, ':', out)}));
  EXPECT_TRUE(ended(run_with("Docker", "report /usr"), 2, {"cannot mount /usr"}));
}

TEST_F(DockerRun, FollowsALinkOutOfTheCheckout) {
  ASSERT_TRUE(
      ended(shell("mkdir disk && ln -s disk hop && ln -s ../hop checkout/link && ln -s link checkout/hash"), 0));
  const auto disk = (checkout.parent_path() / "disk").string();
  EXPECT_TRUE(
      ended(run_with("Docker", "--suite hash --out link/new"), 0,
            {concat("--volume ", disk, "/new:", disk, "/new "), concat("--suite hash --out ", disk, "/new\n")}));
  EXPECT_TRUE(ended(run_with("Docker", "bundle --target=near --out=link/b.tar.gz"), 0,
                    {concat("--volume ", disk, ':', disk, ' '), concat("--out=", disk, "/b.tar.gz\n")}));
  EXPECT_TRUE(ended(run_with("Docker", "report link/new"), 0, {concat("report ", disk, "/new\n")}));
}

TEST_F(DockerRun, SaysIfNoEngineAnswers) {
  EXPECT_TRUE(ended(shell("FASTLOCK_ENGINE=false checkout/docker/run"), 2, {"no container engine answers"}));
}

}  // namespace
}  // namespace fastlock::cli
