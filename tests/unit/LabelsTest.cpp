// Labels, the patterns that match them, and the pairing of the two compilers' lambdas.

#include "commands/LabelReport.h"
#include "engine/MeasuredCallable.h"
#include "engine/PairKernels.h"
#include "model/KernelLabels.h"
#include "model/KernelPattern.h"
#include "model/TemplateArguments.h"
#include "tests/support/Sandbox.h"
#include "tests/unit/Facts.h"

#include <random>

namespace cuspill::test {
namespace {

const KernelOrigin &scanOrigin() {
  static const KernelOrigin origin{
      .names = {.templates = {{"Selective_Scan_traits", {"Threads", "EvenLen", "HasZ", "M", "T"}},
                              {"selective_scan", {"Traits"}}},
                .enumerators = {{"(Mode)0", "Fast"}, {"(Mode)1", "Exact"}}}};
  return origin;
}

std::string scan(StringRef arguments) {
  return formatted("mamba::selective_scan<mamba::Selective_Scan_traits<{0}>>", arguments);
}

Strings labelsFor(const Strings &names, const KernelOrigin *origin = &scanOrigin()) {
  std::vector<LabelSource> sources;
  for (const std::string &name : names)
    sources.push_back({name, origin});
  return labelsOf(sources);
}

Kernel kernelNamed(const std::string &name, const KernelOrigin &origin, unsigned line = 7) {
  Kernel kernel = kernelWith({measuredAs({.registers = 8})});
  kernel.id.name = kernel.id.signature = name;
  kernel.location = atLine(line);
  kernel.origin = origin;
  if (origin.callable.known())
    kernel.launcher = {"third_party/loops.cuh", 3};
  return kernel;
}

KernelOrigin lambdaIn(StringRef function, StringRef loop, unsigned line = 7) {
  return {.callable = {.location = atLine(line), .function = function.str(), .loop = loop.str()},
          .names = {.templates = {{"step", {"Real"}}, {"run", {"F", "Unroll"}}}}};
}

TEST(Labels, AShortNameIsItsOwnLabel) {
  EXPECT_THAT(labelsFor({"ring<80>", "ring<8>", "ns::k"}),
              ElementsAre("ring<80>", "ring<8>", "ns::k"));
}

TEST(Labels, ShowTheArgumentsThatDiffer) {
  const Strings names{scan("128, true, false, (mamba::Mode)0, c10::complex<float>"),
                      scan("128, true, true, (mamba::Mode)0, c10::complex<float>"),
                      scan("128, true, true, (mamba::Mode)1, c10::Half")};
  EXPECT_THAT(labelsFor(names),
              ElementsAre("selective_scan<HasZ=false, M=Fast, T=complex<float>, ...>",
                          "selective_scan<HasZ=true, M=Fast, T=complex<float>, ...>",
                          "selective_scan<HasZ=true, M=Exact, T=Half, ...>"));
  EXPECT_THAT(labelsFor({names[0], names[1]}, nullptr),
              ElementsAre("selective_scan<false, ...>", "selective_scan<true, ...>"));
}

TEST(Labels, TellApartTypesThatDifferOnlyInTheirNamespace) {
  EXPECT_THAT(labelsFor({scan("128, true, true, (mamba::Mode)0, a::Real"),
                         scan("128, true, true, (mamba::Mode)0, b::Real")}),
              ElementsAre("selective_scan<T=a::Real, ...>", "selective_scan<T=b::Real, ...>"));
}

std::string randomType(std::mt19937 &random, unsigned depth) {
  constexpr std::array leaves{"float", "true", "false", "64", "128", "ns::Half", "(ns::Mode)1"};
  if (depth == 0 || random() % 3 == 0)
    return leaves.at(random() % leaves.size());
  std::string type = random() % 4 == 0 ? "cute::tuple<" : "cutlass::gemm::Shape<";
  for (unsigned left = 2 + (random() % 8 == 0 ? 1 : 0); left > 0; --left)
    type += randomType(random, depth - 1) + (left > 1 ? ", " : ">");
  return type;
}

TEST(Labels, AreUniqueAndSelectTheirKernel) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    std::set<std::string> distinct;
    while (distinct.size() < 12)
      distinct.insert(scan(randomType(random, 3) + ", " + randomType(random, 2)));
    const Strings names(distinct.begin(), distinct.end());
    const Strings labels = labelsFor(names);
    EXPECT_THAT(std::set(labels.begin(), labels.end()), SizeIs(names.size())) << seed;
    for (const auto [name, label] : llvm::zip(names, labels))
      EXPECT_TRUE(matchesKernel(label, kernelNamed(name, scanOrigin()))) << label << " of " << name;
  }
}

