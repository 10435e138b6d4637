#include "tests/advise/SuggestFixture.h"

namespace cuspill::test {
namespace {

using Suggest = SuggestFixture;

TEST_F(Suggest, ARunTimeIndexBecomesSelects) {
  const Json best = suggestions(caseText("local_array.cu"))[0];
  EXPECT_EQ(best["kernel"].text(), "hist_dynamic");
  EXPECT_EQ(best["effect"].text(), "keeps-meaning");
  EXPECT_EQ(best["before"]["stack_bytes"].number(), 64);
  EXPECT_EQ(best["after"]["stack_bytes"].number(), 0);
  expectTrue(best);
}

TEST_F(Suggest, ARunTimeBoundBecomesAGuardedConstant) {
  const Json best = titled(suggestions(R"(__global__ void k(float *p, int n) {
    float kept[8];
    for (int i = 0; i < n; ++i)
      kept[i] = p[i];
    __syncthreads();
    for (int i = 0; i < n; ++i)
      p[n - i] = kept[i];
  })"),
                           "constant");
  EXPECT_EQ(best["after"]["stack_bytes"].number(), 0);
  expectTrue(best);
}

TEST_F(Suggest, ACallIsInlinedAndAParameterIsLeftInItsBank) {
  const Json inlined = suggestions(caseText("call.cu"))[0];
  EXPECT_EQ(inlined["after"]["stack_bytes"].number(), 0);
  expectTrue(inlined);
  expectTrue(titled(suggestions(R"(struct Table { int v[32]; };
    __device__ __noinline__ int at(const Table &t, int i) { return t.v[i]; }
    __global__ void k(Table table, int *p) { *p = at(table, *p); })"),
                    "__grid_constant__"));
}

TEST_F(Suggest, ALaunchThatCannotStartIsMendedForItsInstantiationAloneAndTheCostIsShown) {
  const Json best = suggestions(caseText("occupancy.cu"), "--arch 90 --kernel ring<80>")[0];
  EXPECT_THAT(best["title"].text(), HasSubstr("N == 80 ? 1024"));
  EXPECT_THAT(best["side_effects"].items(), IsEmpty());
  EXPECT_THAT(best["targets"][0]["worse"].texts(), Contains(StartsWith("spills 0 → ")));
  expectTrue(best);
}

TEST_F(Suggest, NoneStopsAKnownLaunchAndAnUnknownOneNeedsAPromise) {
  const std::string source = withChurn(
      "__global__ void __launch_bounds__(1024) k(float *d, int n) { churn<96>(d, n); }\n");
  const Json relaxed = titled(suggestions(source, "--arch 90 --budget 8"), "__launch_bounds__");
  EXPECT_EQ(relaxed["effect"].text(), "needs-promise");
  EXPECT_THAT(relaxed["promise"].text(), StartsWith("no block has more than"));
  const Json launched = suggestions(source + "void go(float *d) { k<<<1, 1024>>>(d, 1); }\n",
                                    "--arch 90 --budget 16");
  ASSERT_THAT(launched.items(), Not(IsEmpty()));
  for (const Json &each : launched.items())
    EXPECT_EQ(each["targets"][0]["after"]["largest_block"].number(), 1024);
}

TEST_F(Suggest, APatchGoesOnlyWithTheFindingsOfItsOwnFile) {
  for (const char *file : {"one.cu", "other.cu"})
    sandbox.write(
        file,
        "static __global__ void k(int *p) { int n[8] = {}; ++n[p[0] & 7]; p[1] = n[p[2] & 7]; }\n");
  const Json results = sandbox.cuspill("check . --arch 90 --suggest --budget 4 --format sarif")
                           .json()["runs"][0]["results"];
  ASSERT_THAT(results.items(), SizeIs(2));
  for (const Json &result : results.items()) {
    ASSERT_THAT(result["fixes"].items(), Not(IsEmpty()));
    for (const Json &fix : result["fixes"].items())
      EXPECT_EQ(fix["artifactChanges"][0]["artifactLocation"]["uri"].text(),
                result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"].text());
  }
}

TEST_F(Suggest, AFailedTrialCompileIsNeverTakenForAChangeThatDoesNotHelp) {
  sandbox.write("k.cu", histogram);
  // Trials are compiled in a copy of the project, under the folder for temporary files.
  const std::string nvcc = sandbox.wrapNvcc(
      formatted(R"(case "$*" in *' {0}') ;; *k.cu) echo 'error: disk full' >&2; exit 1 ;; esac)",
                sandbox.path("k.cu")));
  const Result result = sandbox.cuspill("suggest k.cu --arch 90 --budget 4 --nvcc " + nvcc);
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, AllOf(HasSubstr("every trial compile for 'k' failed"),
                                HasSubstr("disk full"), Not(HasSubstr("no change helps"))));
  EXPECT_THAT(result.out,
              AllOf(HasSubstr("No change was confirmed"), Not(HasSubstr("no change to suggest"))));
  const Result checked =
      sandbox.cuspill("check --suggest k.cu --arch 90 --budget 4 --nvcc " + nvcc);
  EXPECT_EQ(checked.status, 0);
  EXPECT_THAT(checked.err, HasSubstr("disk full"));
}

TEST_F(Suggest, EveryTargetIsCompiled) {
  const Json best = suggestions(caseText("arch_regression.cu"),
                                "--arch 90,120 --budget 10 --kernel mlp_bounded --nvcc " +
                                    toolFrom("CUSPILL_TEST_NVCC"))[0];
  EXPECT_THAT(best["targets"].texts("arch"), ElementsAre("sm_120", "sm_90"));
  EXPECT_LT(best["after"]["spill_store_bytes"].number(),
            best["before"]["spill_store_bytes"].number());
}

TEST_F(Suggest, ChangesOfNumericsAreMarkedAndAFlagHasNoPatch) {
  const Json math = suggestions(
      "__global__ void k(float *v) { v[threadIdx.x] = pow(v[threadIdx.x] * 0.3, 2.2); }\n",
      "--arch 90 --kernel k");
  EXPECT_EQ(titled(math, "literals")["effect"].text(), "changes-numerics");
  expectTrue(titled(math, "literals"));
  const Json flag = titled(suggestions(R"(__global__ void k(float *v, int n) {
    float x[26];
    for (int i = 0; i < 26; ++i) x[i] = v[i * 32 + threadIdx.x];
    while (n--) for (int i = 0; i < 26; ++i) x[i] /= x[(i + 1) % 26];
    for (int i = 0; i < 26; ++i) v[i * 32 + threadIdx.x] = x[i]; })",
                                       "--arch 90 --kernel k"),
                           "--prec-div=false");
  EXPECT_TRUE(flag["patch"].isNull());
}

