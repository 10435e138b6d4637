// Builds in which a wrapper compiles .cpp files as CUDA, with Kokkos's nvcc_wrapper and MPICH's
// mpicxx as their packages have them.

#include "project/CompileCommand.h"
#include "project/CompilerWrappers.h"
#include "project/Toolchain.h"
#include "tests/gate/Repository.h"

namespace cuspill::test {
namespace {

std::string tool(StringRef name) { return joinPath(toolFrom("CUSPILL_TEST_WRAPPERS"), name); }

class Wrappers : public Repository {
protected:
  void SetUp() override {
    Repository::SetUp();
    options = "--measure-only";
  }

  /// Each entry is a source and its command.
  void writeCommands(llvm::ArrayRef<std::pair<std::string, std::string>> entries) const {
    std::vector<DatabaseEntry> database;
    for (const auto &[file, command] : entries)
      database.push_back({sandbox.path("build"), sandbox.path(file),
                          wordsOf(command + " -c " + sandbox.path(file))});
    sandbox.write("build/compile_commands.json", printDatabase(database));
  }

  void writeScript(StringRef file, StringRef lines) const {
    sandbox.write(file, "#!/bin/sh\n" + lines.str() + "\n");
    sandbox.shell(formatted("chmod +x '{0}'", file));
  }

  Expected<Unwrapped> unwrap(const std::string &line) {
    return wrappers.unwrap(
        {sandbox.path(), sandbox.path("k.cpp"), wordsOf(line + " -o k.o -c k.cpp")});
  }
  CompileCommand commandOf(const std::string &line) {
    const Unwrapped unwrapped = must(unwrap(line));
    EXPECT_EQ(unwrapped.assumption, "") << line;
    return must(parseCommand(unwrapped.entry));
  }

