#include "tests/support/Snippets.h"

#include <llvm/ADT/StringExtras.h>

namespace cuspill::test {
namespace {

/// The source after the finding's fix, which must have made the finding go.
std::string fixed(const std::string &source, StringRef check) {
  const Fix fix = analysed(source).finding(check).fix;
  const std::vector<StringRef> original = linesOf(source);
  Strings lines(original.begin(), original.end());
  for (const Fix::Edit &edit : llvm::reverse(fix.edits))
    lines.at(edit.location.line - 1).replace(edit.location.column - 1, edit.length, edit.text);
  const std::string result = llvm::join(lines, "\n");
  if (!fix.edits.empty())
    EXPECT_THAT(analysed(result).findings(check), IsEmpty());
  return result;
}

TEST(Fixes, GridConstantGoesOnEveryDeclarationOfAParameterThatIsOnlyRead) {
  const std::string source = R"(struct Table { float v[32]; };
    __device__ __noinline__ float at(const Table &t, int i) { return t.v[i]; }
    __global__ void k(Table table, float *p);
    __global__ void k(Table table, float *p) { p[1] = at(table, p[0]); })";
  EXPECT_EQ(fixed(source, "cuspill-parameter-copy"),
            replaceAll(source, "k(Table", "k(const __grid_constant__ Table"));
  const std::string writes = replaceAll(source, "{ p[1]", "{ table.v[0] = 1; p[1]");
  EXPECT_EQ(fixed(writes, "cuspill-parameter-copy"), replaceAll(writes, "__noinline__ ", ""));
}

TEST(Fixes, NoinlineIsRemovedUnlessAMacroSpellsIt) {
  const std::string source = R"(struct State { float v[12]; };
    __device__ __noinline__ void step(State &s) { s.v[0] += s.v[5] * s.v[11]; }
    __global__ void k(State *p) { State s = *p; step(s); p[1] = s; })";
  EXPECT_EQ(fixed(source, "cuspill-noinline-call"), replaceAll(source, "__noinline__ ", ""));
  const std::string hidden =
      "#define COLD __noinline__\n" + replaceAll(source, "__noinline__", "COLD");
  EXPECT_EQ(fixed(hidden, "cuspill-noinline-call"), hidden);
}

TEST(Fixes, LaunchBoundsLetALaunchStart) {
  EXPECT_THAT(fixed(withChurn(R"(__global__ void k(float *d, int n) { churn<80>(d, n); }
    void host(float *d) { k<<<1, 1024>>>(d, 1); })"),
                    "cuspill-launch-failure"),
              HasSubstr("void __launch_bounds__(1024) k("));
}

} // namespace
} // namespace cuspill::test