TEST_F(Suggest, NarrowIndicesNeedAPromise) {
  const Json narrow =
      titled(suggestions(R"(__global__ void k(const unsigned *next, unsigned *out, int hops) {
    size_t a = out[0], b = out[1], c = out[2], d = out[3], e = out[4], f = out[5], g = out[6], h = out[7];
    size_t i = out[8], j = out[9], l = out[10], m = out[11], n = out[12], o = out[13], p = out[14], q = threadIdx.x;
    while (hops--) {
      a += next[b], b += next[c], c += next[d], d += next[e], e += next[f], f += next[g], g += next[h], h += next[i];
      i += next[j], j += next[l], l += next[m], m += next[n], n += next[o], o += next[p], p += next[q], q += next[a];
    }
    out[a] = 1; })",
                         "--arch 90 --kernel k"),
             "16 indices 32 bits");
  EXPECT_THAT(narrow["promise"].text(), HasSubstr("overflow"));
  expectTrue(narrow);
}

TEST_F(Suggest, ANarrowIndexIsNotDividedByAWideParameter) {
  const Json narrow =
      titled(suggestions(R"(__global__ void k(float *p, size_t w, size_t h, size_t c) {
    size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
    size_t x = i % w, y = i / w % h, z = i / (w * h) % c, n = i / (w * h * c);
    p[i] = p[((n * h + y) * w + x) * c + z]; })",
                         "--arch 90 --kernel k"),
             "32 bits");
  EXPECT_THAT(narrow["patch"].text(),
              HasSubstr("x = i % unsigned(w), y = i / unsigned(w) % unsigned(h)"));
  expectTrue(narrow);
}

