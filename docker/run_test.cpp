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

  Captured run_in(const std::string& folder, const std::string& arguments, const std::string& settings = "") const {
    write_script("engine", "case $1 in from | build | run) echo \"$@\" >&2;; esac");
    return shell(concat("cd ", folder, " && ", settings, " FASTLOCK_ENGINE=", shell_word((root() / "engine").string()),
                        ' ', shell_word((checkout / "docker/run").string()), ' ', arguments));
  }

  void write_project(const fs::path& folder, const std::string& call) const {
    write_file(root() / folder / "CMakeLists.txt", "\uFEFFPROJECT (mine)\r\nadd_subdirectory(tests)\r\n");
    write_file(root() / folder / "tests/CMakeLists.txt", call);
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

TEST_F(DockerRun, MountsTheProgramsThatWereSavedWithAReplay) {
  const auto run = checkout.parent_path() / "evidence/run";
  for (const char* file : {"test/replay.json", "programs/mine"}) write_file(run / file, "");
  const auto programs = (run / "programs").string();
  EXPECT_TRUE(ended(run_with("Docker", "replay ../evidence/run/test/replay.json"), 0,
                    {concat("--volume ", programs, ':', programs, ' ')}));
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

TEST_F(DockerRun, RunsTheProjectInTheCurrentFolder) {
  const auto mine = (checkout.parent_path() / "my lock").string();
  for (const char* call : {"fastlock_add_tests(a)", "  fastlock_test_lock (a)"}) {
    write_project("my lock", call);
    const auto run = run_in("'my lock'", "--target riscv64", "FASTLOCK_CMAKE_OPTIONS=-DA=1");
    EXPECT_TRUE(
        ended(run, 0,
              {"--tag localhost/fastlock --target project", "FASTLOCK_CMAKE_OPTIONS=-DA=1", "--cap-drop ALL",
               concat("--volume ", mine, ':', mine),
               concat("fastlock fastlock-project test --target riscv64 --out ", mine, "/build-docker/results\n")}));
    EXPECT_FALSE(contains(run.output, "--network none"));
  }
  EXPECT_FALSE(fs::exists(checkout / "build-docker"));
}

TEST_F(DockerRun, RunsFastlocksOwnTestsWhereNoProjectCallsIt) {
  const Strings own{"--target tools", "ci/fastlock --no-install test"};
  write_project("checkout/example", "fastlock_test_lock(a)");
  write_file(checkout / "CMakeLists.txt", "project(fastlock VERSION 1)\n");
  EXPECT_TRUE(ended(run_in("checkout", ""), 0, own));
  EXPECT_TRUE(ended(run_in("checkout/example", ""), 0, {"fastlock-project test"}));
  EXPECT_TRUE(ended(run_in(".", ""), 0, own));

  write_project(".", "# fastlock_add_tests(a)");
  const auto run = run_in(".", "");
  EXPECT_TRUE(ended(run, 0, own));
  EXPECT_TRUE(holds(run.output, {"this project calls neither"}));
}

TEST_F(DockerRun, RunsAnyCommandOrAShell) {
  EXPECT_TRUE(ended(run_in(".", "exec ls /usr --out x"), 0, {"localhost/fastlock ls /usr --out x\n"}));
  EXPECT_TRUE(ended(run_in(".", "shell"), 0, {"--interactive", "localhost/fastlock bash\n"}));
  EXPECT_TRUE(ended(run_in("checkout", "shell -c true"), 0, {"localhost/fastlock-tools bash -c true\n"}));
  EXPECT_TRUE(ended(run_in(".", "exec"), 2, {"exec needs a command"}));
}

TEST_F(DockerRun, TakesAFinishedImageAndASeccompProfileOnlyWhenAsked) {
  EXPECT_FALSE(contains(run_in(".", "shell").output, "seccomp"));
  const auto run = run_in(".", "shell", "FASTLOCK_IMAGE=mine:1 FASTLOCK_SECCOMP=unconfined");
  EXPECT_TRUE(ended(run, 0, {"--security-opt seccomp=unconfined", " mine:1 bash\n"}));
  EXPECT_FALSE(contains(run.output, "build --tag"));
}

TEST_F(DockerRun, SaysIfNoEngineAnswers) {
  EXPECT_TRUE(ended(shell("FASTLOCK_ENGINE=false checkout/docker/run"), 2, {"no container engine answers"}));
}

}  // namespace
}  // namespace fastlock::cli
