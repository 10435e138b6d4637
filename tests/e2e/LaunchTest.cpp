#include "tests/support/Oracle.h"
#include "tests/support/Snippets.h"

#include <csignal>

namespace cuspill::test {
namespace {

/// An nvcc that notes in `log` each compile of device code alone, as a check makes them.
std::string loggingNvcc(const Sandbox &sandbox) {
  sandbox.write("log", "");
  return sandbox.wrapNvcc(
      formatted(R"(case "$*" in *--dryrun*) ;; *" -ptx "*|-ptx*) echo compiled >> '{0}' ;; esac)",
                sandbox.path("log")));
}

TEST(Launch, ACheckAfterTheBuildNeedsNoDatabaseAndCompilesOnlyWhatHasChanged) {
  const Sandbox sandbox;
  sandbox.write("size.h", "#define SIZE 96\n");
  sandbox.write("k.cu", withChurn("#include \"size.h\"\n__global__ void __launch_bounds__(THREADS) "
                                  "k(float *d, int n) { churn<SIZE>(d, n); }\n"));
  sandbox.write("Makefile",
                "k.o: k.cu\n\t$(COMPILER) -DTHREADS=1024 -gencode arch=compute_80,code=sm_80 "
                "-gencode arch=compute_90,code=sm_90 -c $< -o $@\n");
  EXPECT_EQ(
      sandbox.shell(formatted("make -s COMPILER=\"$CUSPILL launch {0}\"", loggingNvcc(sandbox))),
      "");
  const Result recorded = sandbox.check("");
  EXPECT_EQ(sandbox.read("log"), "");
  EXPECT_THAT(recorded.checks(), Contains("cuspill-register-spill"));
  for (const char *arch : {"sm_80", "sm_90"})
    EXPECT_EQ(reportedRows(recorded, arch),
              ptxasRows(sandbox, formatted("k.cu -DTHREADS=1024 -arch={0}", arch)));

  sandbox.write("size.h", "#define SIZE 8\n");
  EXPECT_THAT(sandbox.check("").checks(), IsEmpty());
  EXPECT_EQ(sandbox.read("log"), "compiled\ncompiled\n");
}

TEST(Launch, TheObjectTheMessagesAndTheStatusAreTheCompilers) {
  const Sandbox sandbox;
  sandbox.write("k.cu", caseText("unroll.cu") + "#warning noted\n");
  sandbox.write("broken.cu", "__global__ void k() { undeclared(); }\n");
  const auto messagesOf = [&](StringRef command) {
    return sandbox.shell(
        formatted("{0} -arch=sm_90 -c k.cu; {0} -c broken.cu || echo $?; ls", command));
  };
  EXPECT_EQ(messagesOf("$CUSPILL launch $NVCC"), messagesOf("$NVCC"));
  // An object's symbols name a temporary file. From CUDA 13 its cubin notes ptxas's options, and so
  // whether the figures were asked for.
  const auto imageOf = [&](StringRef command, StringRef filter) {
    return sandbox.shell(
        formatted("{0} -arch=sm_90 -c k.cu 2>/dev/null; objcopy -O binary k.o image; {1} | cksum",
                  command, filter));
  };
  EXPECT_EQ(imageOf("$CUSPILL launch $NVCC", "cat image"),
            imageOf("$NVCC -res-usage", "cat image"));
  constexpr StringRef texts = "strings image | sed 's/^-v *//'";
  EXPECT_EQ(imageOf("$CUSPILL launch $NVCC", texts), imageOf("$NVCC", texts));
  EXPECT_THAT(sandbox.shell("$CUSPILL launch $NVCC -arch=sm_90 -Xptxas -v -c k.cu"),
              HasSubstr("bytes spill stores"));
  EXPECT_THAT(sandbox.shell("$CUSPILL launch $NVCC --help"), HasSubstr("--gpu-architecture"));
  sandbox.shell("rm k.o; $CUSPILL launch --cache-dir /proc/not-writable $NVCC -arch=sm_90 -c k.cu; "
                "test -s k.o");
  EXPECT_EQ(sandbox.shell("ls -A $TMPDIR"), "");
}

TEST(Launch, ItIsCMakesCompilerLauncher) {
  const Sandbox sandbox;
  sandbox.write("k.cu", caseText("local_array.cu"));
  sandbox.write("CMakeLists.txt",
                "cmake_minimum_required(VERSION 3.22)\nproject(p CUDA)\nadd_library(k k.cu)\n");
  sandbox.shell(formatted("cmake -B out -DCMAKE_CUDA_COMPILER={0} -DCMAKE_CUDA_ARCHITECTURES=90 "
                          "\"-DCMAKE_CUDA_COMPILER_LAUNCHER=$CUSPILL;launch\"; cmake --build out",
                          loggingNvcc(sandbox)));
  const Result result = sandbox.check("");
  EXPECT_THAT(result.finding("cuspill-local-array")["message"].text(),
              HasSubstr("'bins' lives in local memory"));
  EXPECT_THAT(result.json()["kernels"][0]["targets"].texts("arch"), ElementsAre("sm_90"));
  EXPECT_EQ(sandbox.read("log"), "");
}

TEST(Launcher, SccacheServesTheSecondRun) {
  Sandbox sandbox;
  sandbox.write("k.cu", caseText("unroll.cu"));
  sandbox.environment["SCCACHE_DIR"] = sandbox.path(".sccache");
  sandbox.environment["SCCACHE_SERVER_UDS"] = sandbox.path(".socket");
  sandbox.environment["SCCACHE_IDLE_TIMEOUT"] = "60";
  sandbox.shell("sccache --start-server </dev/null >/dev/null 2>&1");
  const std::string plain = sandbox.check("k.cu --arch 90 --no-cache").out;
  for (int run = 0; run < 2; ++run)
    EXPECT_EQ(sandbox.check("k.cu --arch 90 --no-cache --launcher sccache").out, plain);
  const Json statistics = Json::parse(
      sandbox.shell("sccache --show-stats --stats-format json; sccache --stop-server >/dev/null"));
  EXPECT_GE(statistics["stats"]["cache_hits"]["counts"]["PTX"].number(), 1);
}

TEST(Launcher, AnyProgramGoesInFrontAndOneThatIsMissingIsNamed) {
  Sandbox sandbox;
  sandbox.write("k.cu", "__global__ void k(int *p) { *p = 1; }");
  sandbox.write("queue", R"(echo "$1" >> jobs; shift; exec "$@")");
  sandbox.environment["CUSPILL_LAUNCHER"] = "sh queue --ntasks=1";
  EXPECT_EQ(sandbox.check("k.cu --arch 80,90").status, 0);
  EXPECT_EQ(sandbox.read("jobs"), "--ntasks=1\n--ntasks=1\n");
  EXPECT_THAT(sandbox.check("k.cu --arch 89 --launcher no-srun").err,
              HasSubstr("cannot run no-srun"));
}

TEST(Launcher, OneThatIsStoppedMayCancelItsJob) {
  Sandbox sandbox;
  sandbox.write("k.cu", "__global__ void k(int *p) { *p = 1; }");
  sandbox.write("queue", "trap 'echo cancelled > jobs; exit 1' TERM\n"
                         "echo queued > jobs; kill -TERM $PPID; sleep 600 & wait");
  sandbox.environment["CUSPILL_LAUNCHER"] = "sh queue";
  EXPECT_EQ(sandbox.check("k.cu --arch 90").status, 128 + SIGTERM);
  EXPECT_EQ(sandbox.read("jobs"), "cancelled\n");
}

TEST(Launcher, ANodeWithItsOwnTemporaryFolderGetsAHint) {
  Sandbox sandbox;
  sandbox.write("k.cu", "__global__ void k(int *p) { *p = 1; }");
  sandbox.environment["CUSPILL_LAUNCHER"] = "sh node";
  // The node either lacks the folder, or has one of its own that keeps the output.
  for (const char *node : {R"(rm -r "$TMPDIR"; exec "$@")", R"("$@" && rm "$TMPDIR"/*.ptx)"}) {
    sandbox.write("node", node);
    const Result result = sandbox.check("k.cu --arch 90");
    EXPECT_EQ(result.status, 2) << node;
    EXPECT_THAT(result.err, HasSubstr("set TMPDIR to a folder that both machines see")) << node;
  }
  sandbox.write("node", R"(exec "$@")");
  sandbox.write("k.cu", "__global__ void k(int *p) { *p = missing; }");
  EXPECT_THAT(sandbox.check("k.cu --arch 90").err,
              AllOf(HasSubstr("missing"), Not(HasSubstr("TMPDIR"))));
}

} // namespace

} // namespace cuspill::test