TEST_F(Suggest, AGoalIsMetWithoutASpillOrSaidToBeOutOfReach) {
  sandbox.write("k.cu", caseText("arch_regression.cu"));
  const Json reached = sandbox
                           .cuspill("suggest k.cu --arch 90 --kernel mlp_bounded --max-registers "
                                    "40 --budget 6 --format json")
                           .json()["suggestions"][0];
  EXPECT_LE(reached["after"]["registers"].number(), 40);
  EXPECT_EQ(reached["after"]["spill_store_bytes"].number(), 0);
  sandbox.write("k.cu", caseText("unroll.cu"));
  const Result result =
      sandbox.cuspill("suggest k.cu --arch 90 --kernel unroll_96 --max-registers 32 --budget 6");
  EXPECT_THAT(result.err,
              HasSubstr("no change brings 'unroll_96' to 32 registers without a spill"));
  EXPECT_THAT(result.out, AllOf(StartsWith("Tried for 'unroll_96' on sm_90:\n"),
                                HasSubstr("to __maxnreg__(32)\n      registers 64 → 32, spill "),
                                HasSubstr("; it does not reach the goal\n"),
                                testing::EndsWith("There is no change to suggest.\n")));
}

TEST_F(Suggest, ApplyKeepsEncodingLineEndsAndPermissions) {
  const std::string text =
      byteOrderMark.str() + "// caf\xE9\r\n" + replaceAll(caseText("local_array.cu"), "\n", "\r\n");
  expectTrue(suggestions(text)[0]);
  sandbox.shell("chmod 640 k.cu");
  EXPECT_THAT(sandbox.cuspill("suggest k.cu --arch 90 --apply").err, HasSubstr("applied 1: "));
  const std::string after = sandbox.read("k.cu");
  EXPECT_THAT(after, StartsWith(text.substr(0, 80)));
  EXPECT_EQ(StringRef(after).count('\n'), StringRef(after).count("\r\n"));
  EXPECT_EQ(sandbox.shell("stat -c %a k.cu"), "640\n");
  EXPECT_THAT(sandbox.check("k.cu --arch 90").checks(), IsEmpty());
}

TEST_F(Suggest, ApplyMakesAnUnsafeChangeOnlyByItsNumberAndOnlyAsItWasListed) {
  const std::string source =
      "__global__ void k(float *v) { v[threadIdx.x] = pow(v[threadIdx.x] * 0.3, 2.2); }\n";
  const std::string command = "suggest k.cu --arch 90 --kernel k --apply";
  const int number =
      titled(suggestions(source, "--arch 90 --kernel k"), "literals")["number"].number();
  sandbox.cuspill(command);
  EXPECT_THAT(sandbox.read("k.cu"), HasSubstr("0.3, 2.2)"));
  sandbox.write("k.cu", "// edited\n" + source);
  const Result refused = sandbox.cuspill(formatted("{0}={1}", command, number));
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("is not the one that was listed"));
  EXPECT_EQ(sandbox.cuspill(formatted("{0} {1}", command, number)).status, 0);
  EXPECT_THAT(sandbox.read("k.cu"), HasSubstr("0.3f, 2.2f)"));
}

