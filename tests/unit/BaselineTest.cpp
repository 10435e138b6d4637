#include "baseline/BaselineFile.h"
#include "baseline/BaselineIndex.h"
#include "baseline/Identity.h"
#include "baseline/Records.h"
#include "tests/support/Sandbox.h"
#include "tests/unit/Facts.h"

#include <deque>

namespace cuspill::test {
namespace {

Baseline fullBaseline() {
  const TargetRecord target{{Arch{120, 'f'}, Arch{80}, true, "13.0.88"},
                            {64, 288, 400, 504, -8, 2},
                            Stage::BeforeLink,
                            72,
                            16,
                            12,
                            1024,
                            2,
                            64,
                            true,
                            {"bins", "no"},
                            {{"array held", 96}, {"call f<a, b>", 8}}};
  const TargetRecord plain{.target = {Arch{90}, Arch{90}, false, "12.8.93"},
                           .figures = {.registers = 8}};
  return {{"src/a: b #é.cu",
           {"--use_fast_math", "-DA=1,2"},
           {{{"k<h()::'lambda'(int)>", "void k<h()::'lambda'(int)>(*&)"},
             "inc/k.cuh",
             {{128, std::nullopt}, {256, 0}, {512, 1024}},
             {plain, target}},
            {{"null", "~"}, "", {}, {plain}}}}};
}

TEST(BaselineFile, TheStoredVersionOneOpensWholeAndSoDoesWhatWeWrite) {
  const std::string stored = sourcePath("tests/stored/baseline-v1.yaml");
  EXPECT_EQ(must(readBaseline(stored)), fullBaseline());
  const Sandbox sandbox;
  sandbox.write("b.yaml", printBaseline(fullBaseline()));
  EXPECT_EQ(must(readBaseline(sandbox.path("b.yaml"))), fullBaseline());
}

TEST(BaselineFile, VersionTwoKeepsFingerprintsSketchesSizesAndTheBuildsFlags) {
  Baseline baseline = fullBaseline();
  baseline.front().buildFlags.emplace();
  KernelRecord &kernel = baseline.front().kernels.front();
  kernel.operations.add("ld.global.f32");
  kernel.wording.add("held [");
  kernel.targets.back().fingerprint = "0123456789e00001";
  kernel.targets.back().inMemoryBytes = {64, 8};
  const std::string text = printBaseline(baseline);
  EXPECT_EQ(must(readBaseline(sourcePath("tests/stored/baseline-v2.yaml"))), baseline);
  EXPECT_EQ(must(parseBaseline(text, "b.yaml")), baseline);
  EXPECT_THAT(
      errorOf(parseBaseline(replaceAll(text, "text_sketch: \"", "text_sketch: \"!"), "b.yaml")),
      HasSubstr("sketch is damaged"));
}

TEST(BaselineFile, OfALargeOneOnlyTheEntriesThatARunCanNeedAreRead) {
  Baseline large;
  for (int number = 1000; number < 2000; ++number) {
    Kernel kernel = kernelWith({measuredAs({.registers = 8})});
    kernel.id = {formatted("src/{0}: a.cu", number), formatted("k{0}", number),
                 formatted("k{0}()", number)};
    llvm::append_range(large, baselineOf(kernel));
  }
  Kernel stayed = kernelWith({measuredAs({.registers = 8})});
  Kernel moved = stayed;
  stayed.id = {"src/1200: a.cu", "k1200", "k1200()"};
  moved.id = {"new.cu", "k1500", "k1500()"};
  const Sandbox sandbox;
  const auto sourcesRead = [&](const std::string &text) {
    sandbox.write("b.yaml", text);
    Strings sources;
    for (const UnitRecord &unit :
         must(must(BaselineIndex::open(sandbox.path("b.yaml"), {}))
                  .recordsFor(resultsOf({stayed, moved}),
                              [](StringRef source) { return source.contains("1700"); })))
      sources.push_back(unit.source.substr(4, 4));
    return sources;
  };
  const std::string text = printBaseline(large);
  EXPECT_THAT(sourcesRead(text), ElementsAre("1000", "1200", "1500", "1700"));
  EXPECT_THAT(sourcesRead(replaceAll(text, "\n", "\r\n")), SizeIs(4));
  EXPECT_THAT(sourcesRead(replaceAll(text, "\n  - source: \"src/1900",
                                     "\n# a remark\n  - source: \"src/1900")),
              SizeIs(1000));
  for (const std::string &damaged :
       {text.substr(0, text.size() / 2),
        replaceAll(text, "      - name: k1900", "=======\n      - name: k1900")}) {
    sandbox.write("b.yaml", damaged);
    EXPECT_THAT(errorOf(BaselineIndex::open(sandbox.path("b.yaml"), {})),
                HasSubstr("cannot be used"));
  }
}

TEST(BaselineFile, ReadsAWindowsCheckout) {
  const Sandbox sandbox;
  sandbox.write("b.yaml", "\xEF\xBB\xBF" + replaceAll(printBaseline(fullBaseline()), "\n", "\r\n"));
  EXPECT_EQ(must(readBaseline(sandbox.path("b.yaml"))), fullBaseline());
  sandbox.write("b.yaml", printBaseline({}));
  EXPECT_THAT(must(readBaseline(sandbox.path("b.yaml"))), IsEmpty());
}

TEST(BaselineFile, CutOffAnywhereItIsAnError) {
  const Sandbox sandbox;
  const std::string whole = printBaseline(fullBaseline());
  for (size_t size = 0; size + 1 < whole.size(); ++size) {
    sandbox.write("b.yaml", whole.substr(0, size));
    ASSERT_THAT(errorOf(readBaseline(sandbox.path("b.yaml"))), HasSubstr("b.yaml")) << size;
  }
}

TEST(BaselineFile, NamesWhatIsWrong) {
  const Sandbox sandbox;
  const auto errorAfter = [&](StringRef from, StringRef to) {
    sandbox.write("b.yaml", replaceAll(printBaseline(fullBaseline()), from, to));
    return errorOf(readBaseline(sandbox.path("b.yaml")));
  };
  EXPECT_THAT(errorAfter("version: 2", "version: 3"), HasSubstr("format version 3"));
  EXPECT_THAT(errorAfter("registers: 64", "registers: lots"), HasSubstr("'lots'"));
  EXPECT_THAT(errorAfter("stack_bytes", "stak_bytes"), HasSubstr("did you mean 'stack_bytes'"));
  EXPECT_THAT(errorAfter("sources:", "<<<<<<< HEAD\nsources:"), HasSubstr("b.yaml:"));
}

/// Kernels as "source|signature|xxx", an x for each register. One in cub is a library's.
std::vector<int> matched(const Strings &current, const Strings &former, bool mayHaveMoved = true) {
  std::deque<UnitRecord> units;
  const auto recorded = [&](const Strings &lines) {
    std::vector<RecordRef> kernels;
    for (const StringRef line : lines) {
      const auto [source, rest] = line.split('|');
      const auto [signature, registers] = rest.split('|');
      const TargetRecord target{.figures = {.registers = static_cast<unsigned>(registers.size())}};
      units.push_back({source.str(),
                       {},
                       {{{signature.take_front(signature.rfind('(')).str(), signature.str()},
                         signature.starts_with("cub") ? "" : source.str(),
                         {},
                         {target}}}});
      const KernelRecord &kernel = units.back().kernels.front();
      kernels.push_back({&units.back(), &kernel, &kernel.targets.front()});
    }
    return kernels;
  };
  std::vector<int> positions;
  for (const auto &match :
       matchKernels(recorded(current), recorded(former), [&](auto &) { return mayHaveMoved; }))
    positions.push_back(match ? static_cast<int>(match->former) : -1);
  return positions;
}

TEST(Identity, OverloadsAndNamesakesKeepTheirOwnRecords) {
  EXPECT_THAT(matched({"a|k(float*, int)", "a|k(int*)", "b|k(int*)"},
                      {"b|k(int*)", "a|k(int*)", "a|k(float*)"}),
              ElementsAre(2, 1, 0));
}

TEST(Identity, AKernelMovesOnlyFromASourceThatHasLostIt) {
  EXPECT_THAT(matched({"b|k(int)"}, {"a|k(int)"}), ElementsAre(0));
  EXPECT_THAT(matched({"b|k(int)"}, {"a|k(int)"}, /*mayHaveMoved=*/false), ElementsAre(-1));
}

TEST(Identity, AnInsertedLambdaIsTheNewOne) {
  EXPECT_THAT(matched({"a|k<h()::'lambda'(int)>()|x", "a|k<h()::'lambda0'(int)>()|xxx"},
                      {"a|k<h()::'lambda'(int)>()|xxx"}),
              ElementsAre(-1, 0));
}

TEST(Identity, AnEditedTemplateArgumentButNotAnAddedInstantiation) {
  EXPECT_THAT(matched({"a|k<8>()", "a|k<32>()"}, {"a|k<8>()", "a|k<16>()"}), ElementsAre(0, 1));
  EXPECT_THAT(matched({"a|k<8>()", "a|k<32>()"}, {"a|k<8>()"}), ElementsAre(0, -1));
}

TEST(Identity, ALibrarysKernelsSurviveItsUpgrade) {
  EXPECT_THAT(matched({"a|cub::detail::Reduce<hub<int>::P1000, int>()",
                       "a|cub::detail::Reduce<hub<float>::P1000, float>()"},
                      {"a|cub::Reduce<Policy<float>::P600, float>()",
                       "a|cub::Reduce<Policy<int>::P600, int>()"}),
              ElementsAre(1, 0));
}

} // namespace
} // namespace cuspill::test
