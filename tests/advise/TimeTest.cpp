// Only the source of durations is fake: a libcupti that is built against CUPTI's own header, and a
// program that loads the recorder as the CUDA driver does.

#include "tests/advise/SuggestFixture.h"

namespace cuspill::test {
namespace {

constexpr const char *fakeCupti = R"(#include <cupti.h>
#include <cstdio>
#include <cstdlib>
#include <cstring>
static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;
CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc r, CUpti_BuffersCallbackCompleteFunc c) {
  request = r, complete = c;
  return CUPTI_SUCCESS;
}
CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  return kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_KIND;
}
CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t used, CUpti_Activity **record) {
  uint8_t *next = *record ? (uint8_t *)*record + sizeof(CUpti_ActivityKernel9) : buffer;
  *record = (CUpti_Activity *)next;
  return next < buffer + used ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}
// Each line of standard input is a launch: its symbol, nanoseconds, threads and registers.
CUptiResult cuptiActivityFlushAll(uint32_t flags) {
  uint8_t *buffer;
  size_t size, most;
  request(&buffer, &size, &most);
  auto *record = (CUpti_ActivityKernel9 *)buffer;
  char symbol[200];
  for (int time, threads, registers; flags == CUPTI_ACTIVITY_FLAG_FLUSH_FORCED &&
                                     scanf("%199s %d %d %d", symbol, &time, &threads, &registers) == 4; ++record) {
    record->kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
    record->name = strdup(symbol);
    record->start = 1000, record->end = 1000 + time;
    record->registersPerThread = registers;
    record->gridX = record->gridY = record->gridZ = record->blockY = record->blockZ = 1;
    record->blockX = threads;
  }
  complete(nullptr, 0, buffer, size, (uint8_t *)record - buffer);
  return CUPTI_SUCCESS;
}
)";

constexpr const char *fakeDriver = R"(#include <cstdlib>
#include <dlfcn.h>
int main() {
  void *library = dlopen(getenv("CUDA_INJECTION64_PATH"), RTLD_NOW);
  return !((int (*)())dlsym(library, "InitializeInjection"))();
}
)";

class Time : public SuggestFixture {
protected:
  void SetUp() override {
    tools.write("cupti.cpp", fakeCupti);
    tools.write("gpu.cpp", fakeDriver);
    tools.shell(
        formatted("g++ -shared -fPIC cupti.cpp -o libcupti.so $(printf -- '-I%s ' '{0}'/{{include,"
                  "extras/CUPTI/include,targets/*/include}); g++ gpu.cpp -o gpu -ldl",
                  parentOf(parentOf(toolFrom("CUSPILL_TEST_NVCC")))));
    sandbox.environment["CUSPILL_CUPTI"] = tools.path("libcupti.so");
    sandbox.environment["GPU"] = tools.path("gpu");
  }

  /// The script's `launch NS [THREADS [REGISTERS]]` launches k, and `has TEXT` looks into k.cu.
  void benchmark(StringRef script) const {
    sandbox.write("bench.sh", "has() { grep -qF -- \"$1\" k.cu; }\n"
                              "launch() { echo \"${KERNEL:-_Z1kPi} $1 ${2:-128} ${3:-0}\"; }\n"
                              "set -eo pipefail\n{\n" +
                                  script.str() + "\n} | \"$GPU\"\n");
  }

  /// Runs cuspill-time on the suggestions that an earlier release made for `histogram`.
  Result timeStored(const Strings &options = {"--format", "json"},
                    const Strings &command = {"bash", "bench.sh"}) const {
    sandbox.write("k.cu", histogram);
    Strings words{executable() + "-time", stored};
    llvm::append_range(words, options);
    words.emplace_back("--");
    llvm::append_range(words, command);
    return {runIn(sandbox, words)};
  }

  Sandbox tools{"tools"};
  std::string stored = sourcePath("tests/stored/suggestions-v1.json");
};

TEST_F(Time, TheFastestIsAppliedEvenIfItIsATradeAndOneThatFailsNeverIs) {
  const std::string source = withChurn(
      R"(__global__ void __launch_bounds__(1024, 2) k(float *d, int n) { churn<48>(d, n); }
    void go(float *d) { k<<<1, 1024>>>(d, 1); })");
  sandbox.write("k.cu", source);
  benchmark("KERNEL=_Z1kPfi; if has smem_spilling; then echo 'mismatch at 3' >&2; exit 1; fi\n"
            "if has '(1024, 1)'; then launch 600; elif has '(1024, 2)'; then launch 1000; else "
            "launch 900; fi");
  const std::string command = "suggest k.cu --arch 90 --budget 8 ";
  const Json timed = sandbox.cuspill(command + "--format json --time 'bash bench.sh' --apply")
                         .json()["suggestions"];
  const Json time = titled(timed, "to __launch_bounds__(1024, 1)")["time"];
  EXPECT_EQ(time["verdict"].text(), "faster");
  EXPECT_EQ(time["before_ns"].number(), 1000);
  EXPECT_EQ(time["after_ns"].number(), 600);
  EXPECT_EQ(sandbox.read("k.cu"), replaceAll(source, "(1024, 2)", "(1024, 1)"));

  const Json failed = titled(timed, "Let ptxas spill");
  EXPECT_EQ(failed["time"]["verdict"].text(), "failed");
  EXPECT_THAT(failed["time"]["remark"].text(), HasSubstr("mismatch at 3"));
  sandbox.write("k.cu", source);
  const Result refused =
      sandbox.cuspill(formatted("{0} --apply={1}", command, failed["number"].number()));
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("has failed when it was timed"));
  EXPECT_EQ(sandbox.read("k.cu"), source);
}