  WrapperCache wrappers;
};

TEST_F(Wrappers, EachWayToRunNvccWrapperGivesItsNvccCommand) {
  const std::string wrapper = tool("nvcc_wrapper");
  const std::string flags = " -DKOKKOS_DEPENDENCE -DLIST=1,2 -Iinc -arch=sm_90 -maxrregcount 40 "
                            "-O2 -O3 -pedantic -fopenmp -MD -MT k.o -MF k.d";
  sandbox.write("CMakeCache.txt", "\nKokkos_NVCC_WRAPPER:FILEPATH=" + wrapper + "\n");
  sandbox.shell(formatted("cp '{0}' renamed; ln -s '{0}' c++", wrapper));
  const std::string before = sandbox.listing();
  for (const std::string &program :
       {wrapper, "ccache " + wrapper, "kokkos_launch_compiler " + wrapper + " g++ g++",
        std::string("g++"), std::string("./renamed"), std::string("./c++"),
        "MPICH_CXX=" + wrapper + " " + tool("mpicxx"), "MPICH_CXX=g++ " + tool("mpicxx")}) {
    const CompileCommand command = commandOf(program + flags);
    EXPECT_EQ(command.compiler, must(defaultNvcc())) << program;
    EXPECT_THAT(command.toolchainArguments, ElementsAre("--compiler-bindir=g++"));
    EXPECT_THAT(command.languageFlags, ElementsAre("-DKOKKOS_DEPENDENCE", "-DLIST=1,2"));
    EXPECT_THAT(command.arguments, Contains(testing::StartsWith("--optimize")).Times(1));
    EXPECT_THAT(command.arguments, Contains("-Xcompiler=-fopenmp"));
    EXPECT_THAT(command.code.embeddedPtx, ElementsAre(Arch{90}));
    EXPECT_EQ(command.options.maxRegisters, 40U);
    EXPECT_EQ(command.output, sandbox.path("k.o"));
    EXPECT_THAT(command.paths, Contains(PathOption{"-I", sandbox.path("inc")}));
    EXPECT_EQ(command.paths.size() > 1, StringRef(program).contains("mpicxx"));
  }
  EXPECT_EQ(sandbox.listing(), before);
}

TEST_F(Wrappers, OneAnswerServesCommandsThatDifferInMacrosAndPaths) {
  writeScript("nvcc_wrapper", formatted("echo >> asked; exec '{0}' \"$@\"", tool("nvcc_wrapper")));
  EXPECT_THAT(commandOf("./nvcc_wrapper -DA -Ia").languageFlags, ElementsAre("-DA"));
  EXPECT_THAT(commandOf("./nvcc_wrapper -D B -Ib").languageFlags, ElementsAre("-DB"));
  EXPECT_EQ(sandbox.read("asked"), "\n");
}

TEST_F(Wrappers, OneThatCannotBeAskedIsImitatedAndOneThatRefusesIsAnError) {
  for (const std::string program : {"/gone/nvcc_wrapper", "g++"}) {
    const Unwrapped unwrapped = must(unwrap(program + " -arch=sm_90 -std=gnu++17"));
    EXPECT_THAT(unwrapped.assumption, AllOf(HasSubstr(program), HasSubstr("as they are")));
    EXPECT_THAT(must(parseCommand(unwrapped.entry)).languageFlags, ElementsAre("-std=c++17"));
  }
  writeScript("nvcc_wrapper", "echo ARCH is being set twice; exit 1");
  EXPECT_THAT(errorOf(unwrap("./nvcc_wrapper")), HasSubstr("ARCH is being set twice"));
  EXPECT_THAT(errorOf(unwrap("/gone/mpicxx -arch=sm_90")), HasSubstr("/gone/mpicxx is not"));
}

TEST_F(Wrappers, NoneIsRunForABuildThatAnEditorDoesNotTrust) {
  const auto unwrapUntrusted = [&](const std::string &program) {
    return wrappers.unwrap({sandbox.path(), "k.cpp", wordsOf(program + " -arch=sm_90 -c k.cpp")},
                           sandbox.path());
  };
  for (const char *name : {"nvcc_wrapper", "mpicxx", "script"})
    writeScript(name, "touch ran");
  EXPECT_THAT(must(parseCommand(must(unwrapUntrusted("./nvcc_wrapper")).entry)).code.embeddedPtx,
              ElementsAre(Arch{90}));
  writeScript("site", "touch ran; nvcc_wrapper -DSITE \"$@\"");
  EXPECT_THAT(must(parseCommand(must(unwrapUntrusted("./site")).entry)).languageFlags,
              ElementsAre("-DSITE"));
  EXPECT_FALSE(must(unwrapUntrusted("./script")).entry.standsForNvcc);
  for (const std::string &program :
       {std::string("./mpicxx"), "MPICH_CXX=./script " + tool("mpicxx")})
    EXPECT_THAT(errorOf(unwrapUntrusted(program)), HasSubstr("an editor does not run"));
  EXPECT_FALSE(exists(sandbox.path("ran")));
}

TEST_F(Wrappers, AScriptThatHandsItsArgumentsToNvccStandsForIt) {
  writeScript("compile", formatted("exec '{0}' \"$@\"", must(defaultNvcc())));
  const CompileCommand command = commandOf("./compile -x cu -arch=sm_90");
  EXPECT_EQ(command.kind, Compiler::Nvcc);
  EXPECT_EQ(command.compiler, sandbox.path("compile"));
}

TEST_F(Wrappers, TheFlagsThatAScriptAddsCount) {
  for (const std::string &compiler : {tool("nvcc_wrapper"), std::string("nvcc -x cu")}) {
    writeScript("g++", formatted("exec {0} -arch=sm_90 -DSITE \"$@\"", compiler));
    const CompileCommand command = must(parseCommand(must(unwrap("./g++ -DA")).entry));
    EXPECT_THAT(command.code.embeddedPtx, ElementsAre(Arch{90})) << compiler;
    EXPECT_THAT(command.languageFlags, UnorderedElementsAre("-DA", "-DSITE")) << compiler;
  }
}

TEST_F(Wrappers, TheHookNamesDeviceCodeInWhatSeemsAHostCompile) {
  sandbox.write("kernel.cpp", "__global__ void k() {}");
  sandbox.write("wrapped.cpp", "auto f = KOKKOS_LAMBDA(int) {};");
  sandbox.write("host.cpp", "auto f = KOKKOS_LAMBDA(int) {};");
  writeCommands({{"kernel.cpp", "g++"}, {"wrapped.cpp", "site-cxx"}, {"host.cpp", "g++"}});
  const Result hooked = hook();
  EXPECT_EQ(hooked.status, 0);
  EXPECT_THAT(hooked.err, AllOf(HasSubstr("kernel.cpp may have device code"),
                                HasSubstr("its command with 'site-cxx' seems to compile it"),
                                Not(HasSubstr("host.cpp"))));
}

TEST_F(Wrappers, FlagsThatOnlyTheBuildsShellKnowsAreNamed) {
  sandbox.write("k.cu", "");
  writeCommands({{"k.cu", "nvcc -arch=sm_90 $FLAGS"}});
  EXPECT_THAT(sandbox.check("-p build --measure-only").err,
              HasSubstr("'$FLAGS', which only its shell can expand"));
}

TEST_F(Wrappers, BazelsIsAskedThroughItsLogOrElseTranslated) {
  const std::string line = "./crosstool_wrapper_driver_is_not_gcc -iquote . -DA -O2 -x cuda "
                           "--cuda-gpu-arch=sm_80 -nvcc_options=relaxed-constexpr -nvcc_options "
                           "maxrregcount=40";
  const CompileCommand translated = must(parseCommand(must(unwrap(line)).entry));
  EXPECT_THAT(translated.languageFlags, ElementsAre("-DA", "-D__CUDACC_RELAXED_CONSTEXPR__"));
  EXPECT_THAT(translated.paths, ElementsAre(PathOption{"-iquote", sandbox.path()}));
  EXPECT_EQ(translated.code.targets.at(0).arch, Arch{80});
  EXPECT_EQ(translated.options.maxRegisters, 40U);

  writeScript("crosstool_wrapper_driver_is_not_gcc", R"(while [ "$1" != -c ]; do shift; done
    echo 'gpus/crosstool: PATH=/usr/bin:$PATH /cuda/bin/nvcc -gencode=arch=compute_86,\"code=sm_86\"' \
         '--compiler-options " -fPIC" -x cu' "$@"; exit 1)");
  const CompileCommand asked = commandOf(line);
  EXPECT_EQ(asked.compiler, "/cuda/bin/nvcc");
  EXPECT_EQ(asked.code.targets.at(0).arch, Arch{86});
}

TEST_F(Wrappers, TheGateBlocksASpillBehindALauncherThatCMakeHides) {
  sandbox.write("k.cpp", source("k", "8"));
  writeScript("bin/kokkos_launch_compiler", R"(wrapper=$1; shift 3; exec "$wrapper" "$@")");
  sandbox.write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.25)
    project(sample CXX)
    find_program(Kokkos_COMPILE_LAUNCHER kokkos_launch_compiler PATHS ${PROJECT_SOURCE_DIR}/bin)
    set_property(GLOBAL PROPERTY RULE_LAUNCH_COMPILE
                 "${Kokkos_COMPILE_LAUNCHER} ${PROJECT_SOURCE_DIR}/bin/nvcc_wrapper c++")
    add_library(sample OBJECT k.cpp)
    target_compile_options(sample PRIVATE -DKOKKOS_DEPENDENCE -arch=sm_90))");
  sandbox.shell(formatted("ln -s '{0}' bin; cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
                          tool("nvcc_wrapper")));
  accept();
  // The configuration is not staged, and is no reason to check every source.
  EXPECT_THAT(sandbox.cuspill("init").out, HasSubstr("come from build."));
  sandbox.write("README.md", "");
  sandbox.shell("git add README.md");
  EXPECT_EQ(sandbox.cuspill("hook " + options).out, "");

