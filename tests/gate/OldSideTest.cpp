// The old side of a comparison reads only the old files, however they are reached.

#include "tests/gate/Repository.h"

namespace cuspill::test {

namespace {

class OldSide : public Repository {
protected:
  void SetUp() override {
    Repository::SetUp();
    sandbox.write("src/tile.h", "#define TILE 8\n");
  }

  /// The source must reach src/tile.h.
  void expectTheOldHeader(StringRef arguments = "") {
    accept(arguments);
    sandbox.write("src/tile.h", "// a comment\n#define TILE 8\n");
    EXPECT_THAT(changesIn(against(arguments)), IsEmpty());
    sandbox.write("src/tile.h", "#define TILE 40\n");

    EXPECT_THAT(statuses(arguments), allBlock());
    EXPECT_EQ(sandbox.shell("git diff --stat; ls -A $TMPDIR"), "");
  }
};

TEST_F(OldSide, ThroughALinkInTheBuildFolder) {
  sandbox.write("a.cu", "#include <proj/tile.h>\n" + source("k", "TILE"));
  sandbox.shell("mkdir -p build/include; ln -s \"$PWD/src\" build/include/proj");
  writeDatabase({"a.cu -Iinclude"});
  expectTheOldHeader();
}

TEST_F(OldSide, ThroughAGeneratedHeadersAbsoluteIncludeOutsideTheTree) {
  sandbox.write("a.cu", "#include <config.h>\n" + source("k", "TILE"));
  sandbox.write("../out/include/config.h", "#include \"" + sandbox.path("src/tile.h") + "\"\n");
  writeDatabase({"a.cu -Iinclude"}, "../out");
  expectTheOldHeader("-p ../out");
}

TEST_F(OldSide, ThroughAPathVariable) {
  sandbox.write("a.cu", "#include <tile.h>\n" + source("k", "TILE"));
  sandbox.environment["CPLUS_INCLUDE_PATH"] = sandbox.path("src");
  expectTheOldHeader();
}

TEST_F(OldSide, ThroughAnIncludeThatLeavesTheRepositoryAndComesBack) {
  sandbox.write("../library/all.h", "#include \"../project/src/tile.h\"\n");
  sandbox.write("a.cu", "#include \"../library/all.h\"\n" + source("k", "TILE"));
  expectTheOldHeader();
}

TEST_F(OldSide, AHeaderThatTheBuildMakesFromATemplate) {
  sandbox.write("config.h.in", "#define VERSION @VERSION@\n#define TILE 8\n");
  sandbox.write("build/config.h", "#define VERSION 1\n#define TILE 8\n");
  sandbox.write("a.cu", "#include <config.h>\n" + source("k", "TILE * VERSION"));
  writeDatabase({"a.cu -I."});
  accept();
  sandbox.edit("config.h.in", "8", "40");
  EXPECT_EQ(hook().status, 1); // The build has not run yet.
  sandbox.edit("build/config.h", "8", "40");
  EXPECT_THAT(statuses(), allBlock());

  sandbox.write("config.h.in", "#define VERSION @MAJOR@\n#define TILE 40\n");
  EXPECT_THAT(against().err, HasSubstr("generates it from config.h.in, which has changed"));
}

TEST_F(OldSide, InLfs) {
  sandbox.shell("git lfs install --local; git lfs track src/tile.h");
  sandbox.write("a.cu", "#include \"src/tile.h\"\n" + source("k", "TILE"));
  expectTheOldHeader();
  ASSERT_THAT(sandbox.shell("git show HEAD:src/tile.h"), HasSubstr("git-lfs"));
  sandbox.write(".gitattributes", "");
  EXPECT_EQ(hook().status, 1);
}

TEST_F(OldSide, ANewHeaderThatIsNotAddedYetHidesNoOldOne) {
  sandbox.write("a.cu", "#include \"tile.h\"\n" + source("k", "TILE"));
  sandbox.commit();
  sandbox.write("tile.h", "#define TILE 40\n");
  EXPECT_EQ(sandbox.check("--against HEAD " + options + " -- -Isrc").status, 1);
}

TEST_F(OldSide, WhatCannotBeRedirectedIsNotCompared) {
  sandbox.write("a.cu", "#define HEADER \"" + sandbox.path("src/tile.h") + "\"\n#include HEADER\n" +
                            source("k", "TILE"));
  sandbox.commit();
  sandbox.write("src/tile.h", "#define TILE 40\n");
  const Result result = against();
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("still reads the work tree's src/tile.h"));
  EXPECT_THAT(omissionsIn(result), ElementsAre("failed-before a.cu"));
}

TEST_F(OldSide, AMovedSubmoduleAndItsIncludePath) {
  sandbox.shell("mv src ../library; cd ../library; git init -q .; git add .; git commit -qm one");
  sandbox.shell("git -c protocol.file.allow=always submodule -q add ../library old");
  sandbox.write("a.cu", "#include <tile.h>\n" + source("k", "TILE"));
  accept("-- -Iold");
  sandbox.shell("git mv old new; echo '// moved' >> a.cu");
  EXPECT_THAT(statuses("-- -Inew"), allPass());
  sandbox.write("new/tile.h", "#define TILE 40\n");
  sandbox.shell("git -C new commit -qam two");
  EXPECT_THAT(statuses("-- -Inew"), allBlock());
}

TEST_F(OldSide, ASparseBloblessCloneFetchesNothingAndRemovesNothing) {
  sandbox.write("mine/a.cu", source("k", "8"));
  sandbox.write("theirs/b.cu", source("other", "8"));
  sandbox.write(".cuspill.yaml", "flags: -I.\n");
  accept();
  sandbox.shell("git config uploadpack.allowFilter true; git clone -q --filter=blob:none --sparse "
                "\"file://$PWD\" ../partial;"
                "git -C ../partial sparse-checkout set mine; git -C ../partial remote set-url "
                "origin /nowhere");
  sandbox.edit("../partial/mine/a.cu", "churn<8>", "churn<40>");
  for (const std::string reference : {"--against HEAD ", "--baseline ../kernels.yaml "})
    EXPECT_THAT(changesIn(sandbox.check(reference + options, "../partial")),
                ElementsAre("worse k"));
  EXPECT_EQ(sandbox.cuspill("baseline -o ../kernels.yaml " + options, "../partial").status, 0);
  EXPECT_THAT(sandbox.read("../kernels.yaml"), HasSubstr("theirs/b.cu"));

  sandbox.write("../partial/build/compile_commands.json",
                R"([{"directory": "..", "file": "mine/a.cu", "command": "nvcc -c mine/a.cu"},
                    {"directory": "..", "file": "theirs/b.cu", "command": "nvcc -c theirs/b.cu"}])");
  const Result listed = sandbox.check("-p build --against HEAD " + options, "../partial");
  EXPECT_EQ(listed.status, 1);
  EXPECT_THAT(omissionsIn(listed), ElementsAre("outside-sparse-checkout theirs/b.cu"));
}

} // namespace

} // namespace cuspill::test