TEST(Labels, ACallableGetsWhatTellsItsKernelsApart) {
  const KernelOrigin single = lambdaIn("step<float>", "diffuse");
  const KernelOrigin twice = lambdaIn("step<double>", "diffuse");
  EXPECT_THAT(labelsOf({{"run<L>", &single}}), ElementsAre(R"(step: "diffuse")"));
  const KernelOrigin repeated =
      lambdaIn("CalcHourglassForceForElems", "CalcHourglassForceForElems part A");
  EXPECT_THAT(labelsOf({{"run<L>", &repeated}}),
              ElementsAre(R"("CalcHourglassForceForElems part A")"));
  EXPECT_THAT(labelsOf({{"run<L>", &single}, {"run<M>", &twice}}),
              ElementsAre(R"(step<Real=float>: "diffuse")", R"(step<Real=double>: "diffuse")"));
  EXPECT_THAT(labelsOf({{"lib::run<L>", &single}, {"lib::finish<L>", &single}}),
              ElementsAre(R"(step: "diffuse" (run))", R"(step: "diffuse" (finish))"));
  EXPECT_THAT(
      labelsOf({{"run<L, 2>", &single}, {"run<L, 4>", &single}}),
      ElementsAre(R"(step: "diffuse" <Unroll=2, ...>)", R"(step: "diffuse" <Unroll=4, ...>)"));
}

TEST(Labels, SpellALambdasTypeBriefly) {
  const KernelOrigin origin = lambdaIn("op", "");
  const auto name = [](const char *type) {
    return formatted(
        "run<std::enable_if<f(1), void>::type lib::impl<op(It&)::'lambda0'()::operator()() "
        "const::'lambda'({0})>(It&)::'lambda'(int), 4>",
        type);
  };
  EXPECT_EQ(withPlainLambdas(name("float")), "run<lib::impl<op::lambda(float)>::lambda(int), 4>");
  const Strings names{name("float"), name("double")};
  EXPECT_THAT(labelsOf({{names[0], &origin}, {names[1], &origin}}),
              ElementsAre("op <F=impl<lambda(float)>::lambda(int), ...>",
                          "op <F=impl<lambda(double)>::lambda(int), ...>"));
}

TEST(Patterns, MatchALabelItsPartsAndItsPlace) {
  const Kernel kernel = kernelNamed("lib::run<L, 4>", lambdaIn("Solver::step<float>", "diffuse x"));
  for (const char *pattern :
       {R"(Solver::step: "diffuse x")", "step: diffuse x", "diffuse x", "diffuse*", "step", "run",
        "Solver::step", "k.cu:7", "step [k.cu:7]", R"(step<Real=float>: "diffuse x")",
        R"(Solver::step: "diffuse x" (run<Unroll=4, ...>))", "step <Unroll=4, ...>"})
    EXPECT_TRUE(matchesKernel(pattern, kernel)) << pattern;
  for (const char *pattern : {"diffuse", "step: react", "k.cu:8", "ak.cu:7", "step [k.cu:8]",
                              "Solver", "step<Real=double>", "step <Unroll=2, ...>", "lambda", ""})
    EXPECT_FALSE(matchesKernel(pattern, kernel)) << pattern;
}

