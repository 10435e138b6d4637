#include "project/CompileCommand.h"
#include "project/Recognition.h"
#include "tests/support/Sandbox.h"

namespace cuspill::test {
namespace {

DatabaseEntry entry(StringRef line, const std::string &folder = "/build",
                    const std::string &file = "/src/k.cu") {
  return {folder, file, wordsOf(line)};
}
CompileCommand parsed(StringRef line) { return must(parseCommand(entry(line))); }

Strings targetsOf(const CompileCommand &command) {
  Strings labels;
  for (const Target &target : command.code.targets)
    labels.push_back(target.label());
  for (const Arch &ptx : command.code.embeddedPtx)
    labels.push_back(ptx.virtualName());
  return labels;
}

TEST(NvccCommand, KeepsNothingThatWritesAFile) {
  const CompileCommand command =
      parsed("sccache /opt/bin/nvcc -MD -MT k.o -MF k.d -keep --keep-dir kept -time t.csv -t4 "
             "-lcublas -c k.cu "
             "-Xcompiler=-fPIC,-MMD,-MF,host.d,-save-temps -o k.o -O3 && touch done");
  EXPECT_EQ(command.compiler, "/opt/bin/nvcc");
  EXPECT_THAT(command.arguments, ElementsAre("-Xcompiler=-fPIC", "--optimize=3"));
  EXPECT_EQ(command.output, "/build/k.o");
}

TEST(NvccCommand, ReadsEachWayToNameArchitectures) {
  EXPECT_THAT(targetsOf(parsed("nvcc -arch sm_80 -arch=sm_90a")),
              ElementsAre("sm_90a", "compute_90a"));
  EXPECT_THAT(targetsOf(parsed("nvcc -arch=compute_80")), ElementsAre("compute_80"));
  EXPECT_THAT(targetsOf(parsed("nvcc -code=sm_86,sm_89 --gpu-architecture compute_80")),
              ElementsAre("sm_86 (from compute_80)", "sm_89 (from compute_80)"));
  EXPECT_THAT(
      targetsOf(parsed(
          R"(nvcc --generate-code=arch=compute_90,code=[compute_90,sm_90] -gencode 'arch=compute_75,code=\"sm_75\"')")),
      ElementsAre("sm_90", "sm_75", "compute_90"));
  EXPECT_EQ(parsed("nvcc -arch=native").code.archSet, "native");
}

TEST(NvccCommand, TranslatesByTableNotByPrefix) {
  const CompileCommand command = parsed(
      "nvcc -use_fast_math -prec-div=true -G -march=native -lineinfo -std c++20 -Werror -Wall");
  EXPECT_TRUE(command.options.fastMath && command.options.debug);
  EXPECT_EQ(command.options.preciseDivision, true);
  EXPECT_THAT(command.languageFlags, ElementsAre("-std=c++20"));
  EXPECT_THAT(command.arguments, AllOf(Contains("-march=native"), Contains("-Wall")));
  EXPECT_FALSE(parsed("nvcc -G -dopt=on").options.debug);
}

TEST(NvccCommand, FindsPathsAndRegisterLimitsInsideForwardedFlags) {
  const CompileCommand command = parsed("nvcc -I../inc,/other -isystem=/sys -Xcompiler '-isystem "
                                        "/host -iquote/quoted' -Xptxas -v,--maxrregcount,48");
  EXPECT_THAT(command.paths,
              ElementsAre(PathOption{"-I", "/inc"}, PathOption{"-I", "/other"},
                          PathOption{"-isystem", "/sys"}, PathOption{"-isystem", "/host"},
                          PathOption{"-iquote", "/quoted"}));
  EXPECT_EQ(command.options.maxRegisters, 48U);
}

TEST(NvccCommand, EverySpellingOfSeparateCompilation) {
  for (const char *flags : {"-dc", "-rdc=true", "--relocatable-device-code true"})
    EXPECT_EQ(parsed("nvcc " + std::string(flags)), parsed("nvcc -rdc true")) << flags;
  EXPECT_FALSE(parsed("nvcc -dc -rdc=false").options.relocatable);
  EXPECT_TRUE(parsed("nvcc -gencode arch=compute_90,code=lto_90").options.lto);
}

TEST(NvccCommand, CodeFlagsIgnoreSpellingOrderPathsAndVersionStrings) {
  EXPECT_EQ(
      parsed(R"(nvcc -DA -use_fast_math -maxrregcount 32 -I/a -O3 -g '-DCOMMIT="abc"' -Xptxas -v)")
          .codeFlags,
      parsed(R"(nvcc -Xptxas=-maxrregcount=32 --use_fast_math -D A -I/b '-DCOMMIT="def"')")
          .codeFlags);
  EXPECT_NE(parsed("nvcc -DTILE=8").codeFlags, parsed("nvcc -DTILE=16").codeFlags);
}

TEST(NvccCommand, ExpandsOptionsFiles) {
  const Sandbox sandbox;
  sandbox.write("a.rsp", "\xEF\xBB\xBF-I\"with space\"\r\n--options-file b.rsp\r\n");
  sandbox.write("b.rsp", "-DB");
  sandbox.write("loop.rsp", "-optf loop.rsp");
  const CompileCommand command =
      must(parseCommand(entry("nvcc --options-file a.rsp", sandbox.path())));
  EXPECT_THAT(command.paths, ElementsAre(PathOption{"-I", sandbox.path("with space")}));
  EXPECT_THAT(command.languageFlags, ElementsAre("-DB"));
  EXPECT_THAT(errorOf(parseCommand(entry("nvcc -optf loop.rsp", sandbox.path()))),
              HasSubstr("nested"));
  EXPECT_THAT(errorOf(parseCommand(entry("nvcc -optf gone.rsp", sandbox.path()))),
              HasSubstr("gone.rsp does not exist"));
}

TEST(Command, LaterArchitecturesReplaceEarlierOnesAndRemovedFlagsTakeTheirValues) {
  const std::array<ExtraFlags, 2> extra{
      {{{"-Iconfigured"}, "/config", {Arch{86}}}, {{"-arch=sm_120"}, "/here"}}};
  const CompileCommand command =
      must(parseCommand(entry("nvcc -arch=sm_80 -G -maxrregcount 32 -DDEBUG"), extra,
                        {"-G", "-maxrregcount", "-DDEB*"}));
  EXPECT_THAT(targetsOf(command), ElementsAre("sm_120", "compute_120"));
  EXPECT_THAT(command.arguments, IsEmpty());
  EXPECT_THAT(command.paths, ElementsAre(PathOption{"-I", "/config/configured"}));
}

TEST(ClangCommand, IsReadWithClangsOwnTable) {
  const CompileCommand command =
      parsed("ccache clang++-22 --cuda-gpu-arch=sm_80 --offload-arch=sm_90 --cuda-path=/cuda -O2 "
             "-ffast-math -D X=1 "
             "-I inc -MD -MF k.d -Werror -Xcuda-ptxas -maxrregcount=40 -x cuda -c k.cu -o k.o");
  EXPECT_EQ(command.kind, Compiler::Clang);
  EXPECT_THAT(targetsOf(command), ElementsAre("sm_80", "sm_90", "compute_80", "compute_90"));
  EXPECT_THAT(command.arguments,
              ElementsAre("-O2", "-ffast-math", "-D", "X=1", "-Xcuda-ptxas", "-maxrregcount=40"));
  EXPECT_THAT(command.toolchainArguments, ElementsAre("--cuda-path=/cuda"));
  EXPECT_EQ(command.options, (CodeOptions{.fastMath = true, .maxRegisters = 40}));
  EXPECT_TRUE(parsed("clang++ -c k.cu").options.debug);
}

TEST(Command, KnowsACudaCompile) {
  EXPECT_TRUE(compilesCuda(entry("cmake -E env A=1 nvcc -c k.cu")));
  EXPECT_TRUE(compilesCuda(entry("nvcc -x cu -c k.cpp", "/b", "/k.cpp")));
  EXPECT_FALSE(compilesCuda(entry("nvcc -c k.cpp", "/b", "/k.cpp")));
  EXPECT_FALSE(compilesCuda(entry("clang++ -E -x c++ k.cu")));
  EXPECT_FALSE(compilesCuda(entry("clang++ -x hip -c k.cu")));
  EXPECT_THAT(errorOf(parseCommand(entry("wrapper -ccbin clang++ -c k.cu"))),
              HasSubstr("neither nvcc nor Clang"));
  EXPECT_THAT(errorOf(parseCommand(entry("nvcc -arch"))), HasSubstr("-arch needs a value"));
}

TEST(Database, ReadsBothFormsOfEntryAfterAByteOrderMark) {
  const Sandbox sandbox;
  sandbox.write("compile_commands.json", "\xEF\xBB\xBF"
                                         R"([
    {"directory": ".", "file": "a.cu", "command": "nvcc '-DA=a b' -c a.cu", "extra": 1},
    {"directory": "/b", "file": "../c.cu", "arguments": ["nvcc", "-c", "../c.cu"]},
    {"directory": "/b", "file": "../c.cu", "arguments": ["gcc", "-E", "-x", "c++", "../c.cu"]},
    {"directory": "/b", "file": "host.cpp", "command": "g++ -c host.cpp"}])");
  const auto entries = must(readDatabase(sandbox.path()));
  ASSERT_THAT(entries, SizeIs(2));
  EXPECT_EQ(entries[0].file, sandbox.path("a.cu"));
  EXPECT_THAT(entries[0].arguments, Contains("-DA=a b"));
  EXPECT_EQ(entries[1].file, "/c.cu");
}

} // namespace
} // namespace cuspill::test
