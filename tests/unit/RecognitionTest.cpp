// Which commands compile CUDA, and the forms of command that are easy to misread.

#include "project/Recognition.h"
#include "project/CompileCommand.h"
#include "project/TidyArguments.h"
#include "tests/support/Sandbox.h"

namespace cuspill::test {
namespace {

Dialect dialect(StringRef line, const std::string &file = "/src/k.cpp") {
  return dialectOf({"/build", file, wordsOf(line)});
}

CompileCommand parsed(StringRef line) {
  return must(parseCommand({"/build", "/src/k.cu", wordsOf(line)}));
}

TEST(Dialect, AWrapperOrALanguageMakesAnySourceCuda) {
  for (const char *line :
       {"/k/bin/nvcc_wrapper -O3 -c k.cpp", "ccache ../nvcc_wrapper -c k.cpp",
        "kokkos_launch_compiler /k/nvcc_wrapper g++ g++ -DKOKKOS_DEPENDENCE -c k.cpp",
        "/usr/bin/c++ -DKOKKOS_DEPENDENCE -extended-lambda -arch=sm_90 -c k.cpp",
        "clang++-18 -DKOKKOS_DEPENDENCE -arch=sm_90 -c k.cpp", "CC -arch sm_80 -c k.cpp",
        "OMPI_CXX=/k/nvcc_wrapper mpicxx.openmpi -c k.cpp", "mpicxx -cxx=nvcc_wrapper -c k.cpp",
        "mpic++ --expt-extended-lambda -c k.cpp", "my-compiler -gencode=arch=x,code=y -c k.cpp",
        "external/crosstool_wrapper_driver_is_not_gcc -x cuda -c k.cpp",
        "nvcc -x cu -Xcompiler -xHost -c k.cpp", "nvcc -x cu -xCORE-AVX2 -c k.cpp",
        "NVCC_APPEND_FLAGS='-x cu' nvcc -c k.cpp", "x86_64-linux-gnu-clang++ -xcuda -c k.cpp",
        "env -i nvcc-12.8 --x=cu -c k.cpp", "cd src && nvcc -x cu -c k.cpp"})
    EXPECT_EQ(dialect(line), Dialect::Cuda) << line;
  EXPECT_EQ(dialect("nvcc -Xcompiler -x -Xcompiler c++ -c k.cu", "/k.cu"), Dialect::Cuda);
}

TEST(Dialect, HostCompilesAndLinksAreNotCuda) {
  for (const char *line :
       {"g++ -DKOKKOS_DEPENDENCE -fopenmp -march=native -c k.cpp", "icpx -xHost -c k.cpp",
        "clang++ -arch arm64 -c k.cpp", "MPICH_CXX=g++ OMPI_CXX=g++ mpicxx -c k.cpp",
        "kokkos_launch_compiler /k/nvcc_wrapper g++ g++ -c k.cpp", "nvc++ -O3 -c k.cpp",
        "nvcc_wrapper --host-only -c k.cpp", "crosstool_wrapper_driver_is_not_gcc -c k.cpp",
        "nvcc -arch=sm_90 -c k.cpp", "nvc++ -acc=multicore -c k.cpp",
        "CC -stdpar=multicore -c k.cpp", "g++ -fopenacc -foffload=disable -c k.cpp",
        "g++ -I /opt/nvcc -c k.cpp", ""})
    EXPECT_EQ(dialect(line), Dialect::None) << line;
  EXPECT_EQ(dialect("nvcc_wrapper -arch=sm_90 k.o -o app", "/k.o"), Dialect::None);
  for (const char *line : {"g++ -c k.cu.cc", "clang++ -c k.cu.cc", "mpicxx -c k.cu.cc"})
    EXPECT_EQ(dialect(line, "/k.cu.cc"), Dialect::None) << line;
}

TEST(Dialect, GpuCodeOfOtherCompilersIsToldFromHostCode) {
  for (const char *line :
       {"nvc++ -cuda -c k.cpp", "nvc++ -stdpar -gpu=cc90 -c k.cpp", "hipcc -c k.cpp",
        "CC -cuda -gpu=cc80 -c k.cpp", "mpic++ -cuda -c k.cpp", "mpicxx -stdpar=gpu -c k.cpp",
        "nvc++ -acc -c k.cpp", "site-cxx -acc=gpu,host -c k.cpp", "g++ -fopenacc -c k.cpp",
        "nvc++ -cuda k.cpp -o app", "clang++ -x hip -c k.cpp",
        "icpx -fsycl -fsycl-targets=nvptx64-nvidia-cuda -c k.cpp"})
    EXPECT_EQ(dialect(line), Dialect::Other) << line;
  EXPECT_EQ(dialect("site-cxx -c k.cu.cc", "/k.cu.cc"), Dialect::Other);
  EXPECT_THAT(errorOf(parseCommand({"/", "/k.cu", wordsOf("clang++ -x hip -c k.cu")})),
              HasSubstr("built with 'clang++'"));
}

TEST(Dialect, BazelsWrapperIsKnownByItsFlagsToo) {
  EXPECT_EQ(findCompiler(wordsOf("wrappers/clang -x cuda -nvcc_options=ftz=true")).driver,
            DriverKind::Crosstool);
}

TEST(Dialect, TheLanguageMayBeInAnOptionsFile) {
  const Sandbox sandbox;
  sandbox.write("flags", "-O3 -x cu");
  for (const char *line : {"nvcc --options-file flags -c k.cpp", "nvcc @flags -c k.cpp"})
    EXPECT_TRUE(compilesCuda({sandbox.path(), "/k.cpp", wordsOf(line)})) << line;
}

TEST(Dialect, AScriptIsReadForTheCompilerThatItRuns) {
  const Sandbox sandbox;
  sandbox.write("inner", "#!/bin/sh\nexec nvcc_wrapper \"$@\"");
  const std::pair<const char *, Dialect> scripts[] = {
      {"module load cuda\nexec $KOKKOS/bin/nvcc_wrapper \\\n -arch=sm_90 \"$@\"", Dialect::Cuda},
      {"NVCC=/cuda/bin/nvcc\necho \"$@\" >> log\n${NVCC} -x cu $*", Dialect::Cuda},
      {"export OMPI_CXX=/k/nvcc_wrapper\nmpicxx \"$@\"", Dialect::Cuda},
      {"exec ./inner -O3 \"$@\"", Dialect::Cuda},
      {"exec nvc++ -cuda \"$@\"", Dialect::Other},
      {"exec nvcc \"$@\"", Dialect::None},
      {"# nvcc_wrapper \"$@\"\nnvcc_wrapper --version\ng++ \"$@\"", Dialect::None},
      {R"(if [ $GPU ]; then nvcc_wrapper "$@"; else g++ "$@"; fi)", Dialect::None},
      {"exec ./cxx \"$@\"", Dialect::None}};
  for (const auto &[text, expected] : scripts) {
    sandbox.write("cxx", std::string("#!/bin/sh\n") + text);
    EXPECT_EQ(dialectOf({sandbox.path(), "/k.cpp", wordsOf("ccache ./cxx -c k.cpp")}), expected)
        << text;
  }
}

TEST(ShellCommand, LibtoolAndItsOwnFlagsAreLeftOut) {
  for (const std::string libtool :
       {"/bin/bash ./libtool --tag=CXX --mode=compile", "libtool --silent --tag CC --mode compile",
        "A=1 sh ../libtool --mode=compile"}) {
    const CompileCommand command = parsed(libtool + " nvcc -prefer-pic -Wc,-DA -c k.cu -o k.lo");
    EXPECT_EQ(command.compiler, "nvcc") << libtool;
    EXPECT_EQ(command.arguments, parsed("nvcc -DA -c k.cu").arguments) << libtool;
  }
}

TEST(ShellCommand, VariablesThatTheLineSetsAreExpanded) {
  EXPECT_THAT(
      parsed("D='-DA -DB'; N=4; export NV=nvcc; $NV $D -DN=${N}0 -DM=$NN -c k.cu").languageFlags,
      ElementsAre("-DA", "-DB", "-DN=40", "-DM=$NN"));
}

TEST(ShellCommand, PathsStartFromTheFolderThatTheLineChangesTo) {
  for (const char *line :
       {"cd sub && nvcc -Iinc -c k.cu", "cd /build/sub; nvcc -Iinc -c k.cu;",
        "cd sub&&nvcc -Iinc -c k.cu", "(cd sub && nvcc -Iinc -c k.cu) > log 2>&1",
        ": && mkdir -p sub && cd sub && nvcc -M -Iother k.cu && nvcc -Iinc -c k.cu && cd ..",
        "cd sub && nvcc -Iother -c j.cu && nvcc -Iinc -c k.cu", "env -C sub nvcc -Iinc -c k.cu",
        "cmake -E chdir sub nvcc -Iinc -c k.cu", "/bin/sh -c 'cd sub && nvcc -Iinc -c k.cu'"}) {
    const CompileCommand command = parsed(line);
    EXPECT_EQ(command.folder, "/build/sub") << line;
    EXPECT_THAT(command.paths, ElementsAre(PathOption{"-I", "/build/sub/inc"})) << line;
  }
}

TEST(ShellCommand, ASeparatorInAMacroIsPartOfIt) {
  EXPECT_THAT(parsed("cd . && nvcc '-DA=a&&b' -D 'B=f();' -DC -c k.cu").languageFlags,
              ElementsAre("-DA=a&&b", "-DB=f();", "-DC"));
}

TEST(ShellCommand, NvccsVariablesMayBeSetOnTheLine) {
  const CompileCommand command =
      parsed("export NVCC_CCBIN=g++-12; NVCC_APPEND_FLAGS=-maxrregcount=40 nvcc -c k.cu");
  EXPECT_EQ(command.options.maxRegisters, 40U);
  EXPECT_THAT(command.toolchainArguments, ElementsAre("--compiler-bindir=g++-12"));
}

TEST(NvccCommand, FindsMacrosAndPathsHoweverTheyReachThePreprocessor) {
  const CompileCommand command =
      parsed(R"(nvcc -Wp,-DA=1,-UB '-Xcompiler=-Wp\,-DC' -Xcompiler -D -Xcompiler D -Wp,-MD,k.d )"
             "-Xcompiler -isystem -Xcompiler inc -Xptxas -maxrregcount -Xptxas 40");
  EXPECT_THAT(command.languageFlags, ElementsAre("-DA=1", "-UB", "-DC", "-DD"));
  EXPECT_THAT(command.paths, ElementsAre(PathOption{"-isystem", "/build/inc"}));
  EXPECT_THAT(command.arguments, Each(Not(HasSubstr("k.d"))));
  EXPECT_EQ(command.options.maxRegisters, 40U);
}

TEST(ClangCommand, TakesTheDevicesFlagsAndNotTheHosts) {
  const CompileCommand command =
      parsed("clang++ -O2 -Xarch_host -O0 -Xarch_host -DHOST -Xarch_device -DDEVICE -Wp,-DA,-DB "
             "-Xpreprocessor -DC -Xarch_device -ffast-math -Wp,-MD,k.d -c k.cu");
  EXPECT_THAT(command.languageFlags, ElementsAre("-DDEVICE", "-DA", "-DB", "-DC"));
  EXPECT_EQ(command.options, (CodeOptions{.fastMath = true}));
  EXPECT_FALSE(parsed("clang++ -Xarch_device -O3 -c k.cu").options.debug);
  EXPECT_TRUE(parsed("clang++ -Xarch_host -O3 -c k.cu").options.debug);
}

TEST(ClangCommand, PtxasOptionsAreNotClangsOwn) {
  EXPECT_EQ(
      parsed("clang++ -O2 -Xcuda-ptxas -O0 -Xcuda-ptxas --maxrregcount -Xcuda-ptxas 40").options,
      (CodeOptions{.maxRegisters = 40}));
  EXPECT_TRUE(parsed("clang++ -Xcuda-ptxas -O3").options.debug);
}

TEST(ClangCommand, TheEndOfTheOptionsIsNoOption) {
  EXPECT_THAT(parsed("clang++ -O2 -c -- k.cu").arguments, ElementsAre("-O2"));
}

TEST(ClangCommand, AnArchitectureCanBeTakenBack) {
  EXPECT_THAT(parsed("clang++ --offload-arch=sm_80,sm_90 --no-offload-arch=sm_80").code.embeddedPtx,
              ElementsAre(Arch{90}));
}

TEST(TidyArguments, AdjustmentsKeepTheirPlace) {
  CommandOverrides overrides;
  must(parseTidyArguments(wordsOf("--extra-arg-before=-DA --extra-arg -Wall -extra-arg=-Wp,-DB "
                                  "--extra-arg=-std=gnu++20 --removed-arg -G k.cu")))
      .adjustments.addTo(overrides);
  EXPECT_THAT(overrides.leadingFlags, ElementsAre("-D", "A"));
  EXPECT_THAT(overrides.addedFlags, ElementsAre("-std=c++20", "-D", "B"));
  EXPECT_THAT(overrides.removedFlags, ElementsAre("-G"));
}

} // namespace
} // namespace cuspill::test
