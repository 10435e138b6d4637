// What a change must be shown to do before it is called safe, or applied.

#include "tests/advise/SuggestFixture.h"

namespace cuspill::test {
namespace {

class Safety : public SuggestFixture {
protected:
  /// The effect of the suggestion with those words, or why it was not made.
  std::string verdictOn(StringRef words, StringRef source,
                        const std::string &arguments = "--arch 90") const {
    const Json found = advice(source, "--budget 4 " + arguments);
    for (const auto &[list, key] : {std::pair("suggestions", "effect"), {"tried", "reason"}})
      for (const Json &each : found[list].items())
        if (StringRef(each["title"].text()).contains(words))
          return each[key].text() + (each.has("promise") && !each["promise"].isNull()
                                         ? ": " + each["promise"].text()
                                         : "");
    return "not proposed";
  }
};

constexpr const char *helper = R"(template <class V> __device__ float pick(V v, int i) {
  float sum = 0;
  for (int j = 0; j < i; ++j) sum += v.data[j * 3 & 15];
  return sum;
}
)";
constexpr const char *withTile = R"(struct Tile { float data[16]; };
__global__ void k(const float *in, float *out, int n) {
  Tile t;
  for (int i = 0; i < 16; ++i) t.data[i] = in[i] * 2;
  out[0] = pick(t, n);
}
)";
constexpr const char *withSpan = R"(struct Span { const float *data; };
__global__ void other(const float *in, float *out, int n) { out[1] = pick(Span{in}, n); }
)";

TEST_F(Safety, AnotherInstantiationThatIndexesAPointerRulesSelectsOut) {
  EXPECT_EQ(verdictOn("selects", std::string(helper) + withTile), "keeps-meaning");
  EXPECT_THAT(verdictOn("selects", std::string(helper) + withTile + withSpan),
              StartsWith("would be wrong for another instantiation"));
}

TEST_F(Safety, SoDoesAnotherSourceOrAnotherCommandOfTheDatabase) {
  sandbox.write("pick.cuh", helper);
  const std::string source = "#include \"pick.cuh\"\n" + std::string(withTile);
  sandbox.write("other.cu", "#include \"pick.cuh\"\n" + std::string(withSpan));
  writeDatabase({"k.cu -arch=sm_90", "other.cu -arch=sm_80"});
  EXPECT_EQ(verdictOn("selects", source), "would be wrong where other.cu for sm_80 is compiled");

  writeDatabase({"k.cu -arch=sm_90", "k.cu -arch=sm_80 -DSPAN"});
  sandbox.shell("rm other.cu");
  EXPECT_THAT(verdictOn("selects", source + "#ifdef SPAN\n" + withSpan + "#endif\n", ""),
              StartsWith("would be wrong"));
}

TEST_F(Safety, ASourceThatCannotBeCheckedNeedsAPromise) {
  sandbox.write("pick.cuh", helper);
  sandbox.write("other.cu", "#include \"pick.cuh\"\n#include \"generated.h\"\n");
  writeDatabase({"k.cu -arch=sm_90", "other.cu -arch=sm_90"});
  EXPECT_EQ(verdictOn("selects", "#include \"pick.cuh\"\n" + std::string(withTile)),
            "needs-promise: it is also right for other.cu, which could not be checked");
}

TEST_F(Safety, AnElementThatIsBoundIsNotCopiedAndAnArrayThatEscapesNeedsAPromise) {
  const std::string source =
      R"(struct Watch { const int &x; __device__ Watch(const int &x) : x(x) {} };
    __device__ void clear(int *all) { for (int i = 0; i < 8; ++i) all[i] = 0; }
    __global__ void k(int *p) { int n[8] = {}; START; ++n[p[0] & 7]; p[1] = n[p[2] & 7]; })";
  EXPECT_EQ(verdictOn("selects",
                      replaceAll(source, "START", "Watch w(n[p[3] & 7]); n[0] = 1; p[4] = w.x")),
            "not proposed");
  EXPECT_EQ(verdictOn("selects", replaceAll(source, "START", "clear(n)")),
            "needs-promise: nothing keeps a pointer or a reference into 'n'");
}

