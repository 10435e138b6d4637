// Compile databases as the real build systems write them.

#include "project/Toolchain.h"
#include "tests/support/Oracle.h"
#include "tests/support/Snippets.h"

namespace cuspill::test {
namespace {

/// It compiles only with the build's include path and macro, and spills only with its register
/// limit.
class Builds : public testing::Test {
protected:
  void SetUp() override {
    sandbox.write(
        "my include/churn.cuh",
        withChurn("template <int N> __global__ void k(float *d, int n) { churn<N>(d, n); }"));
    sandbox.write("src/k.cu",
                  "#include <churn.cuh>\ntemplate __global__ void k<SIZE>(float *, int);\n");
    sandbox.write("src/host.cpp", "int host() { return 0; }\n");
    sandbox.write("CMakeLists.txt", R"(
      cmake_minimum_required(VERSION 3.25)
      project(sample CXX CUDA)
      foreach(kind STATIC OBJECT)
        add_library(sample_${kind} ${kind} src/k.cu src/host.cpp)
        target_include_directories(sample_${kind} PRIVATE "my include")
        target_compile_definitions(sample_${kind} PRIVATE SIZE=48 NAME="a b")
        target_compile_options(sample_${kind} PRIVATE $<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-maxrregcount=32>)
      endforeach())");
  }

  void cmake(const std::string &options) const {
    sandbox.shell(
        R"(cmake -S . -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCMAKE_CUDA_COMPILER="$NVCC" )" +
        options);
  }

  /// The figures are those of a plain compile, both sides ran, and nothing was written.
  Result expectTheBuildsFigures(const std::string &arguments,
                                const Strings &archs = {"sm_86"}) const {
    const std::string before = sandbox.listing();
    const Result result = sandbox.check(arguments);
    EXPECT_EQ(sandbox.listing(), before);
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_THAT(result.json()["problems"].items(), IsEmpty());
    EXPECT_EQ(result.finding("cuspill-register-spill")["archs"].texts(), archs);
    EXPECT_EQ(result.finding("cuspill-register-spill")["file"].text(), "my include/churn.cuh");
    for (const std::string &arch : archs)
      EXPECT_EQ(
          reportedRows(result, arch),
          ptxasRows(sandbox, "src/k.cu '-Imy include' -DSIZE=48 -maxrregcount=32 -arch=" + arch));
    return result;
  }

