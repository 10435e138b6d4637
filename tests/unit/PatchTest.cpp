#include "suggest/Patch.h"
#include "tests/support/Sandbox.h"

namespace cuspill::test {

namespace {

Fix::Edit edit(unsigned line, unsigned column, unsigned length, std::string text) {
  return {.location = {"k.cu", line, column}, .length = length, .text = std::move(text)};
}

TEST(Patch, InsertionsKeepTheirOrderAndComeBeforeAReplacementAtTheirPlace) {
  EXPECT_EQ(edited("a[i] = b;\nend", "k.cu",
                   {edit(1, 3, 1, "j"), edit(1, 3, 0, "1 + "), edit(1, 3, 0, "2 * "),
                    edit(1, 8, 1, "c\n"), edit(2, 4, 0, ";")}),
            "a[1 + 2 * j] = c\n;\nend;");
}

TEST(Patch, AnEditOfAnotherFileIsIgnored) {
  EXPECT_EQ(edited("int a;\n", "other.cu", {edit(1, 1, 3, "long")}), "int a;\n");
}

TEST(Patch, ADiffCountsTheLinesThatAnEditAdds) {
  EXPECT_EQ(unifiedDiff({{"k.cu", "one\ntwo"}}, {edit(2, 1, 0, "#pragma unroll\n")}),
            "--- a/k.cu\n+++ b/k.cu\n@@ -1,2 +1,3 @@\n one\n-two\n\\ No newline at end of file\n"
            "+#pragma unroll\n+two\n\\ No newline at end of file\n");
}

} // namespace

} // namespace cuspill::test
