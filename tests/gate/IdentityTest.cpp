// A kernel is known by its name first, and then by its code.

#include "tests/gate/Repository.h"

namespace cuspill::test {

namespace {

using Identity = Repository;

TEST_F(Identity, ARenameOfASpillingKernelIsNoChange) {
  sandbox.write("a.cu", source("old", "40"));
  accept();
  sandbox.write("a.cu", source("fresh", "40"));
  EXPECT_THAT(statuses(), allPass());
  EXPECT_THAT(changesIn(against()), IsEmpty());
  sandbox.shell("git mv a.cu b.cu");
  EXPECT_THAT(statuses(), allPass());
}

constexpr const char *histogram =
    R"(__global__ void hist(const unsigned char *p, unsigned *t, int n) {
  unsigned c[64] = {};
  for (int i = threadIdx.x; i < n; i += blockDim.x) c[0] += p[i];
  for (int b = 0; b < 64; ++b) atomicAdd(&t[b], c[b]);
})";

TEST_F(Identity, ARenameHidesNoRegression) {
  sandbox.write("a.cu", histogram);
  accept();
  sandbox.edit("a.cu", "c[0] += p[i]", "++c[p[i] & 63]");
  sandbox.edit("a.cu", "hist", "histogram");
  EXPECT_THAT(statuses(), allBlock());
  EXPECT_THAT(against().finding("cuspill-regression")["notes"].texts("message"),
              Contains("in the baseline it is 'hist'"));
  EXPECT_THAT(sandbox.cuspill("check --against HEAD " + options).out,
              HasSubstr("histogram (was hist)"));
}

TEST_F(Identity, AnUnrelatedKernelDoesNotInheritTheSpillOfOneThatIsGone) {
  sandbox.write("a.cu", source("gone", "60"));
  accept();
  sandbox.write("a.cu", R"(__global__ void __launch_bounds__(1024, 2) sort(int *keys, int passes) {
    int v[36];
    _Pragma("unroll") for (int j = 0; j < 36; j++) v[j] = keys[blockIdx.x + 36 * j];
    _Pragma("unroll 1") while (passes--) {
      _Pragma("unroll") for (int j = 1; j < 36; j++) { int low = min(v[j - 1], v[j]); v[j] = max(v[j - 1], v[j]) ^ keys[j]; v[j - 1] = low; }
    }
    _Pragma("unroll") for (int j = 0; j < 36; j++) atomicMax(keys + j, v[j]);
  })");
  EXPECT_THAT(statuses(), allBlock());
  EXPECT_THAT(changesIn(against()), ElementsAre("new sort", "removed gone"));
}

TEST_F(Identity, LambdasAreToldApartByTheirCode) {
  // Each lambda has a size, and a constant that it stores.
  const auto write = [&](std::initializer_list<std::pair<int, int>> lambdas,
                         StringRef host = "go") {
    std::string text = formatted(
        "#include \"churn.cuh\"\ntemplate <class F> __global__ void __launch_bounds__(1024, 2) "
        "each(F f) {{ f(); }\nvoid {0}(float *d, int n) {{\n",
        host);
    for (const auto &[size, constant] : lambdas)
      text += formatted("  each<<<1, 32>>>([=] __device__() {{ churn<{0}>(d, n); d[0] = {1}; });\n",
                        size, constant);
    sandbox.write("a.cu", text + "}\n");
    return baseline().status;
  };
  sandbox.write(".cuspill.yaml", "flags: --extended-lambda\n");
  write({{8, 1}, {40, 2}});
  accept();
  EXPECT_EQ(write({{40, 2}, {8, 1}}), 0);
  EXPECT_EQ(write({{6, 3}, {8, 1}, {40, 2}}), 0);
  EXPECT_EQ(write({{36, 3}, {8, 1}, {40, 2}}), 1);
  EXPECT_EQ(write({{6, 3}, {8, 1}, {38, 2}}), 0);
  EXPECT_EQ(write({{38, 2}}), 0);
  EXPECT_EQ(write({{8, 1}, {6, 3}, {38, 2}}), 0);
  EXPECT_EQ(write({{40, 1}, {8, 2}}), 1);
  EXPECT_THAT(statuses(), allBlock());
  EXPECT_EQ(write({{8, 1}, {38, 2}}, "launch"), 0);
  EXPECT_THAT(statuses(), allPass());
}

TEST_F(Identity, InstantiationsThatReplaceOthersAreHeldToTheWorstOfThose) {
  const auto write = [&](StringRef parameters, const Strings &arguments) {
    std::string text = source("k", "N", "template <class T, int N" + parameters.str() + ">");
    for (const std::string &each : arguments)
      text += "template __global__ void k<" + each + ">(float *, int);\n";
    sandbox.write("a.cu", text);
    return against().status;
  };
  write("", {"float, 40", "int, 40"});
  accept();
  EXPECT_EQ(write("", {"float, 40", "int, 40", "float, 36"}), 1);
  EXPECT_EQ(write("", {"float, 34", "int, 34"}), 0);
  EXPECT_EQ(write("", {"float, 34", "int, 36", "char, 38"}), 0);
  EXPECT_EQ(write("", {"float, 34", "int, 48"}), 1);
  EXPECT_EQ(write(", bool Unused = false", {"float, 40", "int, 40"}), 0);
  EXPECT_THAT(statuses(), allPass());
}

TEST_F(Identity, AnUnchangedInstantiationIsNoExcuseForOneThatWorsens) {
  const std::string instantiate = "template __global__ void k<8>(float *, int);\ntemplate "
                                  "__global__ void k<60>(float *, int);\n";
  sandbox.write("a.cu", source("k", "N", "template <int N>") + instantiate);
  accept();
  sandbox.edit("a.cu", "k<8>", "k<40>");
  EXPECT_THAT(statuses(), allBlock());
}

TEST_F(Identity, AKnownInstantiationInOneMoreSourceIsNoRegression) {
  sandbox.write("k.cuh", source("k", "N", "template <int N>"));
  sandbox.write("a.cu", "#include \"k.cuh\"\nvoid a(float *d) { k<40><<<1, 32>>>(d, 1); }\n");
  accept();
  sandbox.write("b.cu", "#include \"k.cuh\"\nvoid b(float *d) { k<40><<<1, 32>>>(d, 1); }\n");
  EXPECT_THAT(statuses("b.cu"), allPass());
  sandbox.edit("b.cu", "k<40>", "k<36>");
  EXPECT_THAT(statuses("b.cu"), allBlock());
}

TEST_F(Identity, ABaselineOfVersionOneStillKnowsARename) {
  sandbox.write("a.cu", source("old", "40"));
  accept();
  sandbox.shell("sed -i '/_sketch:/d; /fingerprint:/d; s/^version: 2/version: 1/' ../kernels.yaml");
  sandbox.write("a.cu", source("fresh", "40"));
  EXPECT_EQ(baseline().status, 0);
  sandbox.write("a.cu", source("fresh", "44"));
  EXPECT_EQ(baseline().status, 1);
}

} // namespace

} // namespace cuspill::test
