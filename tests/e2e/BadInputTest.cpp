#include "tests/support/Snippets.h"

namespace cuspill::test {
namespace {

constexpr const char *good = "__global__ void good(int *p) { *p = 1; }\n";

void expectTrouble(const Result &result, const std::string &words) {
  EXPECT_EQ(result.status, 2) << words;
  EXPECT_THAT(result.err, HasSubstr(words));
}

TEST(BadInput, UsageErrorsSayWhatToDo) {
  const Sandbox sandbox;
  sandbox.write("k.cu", good);
  const std::pair<const char *, const char *> mistakes[] = {
      {"", "name a command"},
      {"chek k.cu", "did you mean 'check'?"},
      {"check k.cu --archs 90", "did you mean '--arch'?"},
      {"check k.cu -O3", "compiler flags go after --"},
      {"check k.cu --arch", "--arch needs a value"},
      {"check k.cu --arch hopper", "write it as sm_90"},
      {"check k.cu --arch sm_91", "has no sm_91; choose among"},
      {"check k.cu -j0", "above zero"},
      {"check k.cu --format xml", "unknown format 'xml'"},
      {"check k.cu --estimate-only --measure-only", "cannot be given together"},
      {"check k.cu -o no/folder/out.json", "its folder does not exist"},
      {"check k.cu --arch 90 -o /dev/full", "No space left"},
      {"check k.cu --nvcc /no/nvcc", "/no/nvcc: there is no such program"},
      {"check k.cu --nvcc /bin/true", "does not answer --dryrun as nvcc does"},
      {"check k.cu --arch 90 -- --no-such-flag", "no-such-flag"},
      {"baseline k.cu", "-o FILE"}};
  for (const auto &[arguments, message] : mistakes)
    expectTrouble(sandbox.cuspill(arguments), message);
}

TEST(BadInput, AReportNeverTakesAnInputsPlace) {
  const Sandbox sandbox;
  for (const char *file : {"k.cu", "other.cuh"})
    sandbox.write(file, good);
  sandbox.write(".cuspill.yaml", "architectures: 90\n");
  sandbox.write("out/compile_commands.json", "[]");
  sandbox.shell("$CUSPILL baseline k.cu -o kernels.yaml; ln -s k.cu link");
  const std::string before = sandbox.listing();
  for (const char *output :
       {"-o k.cu", "-o link", "--report json=other.cuh", "-o .cuspill.yaml",
        "-o out/compile_commands.json", "-o kernels.yaml --baseline kernels.yaml"})
    expectTrouble(sandbox.cuspill(formatted("check k.cu {0}", output)), "will not write over");
  EXPECT_EQ(sandbox.listing(), before);
  for (int round = 0; round < 2; ++round)
    EXPECT_EQ(sandbox.check("k.cu -o report.yaml").status, 0);
}

TEST(BadInput, TheOtherFilesAreStillReported) {
  const Sandbox sandbox;
  sandbox.write("good.cu", good);
  sandbox.write("broken.cu", "__global__ void k() { undeclared(); }");
  sandbox.write("notes.txt", "");
  sandbox.shell("mkdir empty");
  const Result result =
      sandbox.check("broken.cu gone.cu good.cu notes.txt empty --arch 80,90 --fail-on never");
  expectTrouble(result, "broken.cu(1): error: identifier \"undeclared\" is undefined");
  EXPECT_THAT(result.json()["problems"].texts("file"),
              ElementsAre("broken.cu", "empty", "gone.cu", "notes.txt"));
  EXPECT_EQ(result.json()["problems"][0]["stage"].text(), "measure");
  EXPECT_THAT(result.json()["kernels"].texts("name"), ElementsAre("good"));
  EXPECT_THAT(sandbox.cuspill("check broken.cu good.cu --arch 90").out,
              HasSubstr("1 file could not be analysed"));
  EXPECT_EQ(sandbox.cuspill("check broken.cu --arch 90").out, "nothing was analysed\n");
}

TEST(BadInput, AFileThatOnlyClangRejectsOrCrashesOnIsStillMeasured) {
  for (const std::string trouble : {"#error not for Clang", "#pragma clang __debug crash"}) {
    const Sandbox sandbox;
    sandbox.write("k.cu", "#ifdef __clang__\n" + trouble + "\n#endif\n" + caseText("unroll.cu"));
    const Result result = sandbox.check("k.cu --arch 90");
    EXPECT_EQ(result.status, 0);
    EXPECT_EQ(result.finding("cuspill-register-spill")["line"].number(), 20);
    EXPECT_THAT(result.json()["problems"].the("stage", "estimate")["message"].text(),
                HasSubstr("its causes are missing"));
    expectTrouble(sandbox.check("k.cu --arch 90 --estimate-only"), "cannot be estimated");
  }
}

TEST(BadInput, ACompileDatabaseThatCannotBeUsed) {
  const Sandbox sandbox;
  sandbox.write("k.cu", good);
  sandbox.write("other.cu", good);
  expectTrouble(sandbox.check("-p build"), "the build folder build does not exist");
  sandbox.write("build/CMakeCache.txt", "");
  expectTrouble(sandbox.check("-p build"), "CMAKE_EXPORT_COMPILE_COMMANDS");
  const std::pair<const char *, const char *> databases[] = {
      {R"([{"directory": "..", "file": "k.cu", "comm)", "is not valid JSON"},
      {"{}", "expected a list"},
      {"[]", "build: it has no CUDA compile"},
      {R"([{"directory": "..", "command": "nvcc k.cu"}])", "entry 1 is damaged"},
      {R"([{"directory": "..", "file": "gone.cu", "command": "nvcc -c gone.cu"}])",
       "if it is generated, build first"},
      {R"([{"directory": "../gone", "file": "../k.cu", "command": "nvcc -c ../k.cu"}])",
       "configure the build again"},
      {R"([{"directory": "..", "file": "k.cu", "command": "/old/nvcc -c k.cu"}])",
       "/old/nvcc does not exist"},
      {R"([{"directory": "..", "file": "k.cu", "command": "nvcc-9 -c k.cu"}])",
       "nvcc-9 is not on PATH"},
      {R"([{"directory": "..", "file": "k.cu", "command": "hipcc -c k.cu"}])",
       "neither nvcc nor Clang"}};
  for (const auto &[text, message] : databases) {
    sandbox.write("build/compile_commands.json", text);
    expectTrouble(sandbox.check("-p build"), message);
  }
  sandbox.write("build/compile_commands.json",
                R"([{"directory": "..", "file": "k.cu", "command": "nvcc -c k.cu"}])");
  expectTrouble(sandbox.check("other.cu -p build --arch 90"),
                "neither compiles it nor has a file that includes it");
}

TEST(BadInput, ADamagedConfigurationStopsItsFiles) {
  const Sandbox sandbox;
  sandbox.write("k.cu", good);
  sandbox.write(".cuspill.yaml", "architectures: 90\nexclued: x\n");
  const Result result = sandbox.check("k.cu");
  expectTrouble(result, ".cuspill.yaml:2: unknown key 'exclued'; did you mean 'exclude'?");
  EXPECT_THAT(result.json()["kernels"].items(), IsEmpty());
}

TEST(Faults, AKilledOrHangingCompilerCostsOneFileAndLeavesNothing) {
  const Sandbox sandbox;
  for (const char *file : {"good.cu", "killed.cu", "hangs.cu"})
    sandbox.write(file, good);
  const std::string nvcc = sandbox.wrapNvcc(
      R"(case "$*" in *killed.cu) kill -9 $$ ;; *hangs.cu) touch "$TMPDIR/litter"; sleep 600 & wait ;; esac)");
  const Result result = sandbox.check(". --arch 90 --measure-only --timeout 15 --nvcc " + nvcc);
  expectTrouble(result, "killed.cu: cannot be measured on sm_90: nvcc was ended by signal 9");
  expectTrouble(result, "raise --timeout");
  EXPECT_THAT(result.json()["kernels"].texts("file"), ElementsAre("good.cu"));
  EXPECT_EQ(sandbox.shell("ls -A $TMPDIR"), "");
}

TEST(Faults, ASignalStopsTheCompilerAndLeavesNothing) {
  const Sandbox sandbox;
  sandbox.write("k.cu", good);
  const std::string nvcc = sandbox.wrapNvcc(
      R"(case "$*" in *k.cu) echo $$ > child; kill -TERM $PPID; exec sleep 600 ;; esac)");
  EXPECT_EQ(sandbox.cuspill("baseline k.cu --arch 90 -o b.yaml --nvcc " + nvcc).status, 143);
  EXPECT_EQ(sandbox.shell("ls -A $TMPDIR; ls; ! test -e /proc/$(cat child)"), "child\nk.cu\n");
}

TEST(Faults, ARunawayTemplateAndAMillionFoldUnrollMeetALimit) {
  const Sandbox sandbox;
  sandbox.write("good.cu", good);
  sandbox.write(
      "runaway.cu",
      R"(template <int N> struct Deep { static constexpr int value = Deep<N + 1>::value; };
    __global__ void k(int *p) { *p = Deep<0>::value; })");
  sandbox.write("unrolled.cu", R"(__global__ void k(float *p) {
    #pragma unroll 1000000
    for (int i = 0; i < 1000000; ++i) p[i] = p[i] * p[i + 7] + 1; })");
  const Result result = sandbox.check(". --arch 90 --timeout 20");
  expectTrouble(result, "runaway.cu: cannot be measured");
  EXPECT_THAT(result.json()["kernels"].texts("name"), Contains("good"));
  EXPECT_EQ(sandbox.shell("ls -A $TMPDIR"), "");
}

TEST(Faults, ACompileThatOutgrowsItsMemoryIsToldSo) {
  if (LLVM_ADDRESS_SANITIZER_BUILD) // the limit is not in force there
    return;
  const Sandbox sandbox;
  std::string source = "#define M0 1,\n";
  for (int level = 1; level <= 8; ++level)
    source += formatted("#define M{0} M{1} M{1} M{1} M{1} M{1} M{1} M{1} M{1} M{1} M{1}\n", level,
                        level - 1);
  sandbox.write("k.cu", source + "__device__ int table[] = {M8};\n");
  expectTrouble(sandbox.check("k.cu --arch 90 --estimate-only --memory-limit 1"),
                "its 1 GiB of memory; raise --memory-limit");
}

TEST(Faults, AHugeInputOrAnEndlessOptionsFileIsRefused) {
  const Sandbox sandbox;
  sandbox.write("k.cu", good);
  sandbox.write("loop.rsp", "--options-file loop.rsp");
  sandbox.shell("truncate -s 2G huge.json");
  expectTrouble(sandbox.check("-p huge.json"), "larger than 1 GiB");
  expectTrouble(sandbox.check("k.cu -- --options-file loop.rsp"), "nested more than 16 deep");
}

TEST(Faults, AFullDiskLeavesTheBaselineAsItWas) {
  const Sandbox sandbox;
  sandbox.write("k.cu", good);
  sandbox.write("more.cu", caseText("math.cu"));
  sandbox.cuspill("baseline k.cu --arch 90 -o b.yaml");
  const std::string withRoom = sandbox.wrapNvcc("ulimit -S -f unlimited");
  sandbox.cuspill("check --arch 90 --nvcc " + withRoom);
  const std::string before = sandbox.listing();
  const std::string full = "trap '' XFSZ; ulimit -S -f 1; $CUSPILL baseline --arch 90 -o b.yaml ";
  EXPECT_THAT(sandbox.shell(full + "--nvcc " + withRoom + " || echo status $?"),
              AllOf(HasSubstr("cannot write b.yaml"), HasSubstr("status 2")));
  EXPECT_THAT(sandbox.shell(full + "|| echo status $?"),
              AllOf(HasSubstr("nvcc failed"), HasSubstr("status 2")));
  EXPECT_EQ(sandbox.listing(), before);
}

TEST(Faults, AReadOnlyCacheIsNamedAndChangesNoReport) {
  const Sandbox sandbox;
  sandbox.write("k.cu", good);
  const Result first = sandbox.checkAsUser("k.cu --arch 90 --cache-dir kept");
  EXPECT_EQ(first.err, "");
  sandbox.shell("chmod a-w kept");
  for (const char *cache : {"kept", "kept/new"}) {
    const Result result = sandbox.checkAsUser(formatted("k.cu --arch 90 --cache-dir {0}", cache));
    EXPECT_EQ(result.out, first.out);
    EXPECT_THAT(result.err, AllOf(HasSubstr("cannot write to the cache"), HasSubstr(cache)));
  }
  sandbox.shell("chmod u+w kept");
}

TEST(Faults, TwoRunsAtOnceBothReachTheBaseline) {
  const Sandbox sandbox;
  sandbox.write("slow.cu", good);
  sandbox.write("quick.cu", good);
  const std::string nvcc = sandbox.wrapNvcc(
      R"(case "$*" in *-ptx*slow.cu) "$CUSPILL" baseline quick.cu --arch 90 -o b.yaml ;; esac)");
  EXPECT_EQ(sandbox.cuspill("baseline slow.cu --arch 90 -o b.yaml --nvcc " + nvcc).status, 0);
  EXPECT_THAT(sandbox.read("b.yaml"), AllOf(HasSubstr("slow.cu"), HasSubstr("quick.cu")));
}

TEST(Faults, AHostCompilerThatNvccRejectsOrLacksIsNamed) {
  const Sandbox sandbox;
  sandbox.write("k.cu", good);
  sandbox.write("g++", "#!/bin/sh\nexec g++ -U__GNUC__ -D__GNUC__=99 \"$@\"\n");
  sandbox.shell("chmod +x g++");
  expectTrouble(sandbox.check("k.cu --arch 90 -- -ccbin " + sandbox.path("g++")),
                "unsupported GNU version");
  expectTrouble(sandbox.check("k.cu --arch 90 -- -ccbin /no/g++"), "/no/g++");
}

TEST(Faults, AToolkitWithItsOwnGccIsNotMisledByAnotherOnPath) {
  const Sandbox sandbox;
  sandbox.write("k.cu", good);
  // Laid out as a conda environment is.
  sandbox.shell(R"sh(mkdir kit other &&
      setting() { nvcc --dryrun -c k.cu 2>&1 | sed -n "s/^#. $1=//p" | tail -n 1; } &&
      home=$(setting _HERE_) &&
      ln -s "$home/nvcc" "$(command -v gcc)" kit && ln -s /bin/false other/gcc &&
      sed -e "s|\$(_HERE_)|$home|" -e "s|\$(_TARGET_DIR_)|$(setting _TARGET_DIR_)|g" \
        "$home/nvcc.profile" > kit/nvcc.profile &&
      echo "PATH += $PWD/kit:" >> kit/nvcc.profile)sh");
  const auto result =
      runIn(sandbox, {executable(), "check", "k.cu", "--arch=90", "--nvcc=kit/nvcc"},
            {{"PATH", sandbox.path("other") + ":" + std::getenv("PATH")}});
  EXPECT_EQ(result.status, 0) << result.err;
}

TEST(Faults, TheTotalsSayThatAFileWithEstimatesAloneWasNotAnalysed) {
  const Sandbox sandbox;
  sandbox.write("k.cu", good + std::string("\n#ifndef __clang__\n#error\n#endif\n"));
  const Result result = sandbox.cuspill("check k.cu --arch 90");
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.out, HasSubstr("estimated only: no findings; 1 file could not be analysed"));
}

TEST(Signal, EndsAPhaseThatNeverLooksForIt) {
  const Sandbox sandbox;
  sandbox.write("k.cu", "__global__ void k() {}\n");
  // cuspill reads the database from a pipe that stays open and empty.
  EXPECT_EQ(sandbox.shell(R"(mkfifo ../commands.json
    "$CUSPILL" check -p ../commands.json --against HEAD --no-cache 2> ../log & exec 3> ../commands.json
    kill -TERM $!; wait $! || echo $?; cat ../log; ls -A "$TMPDIR")"),
            "143\ncuspill: interrupted\n");
}

} // namespace
} // namespace cuspill::test