TEST(Patterns, ChooseInstantiationsByNamedArguments) {
  const Kernel kernel = kernelNamed(scan("128, true, false, (mamba::Mode)1, float"), scanOrigin());
  EXPECT_TRUE(matchesKernel("selective_scan<HasZ=false>", kernel));
  EXPECT_TRUE(matchesKernel("selective_scan<M=Exact, Threads=128, \u2026>", kernel));
  EXPECT_FALSE(matchesKernel("selective_scan<HasZ=true, ...>", kernel));
  EXPECT_FALSE(matchesKernel("other<HasZ=false>", kernel));
  EXPECT_FALSE(matchesKernel("ring<8>", kernelNamed("ring<8, 2>", {})));
}

TEST(Labels, AReportTellsApartTheKernelsOfDifferentCompiles) {
  Report report;
  for (const char *type : {"float", "double"}) {
    Kernel kernel =
        kernelNamed(scan(formatted("128, true, true, (mamba::Mode)0, {0}", type)), scanOrigin());
    kernel.id.source = formatted("{0}.cu", type);
    kernel.id.label = "selective_scan<...>";
    report.findings.push_back({.message = "'selective_scan<...>' spills", .kernels = {kernel.id}});
    report.kernels.push_back(kernel);
  }
  for (const unsigned line : {3, 9}) {
    report.kernels.push_back(
        kernelNamed(formatted("run<L{0}>", line), lambdaIn("step", "", line), line));
  }
  labelAcrossCompiles(report);
  tellNamesakesApart(report);
  EXPECT_EQ(report.findings[1].message, "'selective_scan<T=double, ...>' spills");
  EXPECT_EQ(report.findings[1].kernels[0].uniqueLabel(), "selective_scan<T=double, ...>");
  EXPECT_EQ(report.kernels[2].id.uniqueLabel(), "step [k.cu:3]");
  EXPECT_EQ(report.kernels[3].id.uniqueLabel(), "step [k.cu:9]");
}

/// `void run<step()::'lambda…'(int)>(…)`, where the first lambda has no number.
std::string lambdaKernel(StringRef number) {
  return formatted("_Z3runIZ4stepvEUliE{0}_EvT_", number);
}

TEST(Pairing, DoesNotTrustTheNumberOfALambda) {
  const auto measuredAt = [](StringRef number, unsigned line) {
    MeasuredKernel kernel{.symbol = lambdaKernel(number)};
    kernel.measurement.sourceLines["k.cu"] = {line};
    return kernel;
  };
  const auto estimatedAt = [](StringRef number, unsigned line) {
    return EstimatedKernel{.symbol = lambdaKernel(number),
                           .origin = {.callable = {atLine(line), line, line + 1}}};
  };
  // Clang has counted a host lambda, and has a kernel that nvcc has not.
  EXPECT_THAT(pairKernels({measuredAt("", 11), measuredAt("0", 21)},
                          {estimatedAt("0", 10), estimatedAt("1", 20), estimatedAt("2", 30)}),
              ElementsAre(0, 1));
  // Those of one macro are all on one line.
  EXPECT_THAT(pairKernels({measuredAt("0", 10), measuredAt("", 10)},
                          {estimatedAt("9", 10), estimatedAt("10", 10)}),
              ElementsAre(1, 0));
}

TEST(Pairing, ThePtxAloneGivesALambdasLineAndFunction) {
  const MeasuredKernel kernel{
      .symbol = lambdaKernel(""),
      .location = {"third_party/loops.cuh", 3},
      .callOperators = {{"_ZNK4ViewclEi", atLine(2)}, {"_ZZ4stepvENKUliE_clEi", atLine(9)}}};
  const Callable callable = measuredCallable(kernel, "k.cu");
  EXPECT_EQ(callable.location, atLine(9));
  EXPECT_EQ(plainLabelOf(callable), "step");
}

} // namespace
} // namespace cuspill::test
