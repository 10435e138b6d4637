// The checks, budgets, formats and JIT caches on compiled files.

#include "tests/binaries/Built.h"

namespace cuspill::test {
namespace {

TEST(BinaryFindings, LineInformationGivesLinesLoopsAndVariables) {
  const RingProject project;
  project.nvcc("-c -lineinfo -arch=sm_90 ring.cu");
  project.nvcc("-cubin -lineinfo -arch=sm_90 ring.cu");
  const Json source = project.check("ring.cu --arch sm_90").target("ring");
  for (const char *file : {"ring.o", "ring.cubin"}) {
    const Result result = project.check(file);
    const Json spill = result.finding("cuspill-register-spill");
    EXPECT_EQ(spill["file"].text(), "ring.cu");
    EXPECT_EQ(spill["line"].number(), 4);
    EXPECT_THAT(spill["message"].text(), HasSubstr("the loop at line 8")) << file;
    EXPECT_EQ(result.target("ring")["spill_instructions"]["in_loops"].number(),
              source["spill_instructions"]["in_loops"].number());
  }
  EXPECT_EQ(project.check("ring.o").target("ring")["spilled"][0]["name"].text(), "held");
  project.shell("touch -d '1 hour' ring.cu");
  EXPECT_TRUE(project.check("ring.o").target("ring")["spilled"][0]["name"].isNull());
}

TEST(BinaryFindings, BudgetsBaselinesAndEveryFormatWork) {
  const RingProject project;
  project.nvcc("-c -arch=sm_90 -DELEMENTS=4 ring.cu");
  ASSERT_EQ(project.cuspill("baseline ring.o -o base.yaml").status, 0);
  project.nvcc("-c -arch=sm_90 ring.cu");
  for (const char *format : {"text", "json", "sarif", "markdown", "gitlab", "html"}) {
    const Result result =
        project.cuspill(std::string("check ring.o --baseline base.yaml --format ") + format);
    EXPECT_EQ(result.status, 1) << format << result.err;
    EXPECT_THAT(result.out,
                AllOf(HasSubstr("is worse than its baseline"), Not(HasSubstr("ELF\u0002"))))
        << format;
  }
  ASSERT_EQ(project.cuspill("baseline ring.o -o base.yaml").status, 0);
  EXPECT_EQ(project.check("ring.o --baseline base.yaml").status, 0);
  project.write(".cuspill.yaml", "kernels:\n  - match: tile\n    budget: {shared-bytes: 100}\n");
  EXPECT_THAT(project.check("ring.o").finding("cuspill-regression")["message"].text(),
              HasSubstr("400 bytes of shared memory"));
}

TEST(BinaryFindings, SetmaxnregCountsOnlyIfTheMachineCodeHasIt) {
  const RingProject project;
  project.write("ignored.cu", caseText("machine-code/setmaxnreg_ignored.cu"));
  project.write("kept.cu", caseText("machine-code/setmaxnreg_producer.cu"));
  project.nvcc("-c -lineinfo -gencode 'arch=compute_90a,code=[sm_90a,compute_90a]' ignored.cu");
  EXPECT_THAT(project.check("ignored.o").checks(), Not(Contains("cuspill-launch-failure")));
  project.nvcc("-cubin -arch=sm_90a kept.cu");
  EXPECT_THAT(project.cuspill("check kept.cubin").out,
              HasSubstr("setmaxnreg caps its branches at 24 and 240 registers"));
  EXPECT_THAT(project.cuspill("check kept.cubin --format sarif").out, Not(HasSubstr("line 0")));
  project.nvcc("-cubin -lineinfo -arch=sm_90a kept.cu");
  const Result traced = project.cuspill("check kept.cubin");
  EXPECT_THAT(traced.out, HasSubstr("setmaxnreg caps this branch at 24 registers"));
  EXPECT_THAT(traced.err, HasSubstr("whether the counts add up is checked only"));
}

TEST(BinaryFindings, RelocatableCodeWithLinesHasItsVariablesInMemory) {
  const RingProject project;
  project.write("bins.cu", "__global__ void count(int *p, int n) {\n  int bins[256] = {};\n"
                           "  for (int i = 0; i < n; ++i) ++bins[p[i]];\n  *p = bins[n];\n}\n");
  project.nvcc("-dc -lineinfo -arch=sm_90 bins.cu");
  EXPECT_THAT(project.check("bins.o").checks(), Contains("cuspill-local-array"));
}

TEST(BinaryFindings, WhatNeedsASourceIsRefused) {
  const RingProject project;
  project.nvcc("-c -arch=sm_90 ring.cu");
  project.commit();
  const std::string before = project.read("ring.o");
  for (const auto &[command, reason] : {std::pair("suggest ring.o", "a change of the source"),
                                        {"check ring.o --against HEAD", "cuspill diff"},
                                        {"check ring.o --estimate-only", "needs the source"},
                                        {"check ring.o --shard 1/2", "divides sources"},
                                        {"check ring.o -o ring.o", "a compiled file"}}) {
    const Result result = project.cuspill(command);
    EXPECT_EQ(result.status, 2) << command;
    EXPECT_THAT(result.err, HasSubstr(reason));
  }
  EXPECT_EQ(project.read("ring.o"), before);
}

/// The layout and the fields are those of a cache that Triton 3.6 wrote.
void addTritonVariant(const RingProject &project, StringRef hash, unsigned warps,
                      unsigned elements) {
  project.write(
      formatted("cache/{0}/scan.json", hash),
      formatted(
          R"({{"hash": "{0}", "num_warps": {1}, "num_stages": 3, "maxnreg": null, "shared": 65536, "name": "scan"})",
          hash, warps));
  const std::string stem = formatted("cache/{0}/scan", hash);
  project.nvcc(
      formatted("-ptx -lineinfo -arch=sm_90 -DELEMENTS={0} scan.cu -o {1}.ptx", elements, stem));
  project.nvcc(
      formatted("-cubin -lineinfo -arch=sm_90 -maxrregcount=32 {0}.ptx -o {0}.cubin", stem));
}

TEST(BinaryFindings, ATritonCacheHasOneFindingAtThePythonLineForAllVariants) {
  const RingProject project;
  const std::string kernel = StringRef(ringSource).split("__global__ void tile").first.str();
  project.write("scan.cu", replaceAll(kernel, "__global__ void __launch_bounds__(1024, 2) ring",
                                      "#line 2 \"model.py\"\nextern \"C\" __global__ void scan"));
  project.write("model.py", "@triton.jit\ndef scan(p, n):\n");
  addTritonVariant(project, "A", 4, 4);
  addTritonVariant(project, "B", 2, 48);
  addTritonVariant(project, "C", 8, 64);
  const Result result = project.check("--binaries cache");
  EXPECT_THAT(result.checks(), ElementsAre("cuspill-register-spill"));
  EXPECT_THAT(result.json()["kernels"].texts("name"), ElementsAre("scan", "scan", "scan"));
  const Json occupancy =
      result.json()["kernels"].the("source", "cache/A/scan.cubin")["targets"][0]["occupancy"];
  EXPECT_EQ(occupancy["block_threads"].number(), 128);
  EXPECT_EQ(occupancy["blocks_per_sm"].number(), 3);
  EXPECT_THAT(project.cuspill("check --binaries cache").out,
              AllOf(HasSubstr("model.py:2:1: warning"), HasSubstr("def scan(p, n):"),
                    HasSubstr("worst of 2 such variants"), HasSubstr("variant with num_warps=8")));
}

} // namespace
} // namespace cuspill::test
