// The wheel and the tarball. Making them takes a while, so one test tries all their uses.

#include "tests/review/Runner.h"

namespace cuspill::test {
namespace {

void expectToWork(const Sandbox &sandbox, const std::string &prefix) {
  const auto output = [&](StringRef command) {
    return sandbox.shell(formatted("{0}/bin/{1} 2>&1", prefix, command));
  };
  EXPECT_THAT(output("cuspill check --no-cache"), HasSubstr("'old' spills"));
  EXPECT_THAT(output("cuspill check --estimate-only --no-cache"),
              HasSubstr("'old' is likely to spill"));
  EXPECT_THAT(output("cuspill-tidy --checks=misc-const-correctness kernels.cu --"),
              AllOf(HasSubstr("[cuspill-register-spill]"), Not(HasSubstr("error"))));
  EXPECT_THAT(output("cuspill-time --version"), HasSubstr("cuspill-time"));
  EXPECT_THAT(sandbox.shell(formatted("ldd {0}/bin/cuspill {0}/bin/cuspill-time", prefix)),
              AllOf(Not(HasSubstr(CUSPILL_ENVIRONMENT)), Not(HasSubstr("LLVM")),
                    Not(HasSubstr("not found"))));
}

TEST(Packages, TheWheelAndTheTarballNeedNoLlvmAndServeTheHookAndTheAction) {
  const Sandbox made;
  made.shell(formatted("'{0}' '{1}' '{2}' . && mv *.tar.gz cuspill.tar.gz",
                       sourcePath("packaging/portable"), CUSPILL_BINARY_DIR, CUSPILL_ENVIRONMENT));
  const std::string tarball = made.path("cuspill.tar.gz");
  EXPECT_LT(std::stoul(made.shell("stat -c %s *.whl")), 100'000'000U);
  made.shell("mkdir tree && tar -xzf cuspill.tar.gz -C tree --strip-components=1");
  EXPECT_EQ(made.shell(formatted("grep -rlF '{0}' tree/bin || test $? = 1", CUSPILL_ENVIRONMENT)),
            "");
  made.shell(testTool("bin/python") + " -m venv venv && venv/bin/pip install -q --no-index *.whl");

  Sandbox sandbox;
  commitProject(sandbox);
  expectToWork(sandbox, made.path("tree"));
  expectToWork(sandbox, made.path("venv"));

  sandbox.shell("git update-ref refs/remotes/origin/main HEAD");
  sandbox.edit("churn.cuh", "tile = 16", "tile = 40");
  sandbox.shell("git add -A");
  sandbox.environment["CUSPILL"] = "false";
  const auto hook = [&](const std::string &package) {
    return runIn(sandbox,
                 {sourcePath("integration/pre-commit/hook"), "--package=" + package, "churn.cuh"});
  };
  const std::string checksum = made.shell("sha256sum cuspill.tar.gz").substr(0, 64);
  EXPECT_THAT(hook("file://" + tarball).err, HasSubstr("needs its checksum"));
  EXPECT_THAT(hook("file://" + tarball + "#sha256=" + std::string(64, '0')).err,
              HasSubstr("does not have the checksum"));
  EXPECT_THAT(hook(sandbox.path("kernels.cu")).err, HasSubstr("is not cuspill's tarball"));
  EXPECT_THAT(hook("file://" + tarball + "#sha256=" + checksum).out,
              HasSubstr("error: 'fits' is worse"));

  sandbox.commit();
  const ActionRun run = runAction(sandbox, {{"package", tarball}}, "main");
  EXPECT_EQ(run.status, 1) << run.log;
  EXPECT_THAT(run.summary, HasSubstr("1 kernel is worse"));
  EXPECT_THAT(run.log, Not(HasSubstr("(LLVM 22")));
}

} // namespace
} // namespace cuspill::test