TEST_F(Safety, TheHostSideOfAFunctionStaysAsItIs) {
  const std::string source = R"(__host__ __device__ inline int pick(const int *p) {
  int n[8] = {};
  ++n[p[0] & 7];
  return n[p[2] & 7];
}
__global__ void k(int *p) { p[1] = pick(p); }
int onHost(const int *p) { return pick(p); }
)";
  const std::string onHost = "g++ -E -P -x c++ k.cu | tr -d ' \\n'";
  sandbox.write("k.cu", source);
  const std::string before = sandbox.shell(onHost);
  EXPECT_THAT(
      sandbox.cuspill("suggest k.cu --budget 4 --apply -- -arch=sm_90 -Xcompiler -Wall,-Werror")
          .err,
      HasSubstr("applied 1"));
  EXPECT_EQ(sandbox.shell(onHost), before);
  sandbox.shell("$NVCC -arch=sm_90 -c k.cu -Xcompiler -Wall,-Werror");
  EXPECT_EQ(sandbox.check("k.cu --arch 90").target("k")["measured"]["stack_bytes"].number(), 0);
}

TEST_F(Safety, AChangeThatBreaksTheHostSideOrAWarningAsAnErrorIsNotConfirmed) {
  const std::string host = std::string(histogram) +
                           "#ifndef __CUDA_ARCH__\nint unused() { char c[__LINE__ == 3 ? 1 : "
                           "4]; static_assert(sizeof c == 1); return c[0] = 0; }\n#endif\n";
  EXPECT_THAT(verdictOn("selects", host),
              AllOf(StartsWith("breaks the build of k.cu"), HasSubstr("static assertion")));
  const std::string warns =
      std::string(histogram) +
      "#if __LINE__ > 2\nstatic __device__ int f() { int idle; return 0; }\n#endif\n";
  EXPECT_EQ(verdictOn("selects", warns, "-- -arch=sm_90"), "keeps-meaning");
  EXPECT_THAT(verdictOn("selects", warns, "-- -arch=sm_90 -Werror all-warnings"),
              StartsWith("breaks the build"));
}

TEST_F(Safety, ALooserBoundNeedsAPromiseUnlessEveryLaunchIsKnown) {
  const auto verdictWith = [&](StringRef linkage, StringRef more) {
    return verdictOn(
        "(128, 1)",
        withChurn(formatted(
            "{0} __global__ void __launch_bounds__(1024) k(float *d, int n) {{ churn<80>(d, n); }\n"
            "void warmUp(float *d) {{ k<<<1, 128>>>(d, 1); }\n{1}\n",
            linkage, more)));
  };
  const std::string promise = "needs-promise: no block has more than 128 threads";
  EXPECT_EQ(verdictWith("static", ""), "keeps-meaning");
  EXPECT_EQ(verdictWith("", ""), promise);
  EXPECT_EQ(verdictWith("static", "void run(float *d, int threads) { k<<<1, threads>>>(d, 1); }"),
            promise);
  EXPECT_EQ(verdictWith("static", "const void *address() { return (const void *)k; }"), promise);
}

TEST_F(Safety, SharedSpillsAreNotOfferedWhereThePtxIsaForbidsThem) {
  const std::string source = withChurn(
      R"(template <bool Dynamic> __global__ void __launch_bounds__(1024) k(float *d, int n) {
      extern __shared__ float room[];
      if (Dynamic) d[0] = room[n]; else churn<80>(d, n);
    }
    template __global__ void k<false>(float *, int);
  )");
  const std::string arguments = "--arch 90 --budget 6";
  EXPECT_EQ(verdictOn("shared memory", source, arguments), "keeps-meaning");
  EXPECT_THAT(verdictOn("shared memory", source + "template __global__ void k<true>(float *, int);",
                        arguments),
              testing::AnyOf(StartsWith("is not allowed"), StartsWith("does not compile")));
  EXPECT_EQ(
      verdictOn("shared memory",
                source +
                    R"(__device__ int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
    __global__ void other(int *p) { *p = fib(*p); })",
                arguments + " --kernel k"),
      "not proposed");
}

TEST_F(Safety, SharedSpillsNeedAPromiseIfALaunchMayLeaveNoRoomForThem) {
  EXPECT_THAT(
      verdictOn(
          "shared memory",
          withChurn(
              R"(__global__ void __launch_bounds__(1024) k(float *d, int n) { churn<80>(d, n); }
                          void go(float *d, int bytes) { k<<<1, 1024, bytes>>>(d, 1); })"),
          "--arch 90 --budget 6"),
      HasSubstr("needs-promise: each launch of 'k' leaves room"));
}