TEST_F(Time, ASlowerChangeIsNotApplied) {
  sandbox.write("k.cu", histogram);
  benchmark("if has picked; then launch 1500; else launch 1000; fi");
  const Result result = sandbox.cuspill("suggest k.cu --arch 90 --time 'bash bench.sh' --apply");
  EXPECT_THAT(result.out, HasSubstr("slower: 1.00 µs → 1.50 µs a launch (+50.0%"));
  EXPECT_THAT(result.err, HasSubstr("nothing is applied"));
  EXPECT_EQ(sandbox.read("k.cu"), histogram);
}

TEST_F(Time, TheProgramNeedsNoLlvmAndComparesOnlyTheKernelsLaunchesOfOneShape) {
  EXPECT_THAT(sandbox.shell("ldd $CUSPILL-time"),
              AllOf(HasSubstr("libc.so"), Not(HasSubstr("LLVM")), Not(HasSubstr("stdc++"))));
  benchmark("KERNEL=_Z5otherv launch $RANDOM; launch 1000 64\nif has picked; then launch 9 32; "
            "else launch 90000 256; fi");
  const Json time = timeStored().json()["suggestions"][0]["time"];
  EXPECT_EQ(time["verdict"].text(), "same");
  EXPECT_EQ(time["after_ns"].number(), 1000);
  EXPECT_THAT(time["remark"].text(), HasSubstr("only 1 of 2 launch shapes"));
}

TEST_F(Time, RunsAreInterleavedInCopiesThatABuildFolderCannotLeave) {
  sandbox.write(
      "build/Makefile",
      formatted("{0}/build/built: {0}/k.cu\n\tcp {0}/k.cu {0}/build/built\n", sandbox.path()));
  sandbox.shell(formatted("ln -s '{0}/build' out", sandbox.path()));
  benchmark(formatted("make -s -C build; echo run >> out/log; rm -f notes\n"
                      "if grep -q picked build/built; then launch 500; echo -n b >> '{0}'; else "
                      "launch 1000; echo -n a >> '{0}'; fi",
                      tools.path("order")));
  sandbox.write("notes", "mine");
  sandbox.write("k.cu", histogram);
  const std::string files = sandbox.listing();
  EXPECT_THAT(timeStored({}).out,
              HasSubstr("1. Index 'n' through unrolled selects\n   faster: 1.00 µs → 0.50 µs"));
  EXPECT_EQ(tools.read("order"), "aababababab");
  EXPECT_EQ(sandbox.listing(), files);
  EXPECT_EQ(sandbox.shell("ls -A $TMPDIR"), "");
}

TEST_F(Time, APathFromTheHomeFolderLeadsToTheCopyToo) {
  sandbox.environment["HOME"] = parentOf(parentOf(sandbox.path("k.cu")));
  benchmark("cd ~/project; echo run >> log; if grep -q picked k.cu; then launch 500; else launch "
            "1000; fi");
  sandbox.write("k.cu", histogram);
  EXPECT_THAT(timeStored({}).out, HasSubstr("faster"));
  EXPECT_FALSE(exists(sandbox.path("log")));
}

TEST_F(Time, AKillLeavesTheUsersFilesAsTheyWere) {
  benchmark("if has picked; then kill -KILL $PPID; fi; launch 1000");
  sandbox.write("k.cu", histogram);
  const std::string files = sandbox.listing();
  EXPECT_THAT(
      sandbox.shell(formatted("$CUSPILL-time '{0}' -- bash bench.sh || echo status $?", stored)),
      HasSubstr("status 137"));
  EXPECT_EQ(sandbox.listing(), files);
}

TEST_F(Time, WhatCannotBeTimedIsAnErrorThatNamesTheCause) {
  const auto errorWith = [&](StringRef script, const Strings &command = {"bash", "bench.sh"}) {
    benchmark(script);
    const Result result = timeStored({}, command);
    EXPECT_EQ(result.status, 2) << script.str();
    return result.err;
  };
  EXPECT_THAT(errorWith("echo 'no input' >&2; exit 3"),
              AllOf(HasSubstr("with no change"), HasSubstr("status 3"), HasSubstr("no input")));
  EXPECT_THAT(errorWith("KERNEL=_Z5otherv launch 5"),
              AllOf(HasSubstr("never launches 'k'"), HasSubstr("it launches other")));
  EXPECT_THAT(errorWith("", {"true"}), HasSubstr("never started CUDA"));
  EXPECT_THAT(errorWith("launch 1000"), HasSubstr("does not rebuild k.cu"));
  tools.write("more.json",
              replaceAll(must(readBytes(stored)), "\"after\": {\n            \"registers\": 8",
                         R"("after": {"registers": 9)"));
  stored = tools.path("more.json");
  EXPECT_THAT(errorWith("has k; launch 1000 128 8"), HasSubstr("does not rebuild k.cu"));
  sandbox.environment["CUSPILL_CUPTI"] = tools.path("missing.so");
  EXPECT_THAT(errorWith("launch 1000"), HasSubstr("no libcupti was found"));
}

TEST_F(Time, ALaunchThatSilentlyStopsHasFailedAndAnEditedSourceIsRefused) {
  benchmark("has picked || launch 1000");
  EXPECT_EQ(timeStored().json()["suggestions"][0]["time"]["verdict"].text(), "failed");
  sandbox.write("k.cu", "// edited\n" + std::string(histogram));
  const ProcessOutput output = runIn(sandbox, {executable() + "-time", stored, "--", "true"});
  EXPECT_EQ(output.status, 2);
  EXPECT_THAT(output.err, HasSubstr("line 1 is not the one that the suggestion was made for"));
}

} // namespace
} // namespace cuspill::test
