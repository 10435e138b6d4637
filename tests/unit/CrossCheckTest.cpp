#include "engine/CrossCheck.h"
#include "tests/support/Sandbox.h"
#include "tests/unit/Facts.h"

namespace cuspill::test {
namespace {

using enum MemoryReason;

/// The symbol of `k(float*)`.
constexpr const char *symbolOfK = "_Z1kPf";

MeasuredKernel fromPtxas(StringRef symbol, unsigned registers, std::vector<FrameSlot> frame = {}) {
  MeasuredKernel kernel{.symbol = symbol.str(), .location = atLine(kernelLine)};
  kernel.measurement.registers = registers;
  kernel.measurement.frame = std::move(frame);
  return kernel;
}

EstimatedKernel fromClang(StringRef symbol, const Estimate &estimate) {
  return {.symbol = symbol.str(), .location = atLine(kernelLine, 17), .estimate = estimate};
}

TargetResult bothSides(std::vector<MeasuredKernel> measured, std::vector<EstimatedKernel> estimated,
                       const Target &target = sm(90)) {
  return {.target = target, .estimated = std::move(estimated), .measured = std::move(measured)};
}

/// One line a kernel and target: "k(float*) on sm_90: measured 32, estimated 30".
Strings joined(llvm::ArrayRef<TargetResult> results) {
  const auto registersOf = [](const auto &side) {
    return side ? std::to_string(side->registers) : "none";
  };
  Strings lines;
  for (const Kernel &kernel : crossCheck(results))
    for (const TargetFacts &facts : kernel.targets)
      lines.push_back(formatted("{0} on {1}: measured {2}, estimated {3}", kernel.id.signature,
                                facts.target.label(), registersOf(facts.measured),
                                registersOf(facts.estimate)));
  return lines;
}

Kernel onlyKernel(llvm::ArrayRef<TargetResult> results) {
  const std::vector<Kernel> kernels = crossCheck(results);
  EXPECT_THAT(kernels, SizeIs(1));
  return kernels.at(0);
}

TargetFacts onlyTarget(const TargetResult &result) { return onlyKernel(result).targets.at(0); }

Strings described(llvm::ArrayRef<LocalVariable> variables) {
  Strings lines;
  for (const LocalVariable &variable : variables)
    lines.push_back(formatted("'{0}' at line {1}: {2} bytes", variable.name, variable.location.line,
                              variable.bytes));
  return lines;
}

Strings named(const std::vector<FrameSlot> &frame, const std::vector<LocalVariable> &candidates) {
  return described(confirmedVariables(frame, candidates));
}

FrameSlot slotUsedAt(unsigned line, unsigned bytes) {
  return {.bytes = bytes, .reason = RunTimeIndex, .forcedAt = atLine(line), .uses = {atLine(line)}};
}

/// It is declared on line 3.
LocalVariable variableUsedAt(unsigned line, StringRef name, unsigned bytes, MemoryReason reason) {
  return {.name = name.str(),
          .location = atLine(3),
          .bytes = bytes,
          .reason = reason,
          .uses = {atLine(line)}};
}

TEST(CrossCheck, JoinsOverloadsByTheirSignaturesInAnyOrder) {
  EXPECT_THAT(joined(bothSides({fromPtxas("_Z1kPf", 32), fromPtxas("_Z1kPi", 64)},
                               {fromClang("_Z1kPi", {.registers = 60}),
                                fromClang("_Z1kPf", {.registers = 30})})),
              ElementsAre("k(float*) on sm_90: measured 32, estimated 30",
                          "k(int*) on sm_90: measured 64, estimated 60"));
}

TEST(CrossCheck, JoinsSymbolsThatTheCompilersMangleDifferently) {
  EXPECT_THAT(
      joined(bothSides({fromPtxas("_Z1kPf", 32)}, {fromClang("_ZL1kPf", {.registers = 30})})),
      ElementsAre("k(float*) on sm_90: measured 32, estimated 30"));
}

TEST(CrossCheck, JoinsByNameAloneOnlyIfThatIsUnambiguous) {
  EXPECT_THAT(
      joined(bothSides({fromPtxas("_Z1kPl", 32)}, {fromClang("_Z1kPx", {.registers = 30})})),
      ElementsAre("k(long*) on sm_90: measured 32, estimated 30"));
  EXPECT_THAT(
      joined(bothSides({fromPtxas("_Z1kPl", 32)}, {fromClang("_Z1kPx", {.registers = 30}),
                                                   fromClang("_Z1kPi", {.registers = 20})})),
      ElementsAre("k(long*) on sm_90: measured 32, estimated none"));
}

TEST(CrossCheck, KeepsAKernelThatTheEstimateMissed) {
  const TargetResult result = bothSides({fromPtxas(symbolOfK, 32, {slotUsedAt(7, 64)})}, {});
  EXPECT_THAT(joined(result), ElementsAre("k(float*) on sm_90: measured 32, estimated none"));
  EXPECT_EQ(onlyKernel(result).location, atLine(kernelLine));
  EXPECT_THAT(described(onlyTarget(result).inMemory), ElementsAre("'' at line 7: 64 bytes"));
}

TEST(CrossCheck, DropsAKernelThatPtxasDoesNotHave) {
  EXPECT_THAT(
      joined(bothSides({fromPtxas(symbolOfK, 32)}, {fromClang("_Z5otherPf", {.registers = 30})})),
      ElementsAre("k(float*) on sm_90: measured 32, estimated none"));
  EXPECT_THAT(joined(bothSides({}, {fromClang(symbolOfK, {.registers = 30})})), IsEmpty());
}

TEST(CrossCheck, GathersTheTargetsOfAKernelWhicheverSidesRan) {
  const std::vector<TargetResult> results{
      {.target = sm(80), .estimated = std::vector{fromClang(symbolOfK, {.registers = 30})}},
      {.target = sm(90), .measured = std::vector{fromPtxas(symbolOfK, 32)}}};
  EXPECT_THAT(joined(results), ElementsAre("k(float*) on sm_80: measured none, estimated 30",
                                           "k(float*) on sm_90: measured 32, estimated none"));
  EXPECT_EQ(onlyKernel(results).location, atLine(kernelLine, 17)) << "only Clang has a column";
}

TEST(CrossCheck, KeepsTwoKernelsWithOneSignatureApart) {
  EXPECT_THAT(crossCheck(bothSides({fromPtxas("_Z1kPf", 32), fromPtxas("_ZL1kPf", 64)}, {})),
              SizeIs(2));
}

TEST(CrossCheck, KeepsOnlyTheLaunchesThatEveryTargetSees) {
  EstimatedKernel on80 = fromClang(symbolOfK, {});
  EstimatedKernel on90 = on80;
  on80.launches = {{.threads = 64}, {.threads = 128}};
  on90.launches = {{.threads = 64}, {.threads = 256}};
  EXPECT_THAT(onlyKernel({bothSides({fromPtxas(symbolOfK, 32)}, {on80}, sm(80)),
                          bothSides({fromPtxas(symbolOfK, 32)}, {on90}, sm(90))})
                  .launches,
              ElementsAre(KernelLaunch{.threads = 64}));
}

TEST(CrossCheck, TakesTheBoundsFromPtxasAndTheirLocationFromClang) {
  MeasuredKernel measured = fromPtxas(symbolOfK, 32);
  EstimatedKernel estimated = fromClang(symbolOfK, {});
  measured.bounds = {.maxThreads = 1024};
  estimated.bounds = {.maxThreads = 256, .location = atLine(1)};
  const TargetFacts facts = onlyTarget(bothSides({measured}, {estimated}));
  EXPECT_EQ(facts.bounds, (LaunchBounds{.maxThreads = 1024, .location = atLine(1)}));
  EXPECT_EQ(facts.cap, (RegisterCap{64, RegisterCap::Origin::LaunchBounds}));
}

TEST(CrossCheck, DropsTheSpillAndTheVariableThatPtxasRefutes) {
  const TargetFacts facts = onlyTarget(
      bothSides({fromPtxas(symbolOfK, 32)},
                {fromClang(symbolOfK, {.spill = true,
                                       .locals = {variableUsedAt(7, "bins", 64, RunTimeIndex)}})}));
  EXPECT_EQ(facts.evidence(), Evidence::Measured);
  EXPECT_EQ(facts.spillBytes(), 0U);
  EXPECT_THAT(facts.inMemory, IsEmpty());
}

TEST(CrossCheck, ADebugBuildRefutesNothing) {
  MeasuredKernel debug = fromPtxas(symbolOfK, 32);
  debug.measurement.stage = Stage::Debug;
  const TargetFacts facts = onlyTarget(bothSides(
      {debug}, {fromClang(symbolOfK, {.locals = {variableUsedAt(7, "bins", 64, RunTimeIndex)}})}));
  EXPECT_EQ(facts.evidence(), Evidence::Estimated);
  EXPECT_THAT(described(facts.inMemory), ElementsAre("'bins' at line 3: 64 bytes"));
}

TEST(CrossCheck, WithoutAMeasurementKeepsTheNamedVariablesThatClangHasInMemory) {
  const EstimatedKernel kernel =
      fromClang(symbolOfK, {.locals = {variableUsedAt(7, "bins", 64, RunTimeIndex),
                                       variableUsedAt(8, "promoted", 32, None),
                                       variableUsedAt(9, "", 16, PassedToCall)}});
  EXPECT_THAT(described(onlyTarget({.target = sm(90), .estimated = std::vector{kernel}}).inMemory),
              ElementsAre("'bins' at line 3: 64 bytes"));
}

TEST(FrameObjects, SizeAndLinesNameAVariableThatClangPromoted) {
  EXPECT_THAT(named({slotUsedAt(7, 64)}, {variableUsedAt(7, "bins", 64, None)}),
              ElementsAre("'bins' at line 3: 64 bytes"));
}

TEST(FrameObjects, SizeAndBeingInMemoryNameAVariable) {
  EXPECT_THAT(named({slotUsedAt(7, 64)}, {variableUsedAt(20, "bins", 64, RunTimeIndex)}),
              ElementsAre("'bins' at line 3: 64 bytes"));
}

TEST(FrameObjects, LinesAndBeingInMemoryNameAVariable) {
  EXPECT_THAT(named({slotUsedAt(7, 64)}, {variableUsedAt(7, "bins", 128, RunTimeIndex)}),
              ElementsAre("'bins' at line 3: 64 bytes"));
}

TEST(FrameObjects, OneAgreementNamesNothing) {
  EXPECT_THAT(named({slotUsedAt(7, 64)}, {variableUsedAt(20, "sameSize", 64, None),
                                          variableUsedAt(7, "sameLine", 128, None),
                                          variableUsedAt(20, "inMemory", 128, RunTimeIndex)}),
              ElementsAre("'' at line 7: 64 bytes"));
}

TEST(FrameObjects, SizesAgreeUpToFifteenBytesOfPadding) {
  EXPECT_THAT(named({slotUsedAt(7, 64)}, {variableUsedAt(7, "text", 49, None)}),
              ElementsAre("'text' at line 3: 49 bytes"));
  EXPECT_THAT(named({slotUsedAt(7, 64)}, {variableUsedAt(7, "text", 48, None)}),
              ElementsAre("'' at line 7: 64 bytes"));
}

TEST(FrameObjects, AFarSmallerVariableNamesNothing) {
  EXPECT_THAT(named({slotUsedAt(7, 64)}, {variableUsedAt(7, "count", 4, AddressEscapes)}),
              ElementsAre("'' at line 7: 64 bytes"));
}

TEST(FrameObjects, LinesTellVariablesOfOneSizeApart) {
  EXPECT_THAT(
      named({slotUsedAt(7, 64), slotUsedAt(9, 64)}, {variableUsedAt(9, "late", 64, RunTimeIndex),
                                                     variableUsedAt(7, "early", 64, RunTimeIndex)}),
      ElementsAre("'early' at line 3: 64 bytes", "'late' at line 3: 64 bytes"));
}

TEST(FrameObjects, TheCopiesOfAVariableThatWasInlinedTwiceAddUp) {
  EXPECT_THAT(
      named({slotUsedAt(7, 64), slotUsedAt(7, 64)}, {variableUsedAt(7, "bins", 64, RunTimeIndex)}),
      ElementsAre("'bins' at line 3: 128 bytes"));
}

TEST(FrameObjects, ACopiedParameterIsKnownByItsPosition) {
  EXPECT_THAT(named({{.bytes = 64, .parameter = 2}},
                    {{.name = "first", .location = atLine(2), .bytes = 64, .parameter = 1},
                     {.name = "second", .location = atLine(2), .bytes = 64, .parameter = 2}}),
              ElementsAre("'second' at line 2: 64 bytes"));
}

TEST(FrameObjects, RuntimeFramesAreNoVariables) {
  EXPECT_THAT(named({{.kind = FrameSlot::Kind::PrintfArguments, .bytes = 64},
                     {.kind = FrameSlot::Kind::MathSlowPath, .bytes = 64}},
                    {variableUsedAt(7, "bins", 64, RunTimeIndex)}),
              IsEmpty());
}

} // namespace
} // namespace cuspill::test
