#include "commands/FileCheck.h"
#include "tests/editor/Client.h"
#include "tests/support/Snippets.h"

namespace cuspill::test {
namespace {

/// `edited` is on line 4, and a host template launches twelve instantiations of `many` after it.
std::string withTwelve(StringRef body, StringRef more = "") {
  return formatted(R"(#include "churn.cuh"
struct Start;
template <int N> __global__ void __launch_bounds__(1024) edited(float *d, int n) {{
  {0}
}
template <int N> __global__ void many(float *d, int n) {{ churn<N>(d, n); }
template <int N> void launch(float *d) {{
  many<N><<<1, 128>>>(d, 2);
  if constexpr (N > 1) launch<N - 1>(d);
}
void run(float *d) {{ launch<12>(d); edited<8><<<1, 256>>>(d, 2); {1} }
)",
                   body, more);
}

class Edits : public testing::Test {
protected:
  Edits() {
    sandbox.write("churn.cuh", withChurn(""));
    sandbox.write("k.cu", withTwelve("churn<N>(d, n);"));
    checked(withTwelve("churn<N>(d, n); "), Pace::Settled);
  }

  Report checked(const std::string &text, Pace pace) const {
    const CheckRequest request{{.overrides = {.archs = {Arch{90}}}},
                               {.measuring = Measuring::None, .pace = pace}};
    const std::string file = sandbox.path("k.cu");
    return checkFile(context, request, {.buffers = {{file, text}}}, file).report;
  }

  /// All that a user sees of each kernel.
  static Strings shown(const Report &report) {
    Strings kernels;
    for (const Kernel &kernel : report.kernels) {
      const Estimate &estimate = *kernel.targets.front().estimate;
      kernels.push_back(formatted("{0} at {1}, launched at {2}: {3} {4} registers, {5} spilled",
                                  kernel.id.name, kernel.location.line,
                                  kernel.launches.at(0).location.line,
                                  estimateMethodNames.at(static_cast<size_t>(estimate.method)),
                                  estimate.registers, estimate.spillBytes));
    }
    return kernels;
  }

  static Settings settingsFor(const Sandbox &sandbox) {
    Settings settings = defaultSettings(executable());
    settings.cacheFolder = sandbox.cacheFolder();
    return settings;
  }

  const Sandbox sandbox;
  const Context context{settingsFor(sandbox)};
};

TEST_F(Edits, TheEditedDefinitionComesFirstAndAWholeEstimateAgrees) {
  const std::string text = withTwelve("\n\n  churn<12 * N>(d, n);");
  const Report immediate = checked(text, Pace::Immediate);
  EXPECT_THAT(shown(immediate),
              AllOf(SizeIs(13), Contains(HasSubstr("edited<8> at 3, launched at 13: model 64")),
                    Contains(HasSubstr("many<12> at 8, launched at 10: assembled"))));
  const Report assembled = checked(text, Pace::EditedKernels);
  EXPECT_TRUE(assembled.provisional); // Clang has yet to instantiate `many`.
  EXPECT_THAT(shown(assembled), Each(HasSubstr("assembled")));
  const Report settled = checked(text, Pace::Settled);
  EXPECT_FALSE(settled.provisional);
  EXPECT_EQ(shown(assembled), shown(settled));
}

TEST_F(Edits, AnEditOutsideAKernelsCodeOrANewKernelIsEstimatedWhole) {
  const std::string text = withTwelve("churn<N>(d, n);", "edited<9><<<1, 32>>>(d, 1);");
  checked(text, Pace::Immediate);
  const Report report = checked(text, Pace::EditedKernels);
  EXPECT_FALSE(report.provisional);
  EXPECT_THAT(shown(report), AllOf(SizeIs(14), Each(HasSubstr("assembled"))));
}

TEST_F(Edits, TheWholeEstimateCorrectsAnEditThatReachesFurtherThanItsLines) {
  const std::string text = withTwelve("churn<N>(d, n);\n#define churn churn<200>(d, n), churn");
  const auto spills = [](const Report &report) {
    return llvm::count_if(report.kernels, [](const Kernel &kernel) {
      return kernel.targets.front().estimate->registers > 200;
    });
  };
  EXPECT_EQ(spills(checked(text, Pace::EditedKernels)), 0);
  EXPECT_EQ(spills(checked(text, Pace::Settled)), 12);
}

TEST(Server, TheAssembledEstimateReplacesTheImmediateOne) {
  const Sandbox sandbox;
  const auto source = [](unsigned values) {
    return withChurn(formatted(
        "__global__ void __launch_bounds__(1024) k(float *d, int n) {{ churn<{0}>(d, n); }\n",
        values));
  };
  sandbox.write("k.cu", source(8));
  sandbox.write(".cuspill.yaml", "checks:\n  '*': off\n  cuspill-register-spill: warning\n");
  Client client(sandbox, "--arch 90 --estimate-only");
  client.open("k.cu");
  client.diagnostics("k.cu");
  client.change("k.cu", source(100));
  const auto next = [&] { return client.awaitDiagnostics("k.cu", SizeIs(1))[0]["message"].text(); };
  EXPECT_THAT(next(), HasSubstr("is estimated to need about"));
  EXPECT_THAT(next(), HasSubstr("is estimated to spill about"));
}

} // namespace
} // namespace cuspill::test
