// Kernels that a library launches for the author's lambda or functor, and labels in each format.

#include "tests/support/Snippets.h"

#include <llvm/ADT/StringExtras.h>

namespace cuspill::test {
namespace {

class Callables : public testing::Test {
protected:
  void SetUp() override {
    sandbox.shell(formatted("cp -r '{0}/.' .", sourcePath("tests/cases/frameworks")));
    configure("");
  }

  void configure(StringRef more) const {
    sandbox.write(".cuspill.yaml", "architectures: sm_90\nflags: --extended-lambda\n" + more.str());
  }

  /// "line label" for each finding of the check.
  static Strings placesOf(const Result &result, StringRef check = "cuspill-register-spill") {
    Strings places;
    for (const Json &finding : result.json()["findings"].all("check", check))
      places.push_back(formatted("{0}:{1} {2}", finding["file"].text(), finding["line"].number(),
                                 llvm::join(finding["labels"].texts(), ", ")));
    return places;
  }

  Sandbox sandbox;
};

constexpr const char *diffuse = R"(step.cu:6 step: "diffuse")";
constexpr const char *react = R"(step.cu:7 step: "react")";

TEST_F(Callables, EachLambdaHasItsOwnFindingAtItsOwnLine) {
  const Result result = sandbox.check("step.cu");
  EXPECT_THAT(placesOf(result), ElementsAre(react, diffuse));
  const Json kernel = result.json()["kernels"].the("label", R"(step: "react")");
  EXPECT_THAT(kernel["name"].text(), HasSubstr("run_strided<"));
  EXPECT_EQ(kernel["file"].text(), "third_party/loops.cuh");
  EXPECT_EQ(kernel["body"]["file"].text(), "step.cu");
  EXPECT_EQ(kernel["body"]["line"].number(), 7);
  for (const char *format : {"text", "markdown", "sarif", "gitlab", "html"})
    EXPECT_THAT(sandbox.cuspill(formatted("check step.cu --format {0}", format)).out,
                AllOf(HasSubstr("diffuse"), HasSubstr("step: ")))
        << format;

  configure("exclude: [third_party]\n");
  EXPECT_THAT(placesOf(sandbox.check("step.cu")), ElementsAre(react, diffuse));
  EXPECT_THAT(placesOf(sandbox.check("step.cu --estimate-only")),
              UnorderedElementsAre(react, diffuse));
  // The PTX has the line and the function, but not the string.
  EXPECT_THAT(placesOf(sandbox.check("step.cu --measure-only")),
              ElementsAre("step.cu:7 step [step.cu:7]", "step.cu:6 step [step.cu:6]"));

  for (const char *pattern : {"diffuse", R"('step: "diffuse"')", "step.cu:6"})
    EXPECT_THAT(sandbox.cuspill(formatted("explain step.cu --format json --kernel {0}", pattern))
                    .json()["kernels"]
                    .texts("label"),
                ElementsAre(R"(step: "diffuse")"));
  EXPECT_THAT(sandbox.cuspill("explain step.cu --kernel 'step: \"difuse\"'").err,
              HasSubstr(R"(did you mean 'step: "diffuse"')"));

  configure("kernels:\n  - match: advect\n    budget: {registers: 16}\n");
  EXPECT_THAT(placesOf(sandbox.check("step.cu"), "cuspill-regression"),
              ElementsAre(R"(step.cu:5 step: "advect")"));
  EXPECT_THAT(sandbox.check("step.cu --measure-only").err,
              HasSubstr("the names of the loops in step.cu are not known"));

  configure("");
  sandbox.edit("step.cu", "relax<100>(p, i, steps); });", "relax<100>(p, i, steps); }); // NOLINT");
  const Result silenced = sandbox.check("step.cu");
  EXPECT_THAT(placesOf(silenced), ElementsAre(diffuse));
  EXPECT_THAT(silenced.json()["findings"].texts("message"), Each(Not(HasSubstr("react"))));
}

TEST_F(Callables, AreFoundInEachForm) {
  Strings expected{R"(61 sweep<Real=double, ...>: "sweep")",
                   R"(61 sweep<Real=float, ...>: "sweep")"};
  const std::string text = sandbox.read("forms.cu");
  for (const auto [at, line] : llvm::enumerate(linesOf(text)))
    if (const auto [code, label] = line.split("// "); !code.empty() && !label.empty())
      expected.push_back(formatted("{0} {1}", at + 1, label));
  Strings found;
  for (const Json &kernel : sandbox.check("forms.cu").json()["kernels"].items()) {
    found.push_back(formatted("{0} {1}", kernel["body"]["line"].number(), kernel["label"].text()));
    EXPECT_EQ(kernel["body"]["file"].text(), "forms.cu");
  }
  EXPECT_THAT(found, testing::UnorderedElementsAreArray(expected));
  EXPECT_THAT(sandbox.cuspill("explain forms.cu --kernel second --format json")
                  .json()["kernels"]
                  .texts("label"),
              ElementsAre("stages: Predict::apply"));
}

TEST_F(Callables, ACapPointsAtTheAuthorsArgument) {
  Strings caps;
  for (const Json &finding :
       sandbox.check("bounds.cu").json()["findings"].all("check", "cuspill-register-spill")) {
    const Json note = finding["notes"][0];
    EXPECT_THAT(note["message"].text(), HasSubstr("this argument gives it __launch_bounds__("));
    caps.push_back(formatted("{0} {1}:{2}", finding["labels"][0].text(), note["line"].number(),
                             note["column"].number()));
  }
  EXPECT_THAT(caps, UnorderedElementsAre("own<1024> 16:10", R"(step: "direct" 12:66)",
                                         R"(step: "aliased" 4:35)"));
}

TEST_F(Callables, ThrustsAndCubsAreTheAuthorsToo) {
  const Result result = sandbox.check("thrust.cu");
  EXPECT_THAT(placesOf(result), ElementsAre("thrust.cu:11 smooth: Smooth"));
  EXPECT_EQ(result.json()["kernels"].the("label", "largest")["body"]["line"].number(), 20);
  // It has 255 registers, for which nvdisasm gives no live ranges unless the cubin is changed.
  EXPECT_EQ(result.json()["kernels"]
                .the("label", "smooth: Smooth")["targets"][0]["spilled"][0]["name"]
                .text(),
            "v");
}

TEST_F(Callables, ALibrarysOwnKernelPointsAtTheCallThatInstantiatesIt) {
  sandbox.write("system/library.cuh", sandbox.read("relax.cuh") + R"(
    template <int N> __global__ void __launch_bounds__(1024) smooth(float *p) { relax<N>(p, threadIdx.x, p[0]); }
    template <int N> void run(float *p) { smooth<N><<<1, 1024>>>(p); })");
  sandbox.write("k.cu", "#include <library.cuh>\nvoid f(float *p) {\n  run<80>(p);\n}\n");
  const Json notes =
      sandbox.check("k.cu -- -isystem system").finding("cuspill-register-spill")["notes"];
  EXPECT_EQ(notes.the("message", "this call instantiates it")["line"].number(), 3);
}

TEST_F(Callables, AFindingInTheLauncherIsTheAuthorsOnlyIfTheirLineCausesIt) {
  sandbox.write("third_party/own.cuh", R"(template <class F> __global__ void tally(F f, int *p) {
      int bins[16] = {};
      for (int i = 0; i < p[0]; ++i) ++bins[p[i] & 15];
      f(bins[p[1]]);
    }
    template <class F> __global__ void run(F f) { f(threadIdx.x); }
    template <class F> void wide(F f) { run<<<1, 2048>>>(f); })");
  sandbox.write("k.cu", R"(#include "third_party/own.cuh"
    struct Table { int cells[64]; };
    void count(int *p) { tally<<<1, 1>>>([=] __device__(int n) { *p = n; }, p); }
    void update(int *p, Table t) { run<<<1, 1>>>([=] __device__(int i) mutable { t.cells[p[i]] = i; *p = t.cells[p[1]]; }); }
    void clear(int *p) { wide([=] __device__(int i) { p[i] = 0; }); })");
  const auto findings = [&] {
    Strings all;
    for (const Json &each : sandbox.check("k.cu").json()["findings"].items())
      all.push_back(formatted("{0}:{1} {2} {3}", each["file"].text(), each["line"].number(),
                              each["level"].text(), each["check"].text()));
    return all;
  };
  const char *copy = "k.cu:4 warning cuspill-parameter-copy";
  const char *launch = "k.cu:5 error cuspill-launch-failure";
  EXPECT_THAT(findings(), UnorderedElementsAre("k.cu:3 note cuspill-local-array", copy, launch));
  configure("exclude: [third_party]\n");
  EXPECT_THAT(findings(), UnorderedElementsAre(copy, launch));
}

TEST_F(Callables, ExcludeHidesNoCodeOfTheProject) {
  configure("exclude: [third_party]\n");
  sandbox.write("third_party/parts.cuh", R"(namespace parts {
    struct Relu { __device__ void operator()(float &x) const { x = x > 0 ? x : 0; } };
    template <class F> struct Wrap { F f; __device__ void operator()(int i) const { f(i); } };
    template <class Op> __global__ void __launch_bounds__(1024) run(float *p) { Op::apply(p); } })");
  sandbox.write("k.cu", R"(#include "relax.cuh"
    #include "third_party/loops.cuh"
    #include "third_party/parts.cuh"
    template <class Op> __global__ void __launch_bounds__(1024) own(float *p, Op op) { relax<80>(p, threadIdx.x, *p); op(*p); }
    struct Mine { float *p; __device__ void operator()(int i) const { relax<80>(p, i, *p); } };
    struct Heir : parts::Wrap<Mine> {};
    struct Static { static __device__ void apply(float *p) { relax<80>(p, threadIdx.x, *p); } };
    void f(float *p) { own<<<1, 1>>>(p, parts::Relu{}); loops::forall("", 1, Heir{}); parts::run<Static><<<1, 1>>>(p); })");
  EXPECT_THAT(
      placesOf(sandbox.check("k.cu")),
      UnorderedElementsAre("k.cu:4 own<parts::Relu>", "k.cu:5 f: Mine", "k.cu:7 f: Static::apply"));
  EXPECT_THAT(placesOf(sandbox.check("k.cu --measure-only")),
              UnorderedElementsAre(testing::StartsWith("k.cu:4 "), testing::StartsWith("k.cu:5 "),
                                   testing::StartsWith("k.cu:7 ")));
}

