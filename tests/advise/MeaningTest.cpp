// Runs generated kernels on the host under sanitizers, before and after each index rewrite.

#include "commands/Request.h"
#include "engine/Plan.h"
#include "model/Readings.h"
#include "suggest/Patch.h"
#include "support/Archive.h"
#include "tests/advise/KernelGenerator.h"
#include "tests/support/Sandbox.h"

#include <llvm/ADT/StringExtras.h>

namespace cuspill::test {
namespace {

class Meaning : public testing::Test {
protected:
  /// Each kernel's index rewrites that hold in every instantiation, with the given effect.
  std::vector<std::vector<Rewrite>> rewritesOf(const std::string &source, Effect effect) const {
    sandbox.write("k.cu", source);
    Settings settings = defaultSettings(executable());
    settings.cacheFolder = sandbox.cacheFolder();
    const Context context(settings);
    const Plan plan =
        select(context, {.paths = {sandbox.path("k.cu")},
                         .overrides = {.flags = Strings{"-arch=sm_90", "-std=c++17"}}});
    const FileEstimate file =
        must(estimateJob(plan.units.at(0).jobs.at(0), {EstimateDetail::Profile}, {}, context.cache,
                         context.workers));
    const Readings readings = unpack<Readings>(file.readings).value();
    std::vector<std::vector<Rewrite>> all;
    for (const EstimatedKernel &kernel : file.kernels) {
      std::vector<Rewrite> &kept = all.emplace_back();
      for (Rewrite rewrite : kernel.estimate.profile.rewrites.inCode)
        if (!rewrite.fix.premises.empty() && covers(readings, rewrite) &&
            holdsUnder(readings, rewrite) && areDisjoint(rewrite.fix.edits) &&
            rewrite.effect == effect)
          kept.push_back(std::move(rewrite));
    }
    return all;
  }

  /// Runs the device side's text as one thread.
  ProcessOutput runOnHost(const std::string &source) const {
    sandbox.write("host.cpp", source);
    sandbox.shell(
        formatted("'{0}' -std=c++17 -w -fsanitize=address,undefined -fno-sanitize-recover=all "
                  "-D__global__= -D__device__= -D__host__= -D__CUDA_ARCH__=900 host.cpp -o host",
                  toolFrom("CUSPILL_TEST_CLANG")));
    return runIn(sandbox, {"./host"}, {{"ASAN_OPTIONS", "detect_leaks=0"}});
  }

  /// The source with each kernel's rewrite of that position, or nothing if none has so many.
  static std::optional<std::string> withRewrites(const std::string &source,
                                                 llvm::ArrayRef<std::vector<Rewrite>> kernels,
                                                 size_t position) {
    std::vector<Fix::Edit> edits;
    for (const std::vector<Rewrite> &rewrites : kernels)
      if (position < rewrites.size())
        llvm::append_range(edits, rewrites[position].fix.edits);
    return edits.empty() ? std::nullopt
                         : std::optional(edited(source, edits.front().location.file, edits));
  }

  Sandbox sandbox;
};

// CUSPILL_TEST_KERNELS=2000 gives the run that docs/advice.md reports.
TEST_F(Meaning, NoRewriteThatIsSaidToKeepItChangesAResult) {
  constexpr unsigned batch = 100;
  unsigned count = batch;
  llvm::to_integer(StringRef(std::getenv("CUSPILL_TEST_KERNELS")), count);
  std::map<Rewrite::Kind, unsigned> tried;
  unsigned rewritten = 0;
  for (unsigned first = 0; first < count; first += batch) {
    const std::string source = generatedKernels(first, batch);
    const ProcessOutput before = runOnHost(source);
    ASSERT_EQ(before.status, 0) << before.err;
    const auto kernels = rewritesOf(source, Effect::KeepsMeaning);
    ASSERT_THAT(kernels, SizeIs(batch));
    for (size_t position = 0; const auto changed = withRewrites(source, kernels, position);
         ++position) {
      const ProcessOutput after = runOnHost(*changed);
      ASSERT_EQ(after.status, 0) << "from seed " << first << ": " << after.err;
      ASSERT_EQ(after.out, before.out);
    }
    for (const std::vector<Rewrite> &rewrites : kernels) {
      rewritten += rewrites.empty() ? 0 : 1;
      for (const Rewrite &rewrite : rewrites)
        ++tried[rewrite.kind];
    }
  }
  llvm::outs() << formatted("{0} of {1} kernels were rewritten: {2} selects, {3} constant bounds\n",
                            rewritten, count, tried[Rewrite::Kind::Selects],
                            tried[Rewrite::Kind::ConstantBound]);
  EXPECT_GT(rewritten, count / 2);
  EXPECT_GT(tried[Rewrite::Kind::ConstantBound], count / 20);
}

TEST_F(Meaning, TheKernelsDoTellAWrongRewrite) {
  const std::string source = generatedKernels(0, 40);
  const auto changed = withRewrites(source, rewritesOf(source, Effect::NeedsPromise), 0);
  ASSERT_TRUE(changed);
  EXPECT_NE(runOnHost(*changed).out, runOnHost(source).out);
}

} // namespace
} // namespace cuspill::test