TEST_F(Suggest, ApplyRefusesAFileThatChangesDuringTheSearch) {
  sandbox.write("k.cu", caseText("call.cu"));
  const std::string nvcc = sandbox.wrapNvcc(
      formatted(R"(case "$*" in *' {0}') ;; *-ptx*) echo '// edited' >> '{0}' ;; esac)",
                sandbox.path("k.cu")));
  const Result result = sandbox.cuspill("suggest k.cu --arch 90 --apply --nvcc " + nvcc);
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("k.cu has changed since it was compiled"));
  EXPECT_THAT(sandbox.read("k.cu"), StartsWith(caseText("call.cu")));
}

TEST_F(Suggest, WhatSpillsLeastInLoopsComesFirst) {
  const Json found = suggestions(
      withChurn(
          R"(__global__ void __launch_bounds__(1024, 2) k(float *d, int n) { churn<48>(d, n); })"),
      "--arch 90 --budget 12");
  std::vector<int> inLoops;
  for (const Json &each : found.all("effect", "keeps-meaning"))
    inLoops.push_back(each["targets"][0]["after"]["spill_instructions"]["in_loops"].number());
  ASSERT_THAT(inLoops, SizeIs(testing::Gt(1)));
  EXPECT_TRUE(llvm::is_sorted(inLoops));
  EXPECT_GT(found[0]["targets"][0]["before"]["spill_instructions"]["in_loops"].number(),
            inLoops.back());
}

TEST_F(Suggest, SetmaxnregGetsAnotherSplitAndKeepsItsBound) {
  const Json found =
      advice(caseText("machine-code/setmaxnreg_producer.cu"), "--arch 90a --budget 8");
  const Json split = found["suggestions"][0];
  EXPECT_THAT(split["title"].text(),
              StartsWith("Change the setmaxnreg counts from 24 and 240 to "));
  EXPECT_EQ(split["effect"].text(), "keeps-meaning");
  EXPECT_EQ(split["after"]["spill_store_bytes"].number(), 0);
  expectTrue(split);
  for (const char *list : {"suggestions", "tried"})
    EXPECT_THAT(found[list].texts("title"),
                Each(AllOf(Not(HasSubstr("__launch_bounds__")), Not(HasSubstr("shared")))));
  sandbox.cuspill("suggest k.cu --arch 90a --budget 8 --apply");
  EXPECT_THAT(sandbox.check("k.cu --arch 90a").checks(), IsEmpty());
}

TEST_F(Suggest, BoundsThatAreATemplateArgumentAreChangedThere) {
  sandbox.shell(formatted("cp -r '{0}'/* .", sourcePath("tests/cases/frameworks")));
  sandbox.write(".cuspill.yaml", "exclude: [third_party]");
  const Json found = suggestions(sandbox.read("bounds.cu"),
                                 "--arch 90 --budget 4 --kernel direct -- --extended-lambda");
  const Json change = titled(found, "<1024, 2> at line 12 to <1024, 1>");
  EXPECT_THAT(
      change["patch"].text(),
      HasSubstr("+  loops::parallel_for(\"direct\", loops::Range<loops::LaunchBounds<1024, 1>>"));
  EXPECT_EQ(change["effect"].text(), "needs-promise");
  EXPECT_EQ(change["after"]["spill_store_bytes"].number(), 0);
  EXPECT_NE(change["changed_kernels"][0]["signature_after"].text(),
            change["changed_kernels"][0]["signature"].text());
}

TEST_F(Suggest, AHeadersKernelIsChangedInTheHeaderAndSarifHasTheFix) {
  sandbox.write("include/k.cuh", caseText("local_array.cu"));
  expectTrue(suggestions("#include \"include/k.cuh\"\n")[0]);
  const Json fix = sandbox.cuspill("check k.cu --arch 90 --suggest --format sarif")
                       .json()["runs"][0]["results"][0]["fixes"][0];
  EXPECT_THAT(fix["description"]["text"].text(), HasSubstr("stack 64 → 0"));
  EXPECT_EQ(fix["artifactChanges"][0]["artifactLocation"]["uri"].text(), "include/k.cuh");
}

} // namespace

} // namespace cuspill::test