TEST_F(Callables, AnUnnamedLambdaInheritsNoSpillFromADeletedOne) {
  const std::string spilling =
      "  loops::forall(nullptr, n, [=] __device__(int i) { relax<100>(p, i, n); });\n";
  sandbox.write("step.cu", R"(#include "relax.cuh"
    #include "third_party/loops.cuh"
    void step(float *p, int n) {
      loops::forall(nullptr, n, [=] __device__(int i) {
        float rho = p[i], momentum = p[i + n], energy = p[i + 2 * n];
        p[i + 3 * n] = 0.4f * (energy - 0.5f * momentum * momentum / rho);
        // more
      });
    )" + spilling + "}\n");
  sandbox.commit();
  sandbox.edit("step.cu", spilling, "");
  sandbox.edit("step.cu", "// more", "relax<75>(p, i, n);");
  EXPECT_THAT(placesOf(sandbox.check("step.cu --against HEAD"), "cuspill-regression"),
              ElementsAre("step.cu:4 step"));
}

TEST_F(Callables, ShardsGiveTheLabelsOfTheWholeRun) {
  sandbox.write("scan.cuh", R"(#include "relax.cuh"
    template <int Threads, int Items, bool EvenLen, bool HasZ, class T> struct Selective_Scan_kernel_traits {
      static constexpr int n = Items + 20 * HasZ;
    };
    template <class K> __global__ void __launch_bounds__(1024) scan(float *p, int s) { relax<K::n>(p, threadIdx.x, s); })");
  for (const char *hasZ : {"true", "false"})
    sandbox.write(
        formatted("{0}.cu", hasZ),
        formatted("#include \"scan.cuh\"\ntemplate __global__ void "
                  "scan<Selective_Scan_kernel_traits<128, 48, true, {0}, float>>(float *, int);",
                  hasZ));
  const std::string sources = "check true.cu false.cu step.cu";
  const Result whole = sandbox.cuspill(sources);
  EXPECT_THAT(whole.out, AllOf(HasSubstr("'scan<HasZ=true, ...>' spills"),
                               HasSubstr("\n  scan<HasZ=false, ...> ")));
  for (const unsigned shard : {1, 2})
    sandbox.cuspill(formatted("{0} --shard {1}/2 --format json -o {1}.json", sources, shard));
  EXPECT_EQ(sandbox.cuspill("merge 1.json 2.json").out, whole.out);
}

