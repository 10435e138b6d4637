#include "commands/FileCheck.h"
#include "tests/support/Snippets.h"

#include <random>

namespace cuspill::test {
namespace {

TEST(Cache, ASecondRunCompilesNothing) {
  const Sandbox sandbox;
  sandbox.write("k.cu", caseText("call.cu"));
  const std::string arguments =
      "k.cu --arch 90 --nvcc " +
      sandbox.wrapNvcc(R"(case "$*" in *--dryrun*) ;; *-ptx*) echo compiled >> log ;; esac)");
  const std::string first = sandbox.check(arguments).out;
  EXPECT_EQ(sandbox.check(arguments).out, first);
  EXPECT_EQ(sandbox.read("log"), "compiled\n");
  EXPECT_EQ(sandbox.check(arguments + " --no-cache").out, first);
  EXPECT_EQ(sandbox.check(arguments + " --cache-dir /proc/not-writable").out, first);
  EXPECT_EQ(sandbox.read("log"), "compiled\ncompiled\ncompiled\n");
}

TEST(Cache, NoChangeOfInputGetsAStaleAnswer) {
  Sandbox sandbox;
  sandbox.write("k.cu", R"(#include <size.h>
#if __has_include("extra.h")
#define EXTRA 8
#else
#define EXTRA 0
#endif
__global__ void k(int *p) { int bins[SIZE + EXTRA + MORE] = {}; ++bins[p[0]]; p[1] = bins[p[2]]; })");
  sandbox.shell("mkdir first");
  const auto expectBytes = [&](int bytes, const std::string &flags = "-DMORE=0") {
    const Json target = sandbox.check("k.cu --arch 90 -- -Ifirst -Isecond " + flags).target("k");
    EXPECT_EQ(target["measured"]["stack_bytes"].number(), bytes);
    EXPECT_EQ(target["estimate"]["stack_bytes"].number(), bytes);
  };
  sandbox.write("second/size.h", "#define SIZE 16");
  expectBytes(64);
  sandbox.shell(
      "cp -p second/size.h was; sed -i s/16/32/ second/size.h; touch -r was second/size.h");
  expectBytes(128);
  sandbox.write("first/size.h", "#define SIZE 20");
  expectBytes(80);
  sandbox.write("extra.h", "");
  expectBytes(112);
  expectBytes(128, "-DMORE=4");
  sandbox.environment["NVCC_APPEND_FLAGS"] = "-DMORE=8";
  expectBytes(144, "");
}

TEST(Cache, AfterRandomEditsItsAnswerIsTheUncachedOne) {
  const Sandbox sandbox;
  std::mt19937 random(7); // NOLINT(bugprone-random-generator-seed): the test is to be repeatable
  std::array<unsigned, 9> choice{};
  const auto pick = [&](size_t which, std::initializer_list<const char *> options) {
    return std::string(options.begin()[choice.at(which) % options.size()]);
  };
  for (unsigned round = 0; round < 2 * choice.size(); ++round) {
    choice.at(round % choice.size()) += 1 + random() % 2;
    choice.at(random() % choice.size()) += random() % 2;
    sandbox.write("helper.cuh",
                  pick(0, {"", "\n\n", "// note\n"}) +
                      withChurn(formatted("__device__ {0} void bump(int *p) {{ p[1] += p[0]; }\n",
                                          pick(1, {"", "__noinline__", "__forceinline__"}))));
    sandbox.write("size.h", "constexpr int size = " + pick(2, {"8", "24", "40"}) + ";\n");
    sandbox.write("k.cu",
                  formatted(R"(#include "helper.cuh"
#include "size.h"
{0}__global__ void {1} first(float *d, int n) {{ churn<size + MORE>(d, n); }
__global__ void second(int *p) {{ int {2}[{3}] = {{p[3]}; ++{2}[p[0]]; p[1] = {2}[p[2]]; }
{4}__global__ void third(int *p) {{ int pair[2] = {{p[0], p[1]}; bump(pair); p[0] = pair[1]; }
)",
                            pick(3, {"", "\n", "__global__ void extra(int *p) { *p = 1; }\n"}),
                            pick(4, {"", "__launch_bounds__(1024, 2)", "__launch_bounds__(256)"}),
                            pick(5, {"bins", "sums", "counts"}), pick(6, {"12", "16", "20"}),
                            pick(3, {"\n", "  ", ""})));
    const std::string flags = formatted(" -- -DMORE={0} {1}", pick(7, {"0", "0", "4"}),
                                        pick(8, {"", "", "-maxrregcount=24"}));
    ASSERT_EQ(sandbox.check("k.cu --arch 90" + flags).out,
              sandbox.check("k.cu --arch 90 --no-cache" + flags).out)
        << round;
  }
}

TEST(Cache, AParseThatIsResumedForEachEditGivesWhatAWholeOneGives) {
  const Sandbox sandbox;
  sandbox.write("helper.cuh", withChurn(""));
  Settings settings = defaultSettings(executable());
  settings.cacheFolder.clear();
  const Context context(settings);
  const CheckRequest request{{.overrides = {.archs = {Arch{90}}}}, {.measuring = Measuring::None}};
  const auto estimates = [&](const std::string &file, std::vector<Buffer> buffers) {
    std::vector<std::tuple<std::string, unsigned, unsigned, unsigned>> found;
    const FileCheck checked = checkFile(context, request, {.buffers = std::move(buffers)}, file);
    for (const Kernel &kernel : checked.report.kernels)
      found.emplace_back(kernel.id.name, kernel.location.line,
                         kernel.targets.front().estimate->demand,
                         kernel.targets.front().estimate->registers);
    return found;
  };
  std::mt19937 random(3); // NOLINT(bugprone-random-generator-seed): the test is to be repeatable
  const auto any = [&](std::initializer_list<const char *> texts) {
    return texts.begin()[random() % texts.size()];
  };
  const std::string file = sandbox.path("k.cu");
  for (unsigned round = 0; round < 10; ++round) {
    // The parse pauses at 'enum', so the edits fall on both sides of that place.
    const char *gap = any({" ", " ", " ", "  ", " class ", "\n"});
    const char *size = any({"8", "24", "100"});
    const std::string text = formatted(R"(#include "helper.cuh"
enum{0}Sizes {{ Size = {1} }; __global__ void k{2}(float *d, int n) {{ churn<int(Sizes::Size)>(d, n); }
)",
                                       gap, size, round);
    sandbox.write("k.cu", "");
    const auto resumed = estimates(file, {{file, text}});
    sandbox.write("k.cu", text);
    ASSERT_THAT(resumed, SizeIs(1)) << text;
    ASSERT_EQ(resumed, estimates(file, {})) << text;
  }
}

TEST(Cache, ADamagedEntryIsAMissAndAnotherCheckoutIsAHit) {
  const Sandbox sandbox;
  sandbox.write("one/k.cu", caseText("local_array.cu"));
  sandbox.write("two/k.cu", caseText("local_array.cu"));
  const std::string arguments =
      "k.cu --arch 90 --nvcc " +
      sandbox.wrapNvcc(R"(case "$*" in *--dryrun*) ;; *-ptx*) echo compiled >> ../log ;; esac)");
  const std::string first = sandbox.check(arguments, "one").out;
  EXPECT_EQ(sandbox.check(arguments, "two").out, first);
  EXPECT_EQ(sandbox.read("log"), "compiled\n");
  for (const char *damage :
       {"truncate -s 50 $f", "printf x | dd of=$f bs=1 seek=60 conv=notrunc"}) {
    sandbox.shell(
        formatted("for f in '{0}'/llvmcache-*; do {1}; done", sandbox.cacheFolder(), damage));
    EXPECT_EQ(sandbox.check(arguments, "one").out, first);
  }
  EXPECT_EQ(sandbox.read("log"), "compiled\ncompiled\ncompiled\n");
}

TEST(Cache, RunsAtOnceAndAKilledOneLeaveItSound) {
  const Sandbox sandbox;
  sandbox.write("k.cu", caseText("unroll.cu"));
  const std::string killer = sandbox.wrapNvcc(
      R"(case "$*" in *--dryrun*) ;; *compute_90*) if rm armed; then kill -9 $PPID; exit; fi ;; esac)");
  sandbox.shell(
      formatted(R"(run() {{ "$CUSPILL" check k.cu --arch 80,90 -j1 --format json --nvcc {0} "$@"; }
    touch armed; run && exit 1
    run -o 1.json & run -o 2.json & wait; run -o 3.json; run --no-cache -o 0.json)",
                killer));
  for (const char *file : {"1.json", "2.json", "3.json"})
    EXPECT_EQ(sandbox.read(file), sandbox.read("0.json"));
}

} // namespace
} // namespace cuspill::test
