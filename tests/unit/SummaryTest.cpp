#include "binary/PtxSummary.h"
#include "support/PathResolver.h"
#include "tests/support/Sandbox.h"

#include <filesystem>

namespace cuspill::test {

namespace {

constexpr const char *ptx = R"(
.func (.param .b32 r) helper(.param .b32 helper_param_0)
{
	add.f32 %f1, %f1, 0f3F800000;
	ret;
}
.visible .entry old(
	.param .u64 old_param_0
)
{
	.loc 1 4 0
	ld.param.u64 %rd1, [old_param_0];
$L__BB1_1:
	{ // callseq 0
	call.uni (retval0),
	helper,
	(param0);
	}
	@%p1 bra $L__BB1_1;
	st.global.f32 [%rd1+16], %f1;
	ret;
}
)";

CodeSummary onlyKernelIn(StringRef text) {
  const auto summaries = summariseKernels(text);
  EXPECT_THAT(summaries, SizeIs(1));
  return summaries.begin()->second;
}

TEST(PtxSummary, NamesLabelsAndLinesDoNotCount) {
  std::string renamed = ptx;
  for (const auto &[from, to] :
       {std::pair("old", "fresh"), {"helper", "aid"}, {"BB1", "BB7"}, {"1 4 0", "2 9 0"}})
    renamed = replaceAll(renamed, from, to);
  EXPECT_EQ(onlyKernelIn(renamed).fingerprint, onlyKernelIn(ptx).fingerprint);
}

TEST(PtxSummary, AnOffsetChangesOnlyTheFingerprintAndACalleesConstantTheSketchToo) {
  const CodeSummary original = onlyKernelIn(ptx);
  const CodeSummary shifted = onlyKernelIn(replaceAll(ptx, "+16", "+32"));
  EXPECT_NE(shifted.fingerprint, original.fingerprint);
  EXPECT_EQ(shifted.operations, original.operations);
  const CodeSummary other = onlyKernelIn(replaceAll(ptx, "0f3F8", "0f400"));
  EXPECT_NE(other.fingerprint, original.fingerprint);
  EXPECT_LT(other.operations.similarityTo(original.operations), 100U);
}

Sketch sketchOfRange(int first, int end) {
  Sketch sketch;
  for (int number = first; number < end; ++number)
    sketch.add(std::to_string(number));
  return sketch;
}

TEST(Sketch, IsExactForSmallSetsAndCloseForLargeOnes) {
  EXPECT_EQ(sketchOfRange(0, 15).similarityTo(sketchOfRange(5, 20)), 50U);
  EXPECT_NEAR(sketchOfRange(0, 1500).similarityTo(sketchOfRange(500, 2000)).value_or(0), 50, 15);
  EXPECT_LT(sketchOfRange(0, 1000).similarityTo(sketchOfRange(1000, 2000)), 10U);
  EXPECT_EQ(Sketch().similarityTo(sketchOfRange(0, 5)), std::nullopt);
}

TEST(PathResolver, NamesEachWatchedPathOnTheWayAndSurvivesALoop) {
  const Sandbox sandbox;
  sandbox.write("real/a.h", "");
  std::filesystem::create_directory_symlink("real", sandbox.path("link"));
  std::filesystem::create_symlink("loop", sandbox.path("loop"));
  PathResolver resolver(
      {sandbox.path("link"), sandbox.path("real/a.h"), sandbox.path("real/gone.h")});
  EXPECT_EQ(resolver.resolve(sandbox.path("link/./a.h")).path, sandbox.path("real/a.h"));
  EXPECT_THAT(resolver.resolve(sandbox.path("link/a.h")).watched, ElementsAre(0, 1));
  EXPECT_THAT(resolver.resolve(sandbox.path("real/../real/gone.h")).watched, ElementsAre(2));
  EXPECT_EQ(resolver.resolve(sandbox.path("loop/a.h")).kind, PathResolver::Kind::Missing);
}

} // namespace

} // namespace cuspill::test
