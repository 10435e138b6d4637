#include "model/KernelName.h"
#include "model/Target.h"
#include "tests/support/Sandbox.h"

namespace cuspill::test {
namespace {

std::string nameOf(StringRef symbol) { return KernelName::ofSymbol(symbol).name; }

TEST(KernelName, HasTemplateArgumentsAndNoParameters) {
  EXPECT_EQ(KernelName::ofSymbol("_Z4ringILi80EEvPfi"),
            (KernelName{"ring<80>", "void ring<80>(float*, int)"}));
  EXPECT_EQ(nameOf("plain_c"), "plain_c");
  EXPECT_EQ(nameOf("_Zbroken"), "_Zbroken");
}

TEST(KernelName, LeavesOutPathHashesVersionsAndArchitectures) {
  EXPECT_EQ(nameOf("_ZN36_GLOBAL__N__6801d1c2_4_a_cu_109b3cb32prEPf"),
            nameOf("_ZN12_GLOBAL__N_12prEPf"));
  EXPECT_EQ(nameOf("__nv_static_25__6801d1c2_4_a_cu_109b3cb3__Z4dsinPd"), "dsin");
  EXPECT_EQ(nameOf("_Z3bigPfi$14"), "big");
  EXPECT_EQ(nameOf("_ZN3cub17CUB_300001_SM_9006detail11EmptyKernelIvEEvv"),
            "cub::detail::EmptyKernel<void>");
  EXPECT_EQ(nameOf("_Z1kIN4cuda3std3__44plusIvEEEvv"), "k<cuda::std::plus<void>>");
  EXPECT_EQ(nameOf("_ZN8CUB_user1kEv"), "CUB_user::k");
}

TEST(KernelName, LambdasLoseTheirNumbersAndSurroundings) {
  EXPECT_EQ(withoutLambdaDetails(nameOf("_Z2apIZ1hPfEUliE0_EvT_")),
            withoutLambdaDetails(nameOf("_Z2apIZ1hPfiEUliE_EvT_")));
  EXPECT_NE(withoutLambdaDetails(nameOf("_Z2apIZ1gPfEUliE_EvT_")),
            withoutLambdaDetails(nameOf("_Z2apIZ1hPfEUliE_EvT_")));
  EXPECT_EQ(unqualifiedName("a::b<c::d<1>>"), "b");
}

TEST(KernelName, IsShortenedFromTheInside) {
  EXPECT_EQ(shortened("k<1, 2>", 20), "k<1, 2>");
  EXPECT_EQ(shortened("gemm<Shape<128, 128, 64>, Layout<RowMajor>>", 32),
            "gemm<Shape<...>, Layout<...>>");
  EXPECT_EQ(shortened("attention<256, 2, 1000, 2000, true>", 24), "attention<256, 2, ...>");
  EXPECT_EQ(shortened("run<&tile4(float*, int, float const*), (Mode)1>", 24), "run<&tile4, 1>");
  EXPECT_EQ(shortened(std::string(8358, 'x'), 72).size(), 72U);
}

TEST(Arch, ReadsTheSpellingsInUse) {
  for (const char *text :
       {"sm_90", "SM_90", "sm90", "90", "9.0", "compute_90", " 90 ", "90-real", "9.0+PTX"})
    EXPECT_EQ(must(Arch::parse(text)).name(), "sm_90") << text;
  EXPECT_THAT(namesOf(must(Arch::parseList("8.6;sm_90a, 12.0f 100"))),
              ElementsAre("sm_86", "sm_90a", "sm_120f", "sm_100"));
  for (const char *text : {"", "9", "hopper", "sm_90x", "sm_9000", "gfx90a"})
    EXPECT_THAT(errorOf(Arch::parseList(text)), HasSubstr("not a GPU architecture")) << text;
}

} // namespace
} // namespace cuspill::test