TEST_F(Callables, TheGateFollowsALambdaByItsLabel) {
  configure("exclude: [third_party]\n");
  sandbox.commit();
  ASSERT_EQ(sandbox.cuspill("baseline step.cu -o ../kernels.yaml").status, 0);
  const auto verdicts = [&](StringRef from, StringRef to) {
    sandbox.edit("step.cu", from, to);
    sandbox.shell("git add -A");
    const Strings hook = placesOf(sandbox.cuspill("hook --format json"), "cuspill-regression");
    EXPECT_EQ(placesOf(sandbox.check("step.cu --baseline ../kernels.yaml"), "cuspill-regression"),
              hook);
    sandbox.shell("git checkout -q HEAD -- step.cu");
    return hook;
  };
  // Each takes the other's code, so by their code alone nothing has changed.
  EXPECT_THAT(verdicts("relax<16>(p, i, steps); });\n  loops::forall(\"diffuse\", n, [=] "
                       "__device__(int i) { relax<80>",
                       "relax<80>(p, i, steps); });\n  loops::forall(\"diffuse\", n, [=] "
                       "__device__(int i) { relax<16>"),
              ElementsAre(R"(step.cu:5 step: "advect")"));
  EXPECT_THAT(verdicts("  loops::forall(\"advect\"",
                       "  loops::forall(\"clear\", n, [=] __device__(int i) "
                       "{ p[i] = 0; });\n  loops::forall(\"move\""),
              IsEmpty());
}

TEST_F(Callables, NoSuggestionEditsAnExcludedLauncher) {
  const auto patches = [&] {
    Strings all;
    for (const Json &each :
         sandbox.cuspill("suggest step.cu --kernel diffuse --budget 3 --format json")
             .json()["suggestions"]
             .items())
      all.push_back(each["patch"].isNull() ? "" : each["patch"].text());
    return all;
  };
  EXPECT_THAT(patches(), Contains(HasSubstr("third_party")));
  configure("exclude: [third_party]\n");
  EXPECT_THAT(patches(), Each(Not(HasSubstr("third_party"))));
}

} // namespace
} // namespace cuspill::test