TEST_F(Safety, ASplitNeedsAPromiseIfItCountsOnMoreWarpgroupsThanTheOldOne) {
  const auto verdictWith = [&](StringRef lowers) {
    return verdictOn(
        "setmaxnreg counts",
        withChurn(replaceAll(R"(__global__ void __launch_bounds__(384, 1) k(float *d, int n) {
      if (LOWERS) { asm volatile("setmaxnreg.dec.sync.aligned.u32 40;"); churn<70>(d, n); }
      else {
        asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
        d[threadIdx.x] = 1;
      }
    })",
                             "LOWERS", lowers)),
        "--arch 90a");
  };
  for (const char *lowers : {"threadIdx.x < 256", "threadIdx.x >= 128"})
    EXPECT_THAT(verdictWith(lowers), StartsWith("needs-promise: all 2 warpgroups"));
}

TEST_F(Safety, ADroppedBoundShowsTheOccupancyThatItCosts) {
  const Json drop = titled(
      advice(withChurn(
                 "__global__ void __launch_bounds__(1024) k(float *d, int n) { churn<70>(d, n); }"),
             "--arch 90 --budget 6")["tried"],
      "Drop");
  EXPECT_LT(drop["after"]["occupancy"]["percent"].number(), 50);
}

TEST_F(Safety, ATradeIsShownAsOneAndAppliedOnlyByItsNumber) {
  const std::string source = withChurn(
      R"(__global__ void __launch_bounds__(1024, 2) k(float *d, int n) { churn<48>(d, n); }
    void go(float *d) { k<<<1, 1024>>>(d, 1); })");
  const Json trade =
      titled(suggestions(source, "--arch 90 --budget 8"), "to __launch_bounds__(1024, 1)");
  EXPECT_TRUE(trade["trade"].boolean());
  EXPECT_THAT(trade["gate_errors"].texts(), ElementsAre(HasSubstr("occupancy")));
  sandbox.commit();
  EXPECT_THAT(sandbox.cuspill("suggest k.cu --arch 90 --budget 8 --apply").out,
              HasSubstr("It is a trade, which the commit hook would reject."));
  EXPECT_THAT(sandbox.read("k.cu"), HasSubstr("(1024, 2)"));
  EXPECT_EQ(sandbox.cuspill("check k.cu --arch 90 --against HEAD").status, 0);

  sandbox.write("k.cu", source);
  sandbox.cuspill(
      formatted("suggest k.cu --arch 90 --budget 8 --apply={0}", trade["number"].number()));
  EXPECT_THAT(sandbox.read("k.cu"), HasSubstr("(1024, 1)"));
  EXPECT_EQ(sandbox.cuspill("check k.cu --arch 90 --against HEAD").status, 1);
}

TEST_F(Safety, AGridConstantIsNotProvedIfAPointerLosesItsConstOrTheTypeIsAskedFor) {
  const auto verdictWith = [&](StringRef callee, StringRef kernel) {
    return verdictOn("__grid_constant__", formatted(R"(struct Table {{ int v[32]; };
      __device__ __noinline__ int at(const Table &t, int i) {{ {0} return t.v[i]; }
      __global__ void k(Table table, int *p) {{ *p = at(table, *p); {1} })",
                                                    callee, kernel));
  };
  EXPECT_EQ(verdictWith("", ""), "keeps-meaning");
  for (const char *write :
       {"*(int *)(size_t)&t = 1;", R"(asm("st.u32 [%0], 1;" :: "l"(t.v) : "memory");)",
        "union { const int *c; int *w; } u{t.v}; *u.w = 1;",
        "const int *c = t.v; int *w; memcpy(&w, &c, 8); *w = 1;"})
    EXPECT_THAT(verdictWith(write, ""), StartsWith("needs-promise")) << write;
  EXPECT_EQ(verdictWith("", "p[1] = __is_same(decltype(table), Table);"), "not proposed");
}

TEST_F(Safety, AFixIsDroppedIfItCouldWriteToAGridConstant) {
  const std::string source = R"(struct Table { int v[32]; };
    __device__ __noinline__ int at(const Table &t, int i) { return WRITE t.v[i]; }
    __global__ void k(Table table, int *p) { *p = at(table, *p); })";
  const auto fixWith = [&](StringRef write) {
    sandbox.write("k.cu", replaceAll(source, "WRITE", write));
    return sandbox.check("k.cu --arch 90 --suggest --budget 1")
        .finding("cuspill-parameter-copy")["fix"];
  };
  EXPECT_TRUE(fixWith("")["confirmed"].boolean());
  EXPECT_TRUE(fixWith("++const_cast<Table &>(t).v[0] +").isNull());
  EXPECT_FALSE(sandbox.check("k.cu --arch 90")
                   .finding("cuspill-parameter-copy")["fix"]["confirmed"]
                   .boolean());
}

} // namespace
} // namespace cuspill::test
