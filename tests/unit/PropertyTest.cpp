#include "baseline/BaselineFile.h"
#include "binary/PtxasLog.h"
#include "project/CompileCommand.h"
#include "project/NvccOptions.h"
#include "tests/support/Sandbox.h"

#include <llvm/ADT/StringExtras.h>

#include <random>

namespace cuspill::test {
namespace {

class Property : public testing::Test {
protected:
  unsigned below(size_t bound) { return random() % bound; }

  std::string text(StringRef alphabet, size_t longest) {
    std::string result;
    for (size_t left = 1 + below(longest); left > 0; --left)
      result += alphabet[below(alphabet.size())];
    return result;
  }

  Strings anySpelling(StringRef option, StringRef value) {
    const std::string name =
        (below(2) == 0 ? option : matchNvccOption(option).option->longName).str();
    if (value.empty())
      return {name};
    return below(2) == 0 ? Strings{name, value.str()} : Strings{name + "=" + value.str()};
  }

  std::mt19937 random{9}; // NOLINT(bugprone-random-generator-seed): the tests are to be repeatable
};

CompileCommand parsed(const Strings &words) {
  DatabaseEntry entry{"/", "/k.cu", {"nvcc"}};
  llvm::append_range(entry.arguments, words);
  CompileCommand command = must(parseCommand(entry));
  command.optionsFiles.clear(); // These say only how it was spelt.
  return command;
}

TEST_F(Property, NoSpellingOfACommandChangesItsTranslation) {
  const std::pair<StringRef, StringRef> given[] = {
      {"-D", "N=4"},           {"-I", "a b"},      {"-arch", "sm_90"},
      {"-maxrregcount", "64"}, {"-std", "c++17"},  {"-use_fast_math", ""},
      {"-prec-div", "true"},   {"-Xptxas", "-O2"}, {"-Xcompiler", "-fPIC"},
      {"-rdc", "true"},        {"-ccbin", "g++"},  {"-G", ""}};
  const Sandbox sandbox;
  for (int round = 0; round < 300; ++round) {
    Strings plain;
    Strings varied;
    for (const auto &[name, value] : given) {
      if (below(2) == 0)
        continue;
      plain.push_back(value.empty() ? name.str() : formatted("{0}={1}", name, value));
      llvm::append_range(varied, anySpelling(name, value));
      const NvccOption &other = nvccOptions()[below(nvccOptions().size())];
      if (other.role == Role::Drop && other.longName != "--x")
        llvm::append_range(varied, other.arity == Arity::None
                                       ? Strings{other.longName.str()}
                                       : Strings{other.longName.str(), "value"});
    }
    if (below(3) == 0 && !varied.empty()) {
      sandbox.write("flags.rsp", "\"" + llvm::join(varied, "\"\r\n\"") + "\"");
      varied = {"--options-file", sandbox.path("flags.rsp")};
    }
    ASSERT_EQ(parsed(varied), parsed(plain)) << llvm::join(varied, " ");
  }
}

TEST_F(Property, APtxasLogGivesItsFiguresAndACutOneNoOthers) {
  for (int round = 0; round < 200; ++round) {
    const ResourceUsage figures{1 + below(255),
                                below(9000),
                                below(49152),
                                static_cast<int>(below(999)),
                                static_cast<int>(below(999)),
                                below(16)};
    const std::string log =
        formatted("ptxas info    : Compiling entry function '{0}' for 'sm_90'\nptxas info    : "
                  "Function properties for {0}\n"
                  "    {1} bytes stack frame, {2} bytes spill stores, {3} bytes spill loads\nptxas "
                  "info    : Used {4} registers, used {5} barriers, {6} bytes smem\n",
                  text("_Zk9$", 300), figures.stackBytes, figures.spillStoreBytes,
                  figures.spillLoadBytes, figures.registers, figures.barriers, figures.sharedBytes);
    ASSERT_EQ(must(readPtxasLog(log)).kernels.at(0).figures, figures);
    const auto cut =
        llvm::expectedToOptional(readPtxasLog(log.substr(0, below(log.find(" registers")))));
    ASSERT_TRUE(!cut || cut->kernels.empty());
  }
}

TEST_F(Property, ABaselineOfAnyNamesReadsBackAndACutOneNever) {
  constexpr StringRef alphabet = "ak0 :#'\"\\,[]{}<>&*!|%@`-~?\t";
  const Sandbox sandbox;
  for (int round = 0; round < 200; ++round) {
    const TargetRecord target{.target = {{90}, {90}, false, "13.0.88"},
                              .figures = {1 + below(255), below(99)},
                              .attributed = true,
                              .inMemory = {text(alphabet, 6)},
                              .causes = {{text(alphabet, 9), 1 + below(9)}}};
    const Baseline baseline{
        {text(alphabet, 12),
         {text(alphabet, 8)},
         {{{text(alphabet, 20), text(alphabet, 1500)}, text(alphabet, 12), {}, {target}}}}};
    const std::string file = printBaseline(baseline);
    sandbox.write("b.yaml", file);
    ASSERT_EQ(must(readBaseline(sandbox.path("b.yaml"))), baseline) << file;
    sandbox.write("b.yaml", file.substr(0, below(file.size() - 4)));
    ASSERT_THAT(errorOf(readBaseline(sandbox.path("b.yaml"))), HasSubstr("b.yaml"));
  }
}

} // namespace

} // namespace cuspill::test
