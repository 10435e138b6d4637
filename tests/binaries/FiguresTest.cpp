// The figures of compiled files, against `ptxas -v`, nvlink and cuobjdump.

#include "tests/binaries/Built.h"

#include <llvm/Support/Regex.h>

namespace cuspill::test {
namespace {

TEST(BinaryFigures, EqualPtxasInEveryContainer) {
  const RingProject project;
  std::string all = ringSource;
  for (const char *name : {"local_array.cu", "unroll.cu", "call.cu", "math.cu", "occupancy.cu",
                           "wide_index.cu", "arch_regression.cu"})
    all += formatted("#include \"{0}\"\n", sourcePath("tests/cases/") + name);
  project.write("all.cu", all + "int main() {}\n");
  const std::vector<Row> expected = ptxasRows(project, "-arch=sm_90 all.cu");
  ASSERT_TRUE(llvm::any_of(expected, [](const Row &row) { return row[2] > 0; }));
  project.shell("mkdir kept");
  project.nvcc("-arch=sm_90 -Xcompiler -fPIC -c all.cu -o k.o --keep --keep-dir kept");
  project.shell(
      "cp kept/*.cubin cubin; cp kept/*.fatbin fatbin; cp kept/*.ptx ptx; ar rcs k.a k.o; "
      "gzip -c cubin > cubin.gz; (sha1sum cubin | head -c 40; cat cubin) > cupy");
  project.nvcc("-arch=sm_90 -shared k.o -o k.so");
  project.nvcc("-arch=sm_90 k.o -o program");
  project.nvcc("-arch=sm_90 -fatbin -Xfatbin -compress-all kept/*.ptx -o zstd");
  project.nvcc("-arch=sm_90 -fatbin -Xfatbin -compress-all,-compress-mode=speed kept/*.ptx -o lz4");
  project.pack("k.whl", "k.so ring.cu");
  project.pack("k.tar.bz2", "k.a", "cjf", "gnutar");
  project.pack("pkg.tar.zst", "ring.cu k.so", "cf", "gnutar --zstd");
  project.pack("k.conda", "pkg.tar.zst");
  for (const char *file : {"cubin", "fatbin", "ptx", "cubin.gz", "cupy", "zstd", "lz4", "k.o",
                           "k.a", "k.so", "program", "k.whl", "k.tar.bz2", "k.conda"}) {
    const Result result = project.check(file);
    EXPECT_EQ(result.status, 0) << file << result.err;
    EXPECT_EQ(reportedRows(result, "sm_90"), expected) << file;
  }
}

TEST(BinaryFigures, EqualPtxasOnEachArchitectureAndToolkit) {
  const RingProject project;
  const std::string second = toolFrom("CUSPILL_TEST_NVCC");
  for (const auto &[nvcc, arch] : {std::pair<std::string, std::string>("$NVCC", "sm_75"),
                                   {"$NVCC", "sm_80"},
                                   {"$NVCC", "sm_90a"},
                                   {"$NVCC", "sm_100f"},
                                   {"$NVCC", "sm_120"},
                                   {second, "sm_70"},
                                   {second, "sm_90a"},
                                   {second, "sm_100a"},
                                   {second, "sm_120"}}) {
    const std::vector<Row> expected = ptxasRows(project, "ring.cu -arch=" + arch, nvcc);
    project.shell("cp \"$TMPDIR/oracle.cubin\" k.cubin");
    EXPECT_EQ(reportedRows(project.check("k.cubin"), arch), expected) << nvcc << " " << arch;
  }
}

TEST(BinaryFigures, LeaveOutTheSpillsOfMathRoutinesAsPtxasDoes) {
  const RingProject project;
  const std::vector<Row> expected =
      ptxasRows(project, "-arch=sm_80 -maxrregcount=32 " + sourcePath("bench/corpus/physics.cu"));
  project.shell("cp \"$TMPDIR/oracle.cubin\" k.cubin");
  EXPECT_EQ(reportedRows(project.check("k.cubin"), "sm_80"), expected);
}

TEST(BinaryFigures, ADeviceLinkHasTheFiguresThatCuobjdumpPrints) {
  const RingProject project;
  project.write("leaf.cu", "__device__ float leaf(float *p, int n) {\n"
                           "  float a[200];\n  for (int i = 0; i < n; ++i) a[i] = p[i];\n"
                           "  return a[int(*p)];\n}\n");
  project.write("main.cu",
                "__device__ float leaf(float *, int);\n"
                "__global__ void caller(float *p, int n) { *p = leaf(p, n); }\nint main() {}\n");
  const std::string cuobjdump = joinPath(parentOf(toolFrom("CUSPILL_TEST_NVCC")), "cuobjdump");
  for (const std::string mode : {"", "-dlto "}) {
    project.shell(formatted(
        "'{0}' -arch=sm_80 {1}-dc main.cu leaf.cu && '{0}' -arch=sm_80 {1}main.o leaf.o -o program",
        toolFrom("CUSPILL_TEST_NVCC"), mode));
    const std::string listing = project.shell(formatted("'{0}' -res-usage program", cuobjdump));
    llvm::SmallVector<StringRef> match;
    ASSERT_TRUE(llvm::Regex("callerPfi:\n +REG:([0-9]+) STACK:([0-9]+)").match(listing, &match))
        << listing;
    const Json target = project.check("program").target("caller", "sm_80");
    EXPECT_EQ(target["stage"].text(), "final");
    EXPECT_EQ(std::to_string(target["measured"]["registers"].number()), match[1]);
    EXPECT_EQ(std::to_string(target["measured"]["stack_bytes"].number()), match[2]);
    EXPECT_GE(target["measured"]["stack_bytes"].number(), 800);
    EXPECT_THAT(project.check("main.o").err,
                HasSubstr(mode.empty() ? "relocatable code" : "LTO-IR"));
  }
}

TEST(BinaryFigures, WhatAnOldCubinDoesNotRecordIsUnknown) {
  const RingProject project;
  project.shell(
      formatted("'{0}' -cubin -arch=sm_90 ring.cu", toolFrom("CUSPILL_TEST_OLDEST_NVCC")));
  const Result result = project.check("ring.cubin");
  const Json ring = result.target("ring");
  EXPECT_EQ(ring["toolkit"].text(), "12.0");
  EXPECT_GT(ring["measured"]["stack_bytes"].number(), 0);
  for (const Json &unknown :
       {ring["measured"]["spill_store_bytes"], ring["measured"]["spill_load_bytes"],
        ring["spill_instructions"]["total"], ring["in_memory"], ring["stack_bounded"]})
    EXPECT_TRUE(unknown.isNull());
  EXPECT_EQ(rowOf(result.target("tile")["measured"])[4], 400);
  EXPECT_THAT(result.err, HasSubstr("it may spill"));
  EXPECT_THAT(project.cuspill("explain ring.cubin --kernel ring").out,
              AllOf(HasSubstr("does not record whether it"), Not(HasSubstr("no spill"))));
  ASSERT_EQ(project.cuspill("baseline ring.cubin -o base.yaml").status, 0);
  EXPECT_TRUE(project.check("ring.cubin --baseline base.yaml")
                  .json()["baseline"]["changes"]
                  .items()
                  .empty());
}

TEST(BinaryFigures, NeedNoToolkitAndHaveBoundsAndOccupancy) {
  RingProject project;
  project.nvcc("-c -arch=sm_90 ring.cu");
  project.shell("rm ring.cu");
  project.environment["PATH"] = "/nonexistent";
  const Result result = project.check("ring.o --verbose");
  const Json ring = result.target("ring");
  EXPECT_EQ(ring["launch_bounds"]["max_threads"].number(), 1024);
  EXPECT_EQ(ring["register_cap"].number(), 32);
  EXPECT_EQ(ring["occupancy"]["percent"].number(), 100);
  EXPECT_TRUE(result.finding("cuspill-register-spill")["line"].isNull());
  EXPECT_THAT(result.err, AllOf(Not(HasSubstr("nvcc")), Not(HasSubstr("ptxas"))));
}

TEST(BinaryFigures, JitAssemblesThePtxUnderItsCapAndTheReportSaysWhereItRuns) {
  const RingProject project;
  project.edit("ring.cu", "__launch_bounds__(1024, 2)", "");
  project.nvcc("-c -arch=sm_80 -maxrregcount=40 ring.cu");
  const Result result = project.check("ring.o --jit sm_120");
  EXPECT_EQ(reportedRows(result, "sm_120"),
            ptxasRows(project, "-arch=compute_80 -code=sm_120 -maxrregcount=40 ring.cu"));
  EXPECT_TRUE(result.target("ring", "sm_120")["jit"].boolean());
  const Json file = result.json()["binaries"][0];
  EXPECT_THAT(file["runs_on"].texts(), ElementsAre("sm_80", "sm_86", "sm_89"));
  EXPECT_THAT(file["only_through_jit"].texts(), AllOf(Contains("sm_90"), Contains("sm_120")));
  EXPECT_THAT(file["cannot_run_on"].texts(), Contains("sm_75"));
  for (const char *lacked : {"--jit sm_75", "--arch sm_90"})
    EXPECT_EQ(project.check(std::string("ring.o ") + lacked).status, 2) << lacked;
}

} // namespace
} // namespace cuspill::test
