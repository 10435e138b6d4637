#include "checks/Rules.h"
#include "project/ConfigFile.h"
#include "tests/support/Sandbox.h"

namespace cuspill::test {
namespace {

Expected<Config> configOf(StringRef text) {
  const Sandbox sandbox;
  sandbox.write(configFileName, text);
  auto config = readConfig(sandbox.path(configFileName), ruleNames());
  if (config)
    config->folder = "/p";
  return config;
}

TEST(Config, TakesAListOrASingleValueAsPeopleSaveThem) {
  for (const char *text :
       {"architectures: [8.6, SM_90]", "architectures: 86, 90", "architectures: '8.6;9.0'",
        "\xEF\xBB\xBF# caf\xe9\r\narchitectures:\r\n  - sm_86\r\n  - 90 # H100\r\nchecks:\r\n"})
    EXPECT_THAT(namesOf(must(configOf(text)).architectures), ElementsAre("sm_86", "sm_90")) << text;
  for (const char *text :
       {"flags: -DA -I 'a b'", "flags: [-DA, -I, a b]", "flags: [-DA, \"-I 'a b'\"]"})
    EXPECT_THAT(must(configOf(text)).flags, ElementsAre("-DA", "-I", "a b")) << text;
  EXPECT_THAT(must(configOf("# nothing yet\n")).levels, IsEmpty());
}

TEST(Config, LaterLevelsWin) {
  const Config config =
      must(configOf("checks:\n  cuspill-*: off\n  cuspill-register-spill: Error\n"));
  EXPECT_EQ(config.levels.at("cuspill-wide-index"), Level::Off);
  EXPECT_EQ(config.levels.at("cuspill-register-spill"), Level::Error);
}

TEST(Config, NamesTheLineTheMistakeAndTheNearestRightWord) {
  const std::pair<const char *, const char *> mistakes[] = {
      {"\narchitecture: 90",
       ".cuspill.yaml:2: unknown key 'architecture'; did you mean 'architectures'?"},
      {"checks: {register-spill: off}", "did you mean 'cuspill-register-spill'?"},
      {"checks: {cuspill-regression: fatal}", "unknown level 'fatal'"},
      {"checks: [cuspill-regression]", "expected lines such as"},
      {"thresholds: {spill_bytes: 4}", "did you mean 'spill-bytes'?"},
      {"thresholds: {registers: many}", "expected a whole number, not 'many'"},
      {"tolerances: {stack-bytes: -1}", "not negative"},
      {"architectures: hopper", "'hopper' is not a GPU architecture"},
      {"kernels: [{budget: {registers: 1}}]", "'match' is missing"},
      {"flags: -O3\nflags: -G", "given twice"},
      {"checks:\n  cuspill-regression:\n\n# why\nflags: -G",
       ":2: the key 'cuspill-regression' has no value"},
      {"kernels:\n- match: k\n  budget:\n    registers:", ":4: the key 'registers' has no value"},
      {"flags: &loop [~, *loop]", ":1: a value is missing"},
      {"checks:\n\tcuspill-regression: off", ":2: illegal map value; indent line 2 with spaces"},
      {"flags: -O3\nchecks:\u00A0\n  cuspill-regression: off", "line 2 has a no-break space"},
      {"exclude: [a\nflags: b", ".cuspill.yaml:2:"}};
  for (const auto &[text, message] : mistakes)
    EXPECT_THAT(errorOf(configOf(text)), HasSubstr(message));
}

TEST(Config, ExcludesAsGitignoreDoes) {
  const Config config =
      must(configOf("exclude: [vendor/, '*_gen.cu', src/old/*.cu, 'tests/**/slow.cu', /top.cu]"));
  for (const char *path : {"vendor/a.cu", "x/vendor/y/a.cu", "src/a_gen.cu", "src/old/a.cu",
                           "tests/slow.cu", "tests/a/b/slow.cu", "top.cu"})
    EXPECT_TRUE(config.excludes(joinPath("/p", path))) << path;
  for (const char *path :
       {"vendored/a.cu", "src/old/deeper/a.cu", "x/top.cu", "/elsewhere/vendor/a.cu"})
    EXPECT_FALSE(config.excludes(joinPath("/p", path))) << path;
}

TEST(Config, KernelEntriesMatchByPatternAndAddUp) {
  const Config config = must(configOf(R"(
tolerances: {spill-bytes: 4}
kernels:
  - {match: gemm, budget: {registers: 128, spill-bytes: 0}, block-size: [128, 256]}
  - {match: ["gemm<double, *>"], budget: {registers: 200}, tolerances: {spill-bytes: 16}})"));
  const Policy policy = config.policyFor({.id = {.name = "lib::gemm<double, 8>"}});
  EXPECT_EQ(policy.budget.registers, 200U);
  EXPECT_EQ(policy.budget.spillBytes, 0U);
  EXPECT_EQ(policy.tolerances.spillBytes, 16U);
  EXPECT_EQ(config.policyFor({.id = {.name = "gemm<float, 8>"}}).tolerances.spillBytes, 4U);
  EXPECT_EQ(config.policyFor({.id = {.name = "gemm_tail"}}).budget.registers, std::nullopt);
  EXPECT_THAT(config.blockSizesFor({.id = {.name = "gemm<float, 8>"}}), ElementsAre(128, 256));
}

} // namespace
} // namespace cuspill::test
