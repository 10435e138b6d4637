#include "baseline/Definitions.h"
#include "tests/support/Sandbox.h"

namespace cuspill::test {
namespace {

Strings definitionsOf(StringRef text) {
  Strings found;
  for (const auto &[name, lines, scope] : definitionsIn(text).definitions)
    found.push_back(formatted("{0} {1}-{2}{3}", name.text, lines.first, lines.last,
                              scope ? formatted(" in {0}-{1}", scope->first, scope->last) : ""));
  return found;
}

TEST(Definitions, AreMacrosConstantsEnumeratorsAndAliases) {
  EXPECT_THAT(definitionsOf(R"(#define TILE(n) \
      (2 * n)
    namespace a { constexpr int x = 1,
      y = f(1, 2); }
    enum Sizes : int { small = 4,
      large = 8 };
    struct T { static const int z{3}; using Real = double; };
    typedef float
      Half;)"),
              ElementsAre("TILE 1-2", "x 3-3", "y 4-4", "small 5-5", "large 6-6", "z 7-7",
                          "Real 7-7", "Half 8-9"));
}

TEST(Definitions, ALocalOneHasItsBlockAndAVariableOrACommentIsNone) {
  const char *text = R"(// constexpr int gone = 1;
    int count = 0;
    void f(const int n = 4) {
      const char *s = "#define NO 1 }";
      if (n) {
        constexpr int inner = 2;
      }
    })";
  EXPECT_THAT(definitionsOf(text), ElementsAre("s 4-4 in 3-8", "inner 6-6 in 5-7"));
  ASSERT_THAT(definitionsIn(text).functions, SizeIs(1));
  EXPECT_EQ(definitionsIn(text).functions.front().last, 8U);
}

TEST(Definitions, UnbalancedTextIsReadAsFarAsItGoes) {
  EXPECT_THAT(definitionsOf("} } ; { const { # \n#define\n#define A\ntypedef ;) { \"open"),
              Contains("A 3-3"));
  EXPECT_THAT(definitionsOf(""), IsEmpty());
}

} // namespace
} // namespace cuspill::test