  sandbox.edit("k.cpp", "<8>", "<40>");
  EXPECT_THAT(statuses(), allBlock());
  sandbox.shell("git mv k.cpp new.cpp");
  EXPECT_THAT(hook().err, HasSubstr("new.cpp may have device code, but is not checked"));
}

TEST_F(Wrappers, LaunchRecordsTheCommandAndTheFiguresForInitAndTheHook) {
  sandbox.write("k.cc", source("k", "8"));
  sandbox.write(".gitignore", "k.[od]\n");
  sandbox.shell(formatted("MPICH_CXX='{0}' \"$CUSPILL\" launch '{1}' -g -arch=sm_90 -MD -MF k.d "
                          "-c k.cc -o k.o",
                          tool("nvcc_wrapper"), tool("mpicxx")));
  EXPECT_THAT(sandbox.check("--measure-only --verbose").err,
              HasSubstr("using the build's own compile of k.cc for sm_90"));
  EXPECT_THAT(sandbox.cuspill("init").out, HasSubstr("the record of 'cuspill launch'"));
  sandbox.commit();
  sandbox.edit("k.cc", "<8>", "<40>");
  EXPECT_THAT(changesIn(hook()), ElementsAre("worse k"));
}

TEST_F(Wrappers, OtherCompilersAreNamedAndBlockNoCommit) {
  sandbox.write("amd.cpp", "");
  sandbox.write("stdpar.cpp", "");
  writeCommands({{"amd.cpp", "hipcc"}, {"stdpar.cpp", "nvc++ -stdpar=gpu"}});
  const Result checked = sandbox.check("-p build");
  EXPECT_EQ(checked.status, 2);
  EXPECT_THAT(checked.err, AllOf(HasSubstr("amd.cpp: it is built with 'hipcc'"),
                                 HasSubstr("stdpar.cpp: it is built with 'nvc++'")));
  const Result hooked = hook();
  EXPECT_EQ(hooked.status, 0);
  EXPECT_THAT(hooked.err, HasSubstr("'hipcc' is neither nvcc nor Clang compiling CUDA: amd.cpp"));
}

TEST_F(Wrappers, TheHookAndInitFindPyTorchsBuildFolder) {
  sandbox.write("ext/csrc/k.cu", source("k", "SIZE"));
  sandbox.write("ext/build/temp.linux-x86_64-cpython-313/build.ninja",
                formatted("rule cuda_compile\n  command = nvcc -I{0} -DSIZE=8 -c $in -o $out "
                          "-arch=sm_90\nbuild k.o: cuda_compile {0}/ext/csrc/k.cu\n",
                          sandbox.path()));
  sandbox.commit();
  sandbox.edit("ext/csrc/k.cu", "SIZE", "5 * SIZE");
  EXPECT_THAT(changesIn(hook()), ElementsAre("worse k"));
  EXPECT_THAT(sandbox.cuspill("init").out, HasSubstr("come from ext/build/temp.linux"));
}

} // namespace
} // namespace cuspill::test
