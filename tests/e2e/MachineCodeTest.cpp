// The cases whose answers need the SASS or a compiler's message. Each file's first lines say what
// is right.

#include "project/FindNvdisasm.h"
#include "tests/support/Sandbox.h"

#include <llvm/ADT/StringExtras.h>

#include <set>

namespace cuspill::test {
namespace {

class SassCases : public testing::Test {
protected:
  SassCases() {
    sandbox.shell(formatted("cp -r '{0}'/* .", sourcePath("tests/cases/machine-code")));
  }

  Result check(StringRef file, StringRef flags = "") const {
    return sandbox.check(formatted("{0} --arch 90a -- {1}", file, flags));
  }

  Sandbox sandbox;
};

/// "21: setmaxnreg caps this branch…" for a finding or a note.
std::string said(const Json &each) {
  return formatted("{0}: {1}", each["line"].number(), each["message"].text());
}

Strings allSaid(const std::vector<Json> &list) {
  Strings lines;
  llvm::transform(list, std::back_inserter(lines), said);
  return lines;
}

Strings notesOf(const Json &finding) { return allSaid(finding["notes"].items()); }

Strings findingsOf(const Result &result, StringRef check) {
  return allSaid(result.json()["findings"].all("check", check));
}

testing::Matcher<std::string> at(unsigned line, const std::string &text) {
  return AllOf(testing::StartsWith(formatted("{0}: ", line)), HasSubstr(text));
}

constexpr StringRef spill = "cuspill-register-spill";
constexpr StringRef warning = "cuspill-compiler-warning";
constexpr StringRef stack = "cuspill-stack-size";

TEST_F(SassCases, TheKernelThatSpillsInItsLoopComesFirst) {
  const Result result = check("hot_cold.cu");
  const Json cold = result.target("cold", "sm_90a");
  const Json hot = result.target("hot", "sm_90a");
  EXPECT_GT(cold["measured"]["spill_store_bytes"].number(),
            hot["measured"]["spill_store_bytes"].number());
  EXPECT_EQ(cold["spill_instructions"]["in_loops"].number(), 0);
  EXPECT_THAT(findingsOf(result, spill),
              ElementsAre(at(12, "in the loop at line 17"), at(2, "accesses in a loop")));
  EXPECT_EQ(hot["spilled"][0]["name"].text(), "v");
  EXPECT_EQ(hot["spilled"][0]["line"].number(), 13);
  EXPECT_EQ(hot["spilled"][0]["loop_depth"].number(), 1);
  EXPECT_EQ(cold["spilled"].the("role", "variable")["name"].text(), "keep");
  EXPECT_EQ(cold["spilled"][0]["loop_depth"].number(), 0);
  for (const Json &target : {hot, cold}) {
    int bytes = 0;
    for (const Json &value : target["spilled"].items())
      bytes += value["bytes"].number();
    EXPECT_EQ(bytes, target["measured"]["spill_store_bytes"].number());
  }
  const std::string table = sandbox.cuspill("check hot_cold.cu --arch 90a --").out;
  EXPECT_LT(table.find("\n  hot "), table.find("\n  cold "));

  sandbox.write(".cuspill.yaml", "thresholds: {spill-loop-depth: 1}");
  EXPECT_THAT(findingsOf(check("hot_cold.cu"), spill), ElementsAre(HasSubstr("'hot'")));
}

/// For each function of `nvdisasm -bbcfg`, its accesses to local memory, and those of them whose
/// block can reach itself. It shares no code with cuspill's reader.
std::multiset<std::pair<int, int>> accessesInGraph(StringRef dot) {
  std::multiset<std::pair<int, int>> counts;
  for (const StringRef function : llvm::drop_begin(llvm::split(dot, "subgraph"))) {
    std::map<StringRef, int> accesses;
    std::multimap<StringRef, StringRef> edges;
    StringRef block;
    for (const StringRef line : linesOf(function)) {
      const StringRef name = line.split('"').second.split('"').first;
      if (line.starts_with("[label"))
        accesses[block] = static_cast<int>(line.count("STL") + line.count("LDL"));
      else if (line.contains(" -> "))
        edges.emplace(name, line.split(" -> \"").second.split('"').first);
      else
        block = name;
    }
    std::pair<int, int> count;
    for (const auto &[start, number] : accesses) {
      std::set<StringRef> reached;
      for (std::vector<StringRef> pending{start}; !pending.empty();) {
        const auto next = llvm::make_range(edges.equal_range(pending.back()));
        pending.pop_back();
        for (const auto &edge : next)
          if (reached.insert(edge.second).second)
            pending.push_back(edge.second);
      }
      count = {count.first + number, count.second + (reached.contains(start) ? number : 0)};
    }
    counts.insert(count);
  }
  return counts;
}

TEST_F(SassCases, LoopCountsAgreeWithNvdisasmsOwnGraph) {
  sandbox.write("all.cu", "#include \"hot_cold.cu\"\n#include \"declared_in_loop.cu\"\n");
  for (const std::string &nvcc : {must(defaultNvcc()), toolFrom("CUSPILL_TEST_NVCC")}) {
    const Strings nvdisasm = findNvdisasm(must(probeToolchain({.compiler = nvcc})),
                                          Installation::ofExecutable(executable()));
    ASSERT_THAT(nvdisasm, Not(IsEmpty())) << nvcc;
    for (const StringRef arch : {"80", "120"}) {
      const Result result = sandbox.check(formatted("all.cu --arch {0} --nvcc {1} --", arch, nvcc));
      std::multiset<std::pair<int, int>> reported;
      for (const Json &kernel : result.json()["kernels"].items()) {
        const Json counts = kernel["targets"][0]["spill_instructions"];
        reported.emplace(counts["total"].number(), counts["in_loops"].number());
      }
      ASSERT_THAT(reported, SizeIs(3));
      EXPECT_EQ(
          reported,
          accessesInGraph(sandbox.shell(formatted(
              "PATH=$(dirname {0}):$PATH; {0} -cubin -arch=sm_{1} all.cu && {2} -bbcfg all.cubin",
              nvcc, arch, nvdisasm.front()))))
          << nvcc << " " << arch.str();
    }
  }
}

TEST_F(SassCases, WithoutClangAValueHasALineAndNoName) {
  const Json value =
      sandbox.check("hot_cold.cu --arch 90 --measure-only --").target("hot")["spilled"][0];
  EXPECT_TRUE(value["name"].isNull());
  EXPECT_THAT(value["line"].number(), testing::AnyOf(15, 19));
}

TEST_F(SassCases, WithoutNvdisasmItSaysSoOnceAndEstimates) {
  sandbox.environment["CUSPILL_NVDISASM"] = "none";
  const Result result = check("hot_cold.cu declared_in_loop.cu");
  EXPECT_EQ(StringRef(result.err).count("cuda-nvdisasm="), 1U) << result.err;
  const Json hot = result.target("hot", "sm_90a");
  EXPECT_TRUE(hot["spill_instructions"]["in_loops"].isNull());
  EXPECT_TRUE(hot["spilled"].isNull());
  EXPECT_THAT(result.out, AllOf(HasSubstr("(an estimated "), Not(HasSubstr("a measured "))));
  EXPECT_THAT(sandbox.cuspill("explain hot_cold.cu --arch 90a --kernel hot --").out,
              HasSubstr("Estimated live registers"));
}

TEST_F(SassCases, NvdisasmRunsOnlyForAFindingAndExplainReusesTheCheck) {
  const auto logOf = [&](StringRef command) {
    return sandbox.cuspill(formatted("{0} --arch 90 --verbose --", command)).err;
  };
  sandbox.write("clean.cu", "__global__ void k(int *p) { *p = 1; }");
  EXPECT_THAT(logOf("check clean.cu"), Not(HasSubstr("nvdisasm")));
  EXPECT_THAT(logOf("check hot_cold.cu"), HasSubstr(" -plr "));
  EXPECT_THAT(
      logOf("explain hot_cold.cu"),
      AllOf(Not(HasSubstr(" -plr ")), Not(HasSubstr("cache miss")), Not(HasSubstr("ptxas -v"))));
}

TEST_F(SassCases, AKernelWhoseFiguresAreReusedIsAssembledForExplain) {
  sandbox.write("k.cu", "__global__ void a(int *p) {\n  int kept = p[0];\n  p[p[1]] = kept; }\n");
  check("k.cu");
  sandbox.edit("k.cu", "kept; }", "kept; }\n__global__ void b(int *p) { *p = 2; }");
  check("k.cu");
  EXPECT_THAT(sandbox.cuspill("explain k.cu --arch 90a --kernel a --").out,
              HasSubstr("Measured live registers"));
}

TEST_F(SassCases, AnArrayThatDiesInEachIterationIsNotLiveAcrossTheLoop) {
  for (const StringRef mode : {"", "--estimate-only"})
    EXPECT_THAT(notesOf(check("declared_in_loop.cu " + mode.str()).finding(spill)),
                AllOf(Contains(at(4, "of 't' are live at line")), Each(Not(HasSubstr("across")))));
}

TEST_F(SassCases, VariablesThatShareASlotEachHaveTheirOwnLines) {
  const auto findings = check("shared_slot.cu").json()["findings"].items();
  ASSERT_THAT(allSaid(findings), ElementsAre(at(6, "'weights'"), at(11, "'totals'")));
  EXPECT_THAT(notesOf(findings[0]), ElementsAre(at(7, "indexed"), at(8, "here")));
  EXPECT_THAT(notesOf(findings[1]), ElementsAre(at(12, "indexed"), at(13, "here")));
}

TEST_F(SassCases, ALibraryCallThatForcesMemoryIsPointedAt) {
  const Json finding = check("curand_frame.cu").finding("cuspill-local-array");
  EXPECT_THAT(said(finding), at(12, "'rng'"));
  EXPECT_THAT(notesOf(finding), Contains(at(13, "'curand_init'")));
  EXPECT_THAT(check("curand_frame.cu", "-DMENDED").checks(), IsEmpty());
}

TEST_F(SassCases, TheProducerIsBlamedForItsOwnSpill) {
  for (const StringRef mode : {"", "--estimate-only"}) {
    const std::string file = "setmaxnreg_producer.cu " + mode.str();
    EXPECT_THAT(notesOf(check(file).finding(spill)),
                AllOf(Contains(at(21, "setmaxnreg caps this branch at 24 registers")),
                      Contains(at(22, "'cursor'")), Each(Not(HasSubstr("'acc'")))));
    EXPECT_THAT(check(file, "-DMENDED").checks(), IsEmpty());
  }
}

TEST_F(SassCases, BudgetsThatExceedTheBlockAreAnError) {
  const Result result = check("setmaxnreg_producer.cu", "-DOVERDRAWN");
  EXPECT_EQ(result.status, 1);
  const Json finding = result.finding("cuspill-launch-failure");
  EXPECT_THAT(said(finding), at(24, "68608 registers, and the block has 64512"));
  EXPECT_THAT(notesOf(finding), ElementsAre(HasSubstr("56 + 240 + 240")));
}

TEST_F(SassCases, ACalleeAtItsOwnCapReallySpills) {
  const Json finding = check("localmax.cu", "-rdc=true").finding(spill);
  EXPECT_THAT(notesOf(finding), AllOf(Contains(at(3, "__local_maxnreg__(32) caps its callee 'f'")),
                                      Contains(at(2, "'a' is spilled"))));
}

TEST_F(SassCases, OptionsOfPtxasAreNamedAsTheCapsOrigin) {
  sandbox.write("k.cu",
                "#include \"churn.h\"\n__global__ void k(float *d, int n) { churn<150>(d, n); }");
  EXPECT_THAT(notesOf(check("k.cu", "-Xptxas -maxntid=1024").finding(spill)),
              Contains(HasSubstr("-Xptxas -maxntid=1024 caps it at 64 registers")));
  EXPECT_THAT(notesOf(check("k.cu", "-Ofc=min").finding(spill)), Contains(HasSubstr("-Ofc")));
}

TEST_F(SassCases, AnIgnoredSetmaxnregIsReportedWithItsCure) {
  const Json finding = check("setmaxnreg_ignored.cu").finding(warning);
  EXPECT_THAT(said(finding), at(10, "ptxas ignores setmaxnreg in 'roles'"));
  EXPECT_THAT(notesOf(finding), ElementsAre(at(8, "__launch_bounds__(384, 1)")));
  // The message names no kernel, so it must not be lost when an unchanged kernel is not assembled.
  sandbox.edit("setmaxnreg_ignored.cu", "void go(", "__global__ void other() {}\nvoid go(");
  EXPECT_THAT(check("setmaxnreg_ignored.cu").finding(warning)["kernels"].texts(),
              ElementsAre("roles"));
  EXPECT_THAT(check("setmaxnreg_ignored.cu", "-DMENDED").checks(), IsEmpty());
}

TEST_F(SassCases, SerialisedWgmmaIsReportedWithItsCause) {
  const Result result = check("wgmma_serial.cu");
  EXPECT_THAT(findingsOf(result, warning), ElementsAre(at(17, "'wide_tile' for want of registers"),
                                                       at(36, "'chatty' because a function call")));
  EXPECT_THAT(notesOf(result.json()["findings"].all("check", warning).front()),
              AllOf(Contains(at(12, "caps it at 168")), Contains(at(13, "'acc'"))));
  const Result mended = check("wgmma_serial.cu", "-DMENDED");
  EXPECT_THAT(mended.checks(), IsEmpty());
  // Three accumulators of 64 registers, each counted once.
  EXPECT_NEAR(mended.target("wide_tile", "sm_90a")["estimate"]["demand"].number(), 200, 15);
}

TEST_F(SassCases, ADroppedHostCallIsReportedOnlyForAKernelThatReachesIt) {
  sandbox.edit("dropped_code.cu", "__global__",
               "__global__ void bystander(int *p) { *p = 1; } __global__");
  const Json finding = check("dropped_code.cu").finding(warning);
  EXPECT_THAT(said(finding), at(5, "host function 'std::multiplies<float>::operator()'"));
  EXPECT_THAT(finding["kernels"].texts(), ElementsAre("blend"));
  EXPECT_THAT(check("dropped_code.cu", "--expt-relaxed-constexpr").checks(), IsEmpty());

  sandbox.edit("dropped_code.cu", "combine<std::multiplies<float>>(a[i], b[i]);", "a[i];");
  sandbox.edit("dropped_code.cu", "__global__",
               "float onHost() { return combine<std::plus<float>>(1, 2); } __global__");
  EXPECT_THAT(check("dropped_code.cu").checks(), IsEmpty());
}

TEST_F(SassCases, AHostCallInTheHostsInstantiationOfATemplateIsNotTheKernels) {
  sandbox.write("k.cu", R"(struct OnHost { float operator()(float x) const { return x + 1; } };
    struct OnDevice { __device__ float operator()(float x) const { return x + 2; } };
    template <class F> __host__ __device__ float apply(F f, float x) { return f(x); }
    __global__ void k(float *d) { d[0] = apply(OnDevice{}, d[1]); }
    float host() { return apply(OnHost{}, 1.f); })");
  EXPECT_THAT(check("k.cu").checks(), IsEmpty());
}

TEST_F(SassCases, ASpilledArrayIsNotNamedAfterTheScalarThatReadsIt) {
  for (const char *fill :
       {"re[i] = d[i * 64 + threadIdx.x] * 3; im[i] = d[i * 96 + threadIdx.x] * 5;",
        "__sincosf(d[i * 64 + threadIdx.x], &re[i], &im[i]);"}) {
    sandbox.write("k.cu", formatted(R"(__global__ void __maxnreg__(32) k(float *d, int n) {{
      float re[20], im[20];
      _Pragma("unroll") for (int i = 0; i < 20; i++) {{
        {0}
      }
      _Pragma("unroll 1") for (int s = 0; s < n; s++) {{
        float sum = d[s];
        _Pragma("unroll") for (int i = 0; i < 20; i++) sum = sum * re[i] + im[i];
        d[s] = sum;
      }
    })",
                                    fill));
    const Json costliest = check("k.cu").target("k", "sm_90a")["spilled"][0];
    EXPECT_LE(costliest["line"].number(), 4) << fill;
  }
}

TEST_F(SassCases, UnboundedStacksAreReportedAtTheirCalls) {
  const Result result = check("recursion_stack.cu");
  EXPECT_THAT(findingsOf(result, stack),
              ElementsAre(at(8, "'eval' is recursive"), at(20, "'flux'"), at(23, "alloca")));
  EXPECT_THAT(notesOf(result.json()["findings"].all("check", stack).front()),
              ElementsAre(at(9, "unbounded too"), HasSubstr("each level takes")));
  EXPECT_FALSE(result.target("apply", "sm_90a")["stack_bounded"].boolean());
  EXPECT_TRUE(result.target("make", "sm_90a")["stack_bounded"].boolean());
  EXPECT_THAT(check("recursion_stack.cu", "-DMENDED").checks(), IsEmpty());
}

TEST_F(SassCases, ALargeFrameSaysWhatItReservesAndOneOverTheLimitCannotStart) {
  const Result large = check("huge_frame.cu");
  EXPECT_EQ(large.status, 0);
  EXPECT_THAT(findingsOf(large, stack), ElementsAre(at(8, "66 GiB")));
  const Result over = check("huge_frame.cu", "-DWORDS=160000");
  EXPECT_EQ(over.status, 1);
  EXPECT_THAT(findingsOf(over, "cuspill-launch-failure"), ElementsAre(at(16, "512 KiB")));
  EXPECT_THAT(check("huge_frame.cu", "-DMENDED").checks(), IsEmpty());
}

TEST_F(SassCases, ASpillThatMovesIntoALoopIsARegressionIfTheBaselineHasTheFigure) {
  const std::string both = sandbox.read("hot_cold.cu");
  const size_t second = both.rfind("__global__");
  sandbox.write("k.cu", replaceAll(both.substr(0, second), " cold(", " k("));
  ASSERT_EQ(sandbox.cuspill("baseline k.cu --arch 90 -o b.yaml --").status, 0);
  sandbox.write("k.cu", replaceAll(both.substr(second), " hot(", " k("));
  sandbox.write(".cuspill.yaml", "tolerances: {occupancy: 100}");
  const Result moved = sandbox.check("k.cu --arch 90 --baseline b.yaml --");
  EXPECT_EQ(moved.status, 1);
  EXPECT_THAT(said(moved.finding("cuspill-regression")), HasSubstr("spill accesses in loops 0 → "));
  EXPECT_THAT(notesOf(moved.finding("cuspill-regression")), Contains(at(2, "'v' is spilled")));

  sandbox.shell("sed -i /spill_instructions_in_loops/d b.yaml");
  EXPECT_EQ(sandbox.check("k.cu --arch 90 --baseline b.yaml --").status, 0);
}

TEST_F(SassCases, DroppedCodeIsARegressionAndNoImprovement) {
  const std::string dropped = sandbox.read("dropped_code.cu");
  sandbox.edit("dropped_code.cu", "Op()(a, b)", "a * b");
  sandbox.commit();
  sandbox.write("dropped_code.cu", dropped);
  const Result result = sandbox.check("dropped_code.cu --arch 90 --against HEAD --");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(said(result.finding("cuspill-regression")), at(5, "1 new compiler warning"));
  EXPECT_THAT(result.json()["baseline"]["changes"].texts("status"), ElementsAre("worse"));

  ASSERT_EQ(sandbox.cuspill("baseline dropped_code.cu --arch 90 -o b.yaml --").status, 0);
  EXPECT_THAT(sandbox.check("dropped_code.cu --arch 90 --baseline b.yaml --").checks(), IsEmpty());
}

TEST_F(SassCases, ANewPrintfIsWhereItsRegressionIs) {
  sandbox.edit("verbose_assert.cu", "#ifdef MENDED", "#if 1");
  sandbox.commit();
  sandbox.edit("verbose_assert.cu", "#if 1", "#if 0");
  const Json finding =
      sandbox.check("verbose_assert.cu --arch 90 --against HEAD --").finding("cuspill-regression");
  EXPECT_EQ(finding["line"].number(), 21);
  EXPECT_THAT(notesOf(finding), Contains(at(21, "this printf is new")));
}

TEST_F(SassCases, NewRecursionAndNewBudgetsAreNotKnownFromABaseline) {
  sandbox.write(
      "k.cu",
      "#define MENDED\n#include \"recursion_stack.cu\"\n#include \"setmaxnreg_producer.cu\"\n");
  sandbox.commit();
  sandbox.edit("k.cu", "MENDED", "OVERDRAWN");
  const Result result = sandbox.check("k.cu --arch 90a --against HEAD --");
  EXPECT_THAT(findingsOf(result, stack), Contains(HasSubstr("'apply'")));
  EXPECT_THAT(findingsOf(result, "cuspill-launch-failure"), ElementsAre(HasSubstr("hangs")));
}

TEST_F(SassCases, ShardsKeepWhatTheSassShows) {
  const std::string files = "hot_cold.cu setmaxnreg_producer.cu recursion_stack.cu --arch 90a";
  for (const unsigned shard : {1, 2})
    sandbox.check(formatted("{0} --shard {1}/2 -o {1}.json --", files, shard));
  EXPECT_EQ(sandbox.cuspill("merge 1.json 2.json --format json").out,
            sandbox.check(files + " --").out);
}

TEST_F(SassCases, ExplainLeadsWithTheAnswerAndMarksTheSass) {
  const std::string brief = sandbox.cuspill("explain hot_cold.cu --arch 90 --kernel hot --").out;
  const std::vector<StringRef> lines = linesOf(brief);
  ASSERT_THAT(lines, SizeIs(AllOf(testing::Gt(10), testing::Le(40))));
  EXPECT_THAT(lines[1].str(), HasSubstr("in the loop at line 17"));
  EXPECT_THAT(lines[2].str(), HasSubstr("__launch_bounds__(1024) caps it at 64 registers"));
  EXPECT_THAT(lines[5].str(), HasSubstr("line 13: 'v', stored and reloaded in the loop"));

  const std::string sass =
      sandbox.cuspill("explain hot_cold.cu --arch 90 --kernel hot --sass --").out;
  EXPECT_THAT(sass, AllOf(HasSubstr("loop at line 17, depth 1"), HasSubstr("// line 19: for (")));
  const Json counts = sandbox.check("hot_cold.cu --arch 90 --").target("hot")["spill_instructions"];
  EXPECT_EQ(StringRef(sass).count("<- spill "), static_cast<size_t>(counts["total"].number()));
  EXPECT_EQ(llvm::count_if(linesOf(sass),
                           [](StringRef line) {
                             return line.starts_with("  |") && line.contains("<- spill ");
                           }),
            counts["in_loops"].number());
}

} // namespace
} // namespace cuspill::test
