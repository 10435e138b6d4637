// `cuspill bisect` on small histories.

#include "tests/gate/Repository.h"

namespace cuspill::test {

namespace {

class Bisect : public Repository {
protected:
  void SetUp() override {
    Repository::SetUp();
    sandbox.write("tile.h", "#define TILE 8\n");
    sandbox.write("a.cu", "#include \"tile.h\"\n" + source("k", "TILE"));
    sandbox.commit();
    sandbox.shell("git tag good");
  }

  /// Runs the command, commits, and returns the commit's hash.
  std::string commit(StringRef command) const {
    sandbox.shell(command);
    sandbox.commit();
    return StringRef(sandbox.shell("git rev-parse HEAD")).trim().str();
  }
  Result bisect(StringRef arguments) const {
    return sandbox.cuspill(formatted("bisect --good good {0} {1}", options, arguments));
  }
};

TEST_F(Bisect, FindsAHeadersEditThroughARenameAndABrokenCommit) {
  for (int note = 0; note < 20; ++note)
    commit("echo more >> notes.txt");
  commit("echo '#error broken' >> a.cu");
  commit("sed -i '$d' a.cu; sed -i s/8/9/ tile.h");
  const std::string culprit = commit("sed -i s/9/40/ tile.h");
  commit("git mv a.cu b.cu; sed -i 's/ k(/ smooth(/' b.cu");
  commit("sed -i s/40/44/ tile.h");
  sandbox.write("b.cu", sandbox.read("b.cu") + "// not committed\n");
  const std::string before = sandbox.listing();

  const Json found = bisect("--kernel smooth --format json").json();
  EXPECT_EQ(found["version"].number(), 1);
  EXPECT_EQ(found["commit"].text(), culprit);
  EXPECT_EQ(found["before"]["spill_store_bytes"].number(), 0);
  EXPECT_GT(found["after"]["spill_store_bytes"].number(), 0);
  EXPECT_LE(found["steps"].number(), 4);
  EXPECT_THAT(bisect("--kernel k --figure stack").out,
              AllOf(HasSubstr(culprit.substr(0, 12)), HasSubstr("-#define TILE 9\n"),
                    HasSubstr("+#define TILE 40\n")));
  EXPECT_EQ(sandbox.listing(), before);
  EXPECT_EQ(sandbox.shell("ls -A $TMPDIR"), "");
}

TEST_F(Bisect, SaysThatASkippedCommitMayBeTheCause) {
  const std::string broken = commit("sed -i s/8/40/ tile.h; echo '#error broken' >> a.cu");
  const std::string mended = commit("sed -i '$d' a.cu");
  const Json found = bisect("--kernel k --format json").json();
  EXPECT_EQ(found["commit"].text(), mended);
  EXPECT_THAT(found["skipped"].texts(), ElementsAre(broken));
}

TEST_F(Bisect, FindsTheEditOfAHeaderThatNeitherEndReads) {
  commit("echo '#define TILE 8' > other.h; sed -i s/tile.h/other.h/ a.cu");
  const std::string culprit = commit("sed -i s/8/40/ other.h");
  commit("git mv -f other.h tile.h; sed -i s/other.h/tile.h/ a.cu");
  EXPECT_EQ(bisect("--kernel k --format json").json()["commit"].text(), culprit);
}

TEST_F(Bisect, FollowsAKernelOutOfASourceThatStays) {
  commit("cp a.cu b.cu; echo '__global__ void rest() {}' > a.cu; echo '__global__ void more() {}' "
         "> c.cu");
  const std::string culprit = commit("sed -i s/8/40/ tile.h");
  commit("rm c.cu; echo '// Its kernels have moved.' > a.cu");
  EXPECT_EQ(bisect("--kernel k --format json").json()["commit"].text(), culprit);
}

TEST_F(Bisect, EntersAMergedBranch) {
  commit("git checkout -qb side; sed -i s/8/9/ tile.h");
  const std::string culprit = commit("sed -i s/9/40/ tile.h");
  commit("sed -i s/40/41/ tile.h");
  commit("git checkout -q main; echo '// a comment' >> a.cu");
  sandbox.shell("git merge -q --no-edit side");
  EXPECT_EQ(bisect("--kernel k --format json").json()["commit"].text(), culprit);
}

TEST_F(Bisect, AQuestionWithNoAnswerIsAnErrorThatSaysWhy) {
  commit("sed -i s/8/6/ tile.h; echo '__global__ void later() {}' >> a.cu");
  for (const auto &[arguments, reason] :
       {std::pair("--kernel k", "'k' is no worse at HEAD than at good"),
        {"--kernel latter", "did you mean 'later'"},
        {"--kernel later", "does not exist at good"},
        {"--kernel k --bad nowhere", "git knows no commit 'nowhere'"},
        {"--kernel k --bad good --good HEAD", "give --good an ancestor"},
        {"", "needs --good REV and --kernel NAME"}}) {
    const Result result = bisect(arguments);
    EXPECT_EQ(result.status, 2) << arguments;
    EXPECT_THAT(result.err, HasSubstr(reason));
  }
}

} // namespace

} // namespace cuspill::test
