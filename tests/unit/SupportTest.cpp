#include "checks/Nolint.h"
#include "frontend/NvccCompat.h"
#include "support/Archive.h"
#include "support/Cache.h"
#include "tests/support/Sandbox.h"
#include "worker/Estimator.h"

namespace cuspill::test {
namespace {

TEST(Text, Wildcards) {
  EXPECT_TRUE(matchesWildcard("gemm<*, 8>", "gemm<float *, 8>"));
  EXPECT_TRUE(matchesWildcard("*", ""));
  EXPECT_FALSE(matchesWildcard("a*a", "a"));
  EXPECT_FALSE(matchesWildcard("k[0]", "k0"));
}

TEST(Text, TerminalEscapesAndBrokenBytesStayText) {
  EXPECT_EQ(printable("a\x1b[2J\r\xe9 é\n"), "a\\x1b[2J\\x0d\xEF\xBF\xBD é\n");
  EXPECT_EQ(printable("\u009B[2J\u00A0\u00DB"), "\\x9b[2J\u00A0\u00DB");
}

TEST(Process, PassesArgumentsWithoutAShell) {
  EXPECT_EQ(must(run({{"printf", "%s|", "$HOME", "a b", "`id`;"}})).out, "$HOME|a b|`id`;|");
}

TEST(Process, NamesEachWayOfFailing) {
  EXPECT_THAT(errorOf(run({{"no-such-program"}})), HasSubstr("cannot run no-such-program"));
  EXPECT_THAT(errorOf(run({{"sh", "-c", "kill -9 $$"}})), HasSubstr("signal 9"));
  EXPECT_THAT(errorOf(run({.arguments = {"sleep", "600"}, .timeLimit = std::chrono::seconds(1)})),
              HasSubstr("stopped after 1 second"));
  EXPECT_EQ(
      errorOf(runToSuccess({{"sh", "-c", "seq 5 >&2; echo 'k.cu(1): error: bad' >&2; exit 3"}})),
      "sh failed with status 3:\n  k.cu(1): error: bad");
}

TEST(Files, AnAtomicWriteFollowsALinkAndLeavesNothingBehind) {
  const Sandbox sandbox;
  sandbox.shell("echo old > real; ln -s real link");
  sandbox.write("link", "new");
  EXPECT_EQ(sandbox.shell("cat real; readlink link; ls"), "newreal\nlink\nreal\n");
}

TEST(Cache, ADamagedEntryIsAMiss) {
  const Sandbox sandbox;
  const Cache cache(sandbox.path("cache"));
  cache.put("key", std::string(1000, 'x'));
  EXPECT_EQ(cache.get("key"), std::string(1000, 'x'));
  const std::string whole = sandbox.read("cache/llvmcache-key");
  for (size_t at = 0; at < whole.size(); ++at) {
    std::string flipped = whole;
    flipped[at] = static_cast<char>(~flipped[at]);
    for (const std::string &damaged : {flipped, whole.substr(0, at)}) {
      sandbox.write("cache/llvmcache-key", damaged);
      EXPECT_EQ(cache.get("key"), std::nullopt) << at;
    }
  }
}

TEST(Archive, CarriesEveryMemberOfAnEstimateAndRejectsAPart) {
  const Location at{"k\xff.cu", 1, 2, true};
  const EstimatedKernel kernel{
      "_Z1kv",
      at,
      {1, 2, 3, at},
      {{at, 4, 5, true, true}},
      at,
      {1,
       2,
       3,
       4,
       5,
       6,
       7,
       true,
       8,
       EstimateMethod::Assembled,
       at,
       at,
       {24, at},
       {{CauseKind::WideIndex, at, "a", 1, 2, 3, true, true}},
       {{"b", at, 1, 2, MemoryReason::PassedToCall, at, "f", {at}, {at, at}}}}};
  const std::string bytes = pack(kernel);
  EXPECT_EQ(unpack<EstimatedKernel>(bytes), kernel);
  for (size_t size = 0; size < bytes.size(); ++size)
    EXPECT_EQ(unpack<EstimatedKernel>(bytes.substr(0, size)), std::nullopt);
}

// The words for a block are split, or clang-tidy would act on them here.
TEST(Nolint, WorksAsInClangTidy) {
  const auto silenced = [](StringRef text, unsigned line = 1) {
    return isSilenced(text, line, "cuspill-local-array");
  };
  EXPECT_TRUE(silenced("int a; // NOLINT"));
  EXPECT_TRUE(silenced("int a; /* NOLINT(other, cuspill-local-array): meant */"));
  EXPECT_TRUE(silenced("int a; // NOLINT(cuspill-*)"));
  EXPECT_TRUE(silenced("// NOLINTNEXTLINE(cuspill-local-array)\r\nint a;\r\n", 2));
  EXPECT_TRUE(silenced("// NO"
                       "LINTBEGIN\n\nint a;\n// NO"
                       "LINTEND",
                       3));
  EXPECT_FALSE(silenced("int a; // NOLINT(cuspill-register-spill)"));
  EXPECT_FALSE(silenced("int a; // NOLINT()"));
  EXPECT_FALSE(silenced("int a; // NOLINTNEXTLINE"));
  EXPECT_FALSE(silenced("// NOLINT\nint a;", 2));
  EXPECT_FALSE(silenced("// NOLINTNEXTLINE\n\nint a;", 3));
  EXPECT_FALSE(silenced("// NO"
                        "LINTBEGIN\nint a;",
                        2));
  EXPECT_FALSE(silenced("// NO"
                        "LINTBEGIN\n// NO"
                        "LINTEND\nint a;\n// NO"
                        "LINTBEGIN\n// NO"
                        "LINTEND",
                        3));
}

std::string fixedUp(std::string text) {
  applyUnconditionalFixups(text);
  return text;
}

TEST(NvccCompat, MasksOnlyTheOperandsThatAnAsmSurelyLacks) {
  const auto fixedUp = [](std::string text) {
    applyUnconditionalFixups(text);
    return text;
  };
  EXPECT_EQ(fixedUp("asm(\"a %1, %2\" // %7\n : \"=r\"(f(x)) : \"r\"(y) : \"memory\");"),
            "asm(\"a %1, _2\" // %7\n : \"=r\"(f(x)) : \"r\"(y) : \"memory\");");
  for (const char *sound : {R"(asm("a %1" : "+r"(x));)", R"(asm("a %2" : "=r"(x) : MORE(y));)",
                            R"(asm("a %2" : "=r"(x) : "r"(y))"})
    EXPECT_EQ(fixedUp(sound), sound);
}

TEST(NvccCompat, ChangesRegisterNamesInTheTextOfAnAsmAlone) {
  EXPECT_EQ(
      fixedUp(R"(__asm__ __volatile__ ("a %0, %p; b %%tid, %_q" "\"%r" : "r"(i %n)); f("%d");)"),
      R"(__asm__ __volatile__ ("a %0, `p; b %%tid, `_q" "\"`r" : "r"(i %n)); f("%d");)");
  EXPECT_EQ(fixedUp(R"(plasma("%d", i %n);)"), R"(plasma("%d", i %n);)");
}

TEST(NvccCompat, JoinsLaunchBracketsWithoutMovingAColumn) {
  EXPECT_EQ(fixedUp("k<A<B<int>> > << <g, n >> 1 >> >(p);"),
            "k<A<B<int>> > <<< g, n >> 1 >>> (p);");
  EXPECT_EQ(fixedUp("k < < <1, 2> > > (p);"), "k <<<  1, 2>>>   (p);");
  EXPECT_EQ(fixedUp("friend T operator<< <A<B<C>> >(T);"), "friend T operator<< <A<B<C>> >(T);");
}

} // namespace
} // namespace cuspill::test