  Sandbox sandbox;
};

TEST_F(Builds, CMakeMakefilesWithResponseFilesAndAPtxOnlyTarget) {
  cmake("-G 'Unix Makefiles' '-DCMAKE_CUDA_ARCHITECTURES=86-real;90-virtual'");
  ASSERT_THAT(sandbox.read("build/compile_commands.json"), HasSubstr("--options-file"));
  expectTheBuildsFigures("-p build", {"sm_86", "sm_90"});
}

TEST_F(Builds, CMakeNinjaThroughAHeaderAFolderAndADatabaseThatIsFound) {
  cmake("-G Ninja -DCMAKE_CUDA_ARCHITECTURES=86");
  expectTheBuildsFigures("'my include/churn.cuh' -p build");
  expectTheBuildsFigures("src -p build/compile_commands.json --arch sm_80", {"sm_80"});
  EXPECT_THAT(expectTheBuildsFigures("src/k.cu").err,
              HasSubstr("come from build/compile_commands.json"));
}

TEST_F(Builds, BehindCcacheAndSccache) {
  for (const std::string launcher : {"ccache", "sccache"}) {
    sandbox.shell("command -v " + launcher + "; rm -rf build");
    cmake("-G Ninja -DCMAKE_CUDA_ARCHITECTURES=86 -DCMAKE_CUDA_COMPILER_LAUNCHER=" + launcher);
    sandbox.shell("ninja -C build -t compdb > build/compile_commands.json");
    ASSERT_THAT(sandbox.read("build/compile_commands.json"), HasSubstr(launcher + " "));
    expectTheBuildsFigures("-p build");
  }
}

TEST_F(Builds, UseTheirOwnToolkitUnlessAnotherIsNamed) {
  const std::string own = toolFrom("CUSPILL_TEST_NVCC");
  const Toolchain other =
      must(probeToolchain({.compiler = must(defaultNvcc()), .folder = sandbox.path()}));
  const Toolchain built = must(probeToolchain({.compiler = own, .folder = sandbox.path()}));
  sandbox.edit("src/k.cu", "template",
               "static_assert(CUDART_VERSION / 1000 == __CUDACC_VER_MAJOR__);\ntemplate");
  sandbox.write(
      "build/compile_commands.json",
      formatted(
          R"([{{"directory": "..", "file": "src/k.cu", "arguments": ["{0}", "-I{1}", "-Imy include", "-DSIZE=8", "-arch=sm_90"]}])",
          own, built.includeFolders.front()));
  EXPECT_THAT(built.version,
              testing::StartsWith(sandbox.check("-p build").target("k<8>")["toolkit"].text()));
  const Result overridden = sandbox.check("-p build --nvcc " + other.nvcc);
  EXPECT_THAT(overridden.json()["problems"].items(), IsEmpty());
  EXPECT_THAT(other.version, testing::StartsWith(overridden.target("k<8>")["toolkit"].text()));
}

TEST_F(Builds, MesonsDebugBuildIsNotPassedOffAsFinal) {
  sandbox.write("meson.build", R"(project('sample', 'cpp', 'cuda')
static_library('sample', 'src/k.cu', include_directories: 'my include', cuda_args: ['-DSIZE=48', '-maxrregcount=32', '-arch=sm_86'])
)");
  // Named, the compilers get no launcher, so no sccache server is left running.
  sandbox.write("native.ini",
                formatted("[binaries]\ncpp = 'g++'\ncuda = '{0}'\n", must(defaultNvcc())));
  sandbox.shell("meson setup --native-file native.ini build");
  const Result debug = sandbox.check("-p build");
  EXPECT_EQ(debug.target("k<48>", "sm_86")["stage"].text(), "debug");
  EXPECT_THAT(debug.err, HasSubstr("(-G)"));
  EXPECT_THAT(debug.json()["findings"].texts("evidence"), AllOf(Not(IsEmpty()), Each("estimated")));
  sandbox.write(".cuspill.yaml", "remove-flags: -G");
  expectTheBuildsFigures("-p build");
}

TEST_F(Builds, BearRecordsNvccsOwnStepsToo) {
  sandbox.write("Makefile", "k.o: src/k.cu\n\t\"$(NVCC)\" -c '-Imy include' -DSIZE=48 "
                            "-maxrregcount 32 -arch sm_86 $< -o $@\n");
  sandbox.shell("bear -- make");
  expectTheBuildsFigures("-p .");
}

TEST_F(Builds, ANinjaFileInPyTorchsStyleNeedsNoDatabase) {
  sandbox.write("build/build.ninja", formatted(R"(ninja_required_version = 1.3
nvcc = {0}
cuda_cflags = -DTORCH_EXTENSION_NAME=sample -DPYBIND11_COMPILER_TYPE=\"_gcc\" -I'{1}/my include'
cuda_post_cflags = -D__CUDA_NO_HALF_OPERATORS__ --expt-relaxed-constexpr --compiler-options ''"'"'-fPIC'"'"'' -DSIZE=48 --maxrregcount=32 -gencode=arch=compute_86,code=compute_86 -gencode=arch=compute_86,code=sm_86 -std=c++17
rule cuda_compile
  depfile = $out.d
  deps = gcc
  command = $nvcc --generate-dependencies-with-compile --dependency-output $out.d $cuda_cflags -c $in -o $out $cuda_post_cflags
rule link
  command = c++ $in -shared -o $out
build k.cuda.o: cuda_compile {1}/src/k.cu
build sample.so: link k.cuda.o
)",
                                               must(defaultNvcc()), sandbox.path()));
  expectTheBuildsFigures("-p build");
}

TEST_F(Builds, ClangAsTheCudaCompilerIsMeasuredWithClang) {
  const std::string root =
      must(probeToolchain({.compiler = toolFrom("CUSPILL_TEST_NVCC"), .folder = sandbox.path()}))
          .root;
  sandbox.write("stub/curand_mtgp32_kernel.h", "");
  sandbox.write("src/k.cu", "#include <churn.cuh>\n#ifdef __NVCC__\n#error nvcc\n#endif\ntemplate "
                            "__global__ void k<48>(float *, int);\n");
  const std::string command =
      formatted("'{0}' --cuda-path='{1}' --cuda-gpu-arch=sm_86 -O2 '-Imy include' -Istub "
                "-Xcuda-ptxas -maxrregcount=32 -x cuda -c src/k.cu -o k.o",
                toolFrom("CUSPILL_TEST_CLANG"), root);
  const std::string log = sandbox.shell(command + " --cuda-device-only -Xcuda-ptxas -v");
  sandbox.write(
      "compile_commands.json",
      formatted(R"([{{"directory": ".", "file": "src/k.cu", "command": "ccache {0}"}])", command));
  const Result result = sandbox.check("-p .");
  EXPECT_THAT(result.json()["problems"].items(), IsEmpty());
  const Row row = rowOf(result.target("k<48>", "sm_86")["measured"]);
  EXPECT_THAT(log, HasSubstr(formatted(
                       "{0} bytes stack frame, {1} bytes spill stores, {2} bytes spill loads",
                       row[1], row[2], row[3])));
  EXPECT_THAT(result.checks(), Contains("cuspill-register-spill"));
}

TEST_F(Builds, OneFileBuiltTwiceIsReportedTwice) {
  sandbox.write("src/k.cpp", sandbox.read("src/k.cu"));
  sandbox.write("compile_commands.json", R"([
    {"directory": ".", "file": "src/k.cpp", "command": "nvcc -x cu '-Imy include' -DSIZE=48 -arch=sm_90 -c src/k.cpp"},
    {"directory": ".", "file": "src/k.cpp", "command": "nvcc -x cu '-Imy include' -DSIZE=48 -arch=native -maxrregcount=32 -c src/k.cpp"}])");
  const Result result = sandbox.check("-p . --measure-only");
  EXPECT_THAT(result.json()["kernels"].texts("name"), ElementsAre("k<48>", "k<48>"));
  EXPECT_THAT(result.err, HasSubstr("'native' depends on the GPU"));
  EXPECT_THAT(result.finding("cuspill-register-spill")["archs"].texts(),
              ElementsAre("sm_80", "sm_90", "sm_120"));
}

TEST_F(Builds, NativeBesideGencodeIsNotDropped) {
  sandbox.write("k.cu", "__global__ void k() {}");
  const Result result = sandbox.check(
      "k.cu --measure-only -- -arch=native -gencode arch=compute_86,code=sm_86 -Xcompiler -O2");
  EXPECT_THAT(result.err, HasSubstr("'native' depends on the GPU at hand, so sm_80, sm_90 and"));
  EXPECT_THAT(result.json()["kernels"][0]["targets"].texts("arch"),
              ElementsAre("sm_80", "sm_86", "sm_90", "sm_120"));
}

} // namespace
} // namespace cuspill::test
