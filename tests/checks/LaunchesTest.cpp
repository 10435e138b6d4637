#include "tests/support/Snippets.h"

#include <set>

namespace cuspill::test {
namespace {

constexpr const char *launchFailure = "cuspill-launch-failure";

/// Kernels that start with at most 512 threads, and with no opt-in. They take up the first line.
std::string withKernels(StringRef rest) {
  return "template <int> static __global__ void __launch_bounds__(512) k() {} "
         "template <int> static __global__ void s(int *p) { extern __shared__ int d[]; *p = d[*p]; "
         "}"
         "\n#include <algorithm>\n#include <array>\n#include <functional>\n#include <vector>\n" +
         rest.str();
}

/// Holds each line to its comment: `// error`, `// warning`, or no finding.
void expectLevels(const std::string &source, StringRef arguments = "") {
  std::set<std::string> expected;
  for (const auto [at, line] : llvm::enumerate(linesOf(source)))
    for (const StringRef level : {"error", "warning"})
      if (line.ends_with(("// " + level).str()))
        expected.insert(formatted("{0}: {1}", at + 1, level));
  std::set<std::string> found;
  std::string messages;
  for (const Finding &finding : analysed(source, arguments).report.findings)
    if (finding.check == launchFailure) {
      found.insert(formatted("{0}: {1}", finding.location.line, nameOf(finding.level)));
      messages += formatted("{0}: {1}\n", finding.location.line, finding.message);
    }
  EXPECT_EQ(found, expected) << messages;
}

TEST(Launches, AValueThatOtherCodeMayHaveWrittenIsUnknown) {
  expectLevels(withKernels(R"(#include <cstring>
    #include <nv/target>
    #include <string>
    static __global__ void count(int *c) { *c = 3; }
    static __managed__ int found = 0;
    struct Options { void add(int *); void parse(); mutable int grid = 0; void load() const; };
    struct Setter { int *to; ~Setter() { *to = 64; } };
    void copied(int *h, int *d) { *h = 0; cudaMemcpy(h, d, 4, cudaMemcpyDeviceToHost); k<1><<<*h, 32>>>(); }
    void counted(int *c) { *c = 0; count<<<1, 1>>>(c); cudaDeviceSynchronize(); k<2><<<*c, 32>>>(); }
    void managed() { k<3><<<found, 32>>>(); }
    void reached() { if (found) k<4><<<1, 2048>>>(); } // error
    void parsed(Options o) { int t; o.add(&t); t = 0; o.parse(); k<5><<<1, t>>>(); }
    void loaded() { Options o; o.load(); k<6><<<o.grid, 32>>>(); }
    void punned() { union { int i; float f; } u; u.i = 0; u.f = 1e-44f; k<7><<<u.i, 32>>>(); }
    void scoped() { int t = 0; { Setter s{&t}; } k<8><<<1, t>>>(); }
    void chosen(int wanted) { for (int t : {256, 1024}) if (t == wanted) k<9><<<1, t>>>(); } // warning
    void each(bool run) { for (int t : {256, 1024}) if (run) k<10><<<1, t>>>(); } // error
    void named(const std::string &m) { int t = m == "wide" ? 1024 : 256; if (!(m == "wide")) k<11><<<1, t>>>(); }
    void compared(const char *m) { int t = strcmp(m, "wide") ? 256 : 1024; if (strcmp(m, "wide")) k<12><<<1, t>>>(); }
    void small(float e) { int t = e < 0.5f ? 1024 : 256; if (!(e < 0.5f)) k<13><<<1, t>>>(); }
    void perSm() { int n; cudaDeviceGetAttribute(&n, cudaDevAttrMultiProcessorCount, 0); k<14><<<1, std::min(2 * n, 2048)>>>(); }
    __host__ __device__ int width() { NV_IF_ELSE_TARGET(NV_IS_DEVICE, (return 1024;), (return 256;)) }
    void targeted() { k<15><<<1, width()>>>(); }
    #if __GNUC__ >= 8
    #define WIDTH 256
    #else
    #define WIDTH 1024
    #endif
    void versioned() { k<16><<<1, WIDTH>>>(); }
    const void *address() { return reinterpret_cast<const void *>(s<1>); }
    void exported(int *p) { s<1><<<1, 32, 65536>>>(p); } // warning
    )"));
}

TEST(Launches, ANoteSaysThatThereAreTooManyToCheck) {
  constexpr StringRef source = R"(__global__ void k() {}
    template <int Depth> void run() {
      k<<<1, 32>>>();
      if constexpr (Depth > 0) { run<Depth - 1>(); run<Depth - 1>(); }
    }
    void all() { run<20>(); })";
  EXPECT_THAT(analysed(source, "--estimate-only").report.notices,
              ElementsAre(HasSubstr("not every launch in k.cu is checked")));
}

TEST(Launches, TheVerdictsAreThoseOfAGpu) {
  const std::string source = caseText("launches/verdicts.cu");
  const Sandbox sandbox;
  sandbox.write("k.cu", source);
  std::set<unsigned> found;
  for (const Json &finding : sandbox.check("k.cu --arch 90").json()["findings"].items())
    if (finding["check"].text() == launchFailure)
      found.insert(finding["line"].number());
  std::set<unsigned> refused;
  for (const auto [at, line] : llvm::enumerate(linesOf(source)))
    if (line.starts_with("  REFUSED("))
      refused.insert(at + 1);
  ASSERT_THAT(refused, SizeIs(testing::Gt(50)));
  EXPECT_EQ(found, refused);
}

TEST(Launches, AHelpersLaunchIsReportedAtTheCallThatDecidesIt) {
  const Snippet snippet = analysed(withKernels(R"(
    static void start(int threads) { ^k<0><<<1, threads>>>(); }
    static void middle(int threads) { ^start(threads); }
    void host() { ^middle(256); ^middle(1024); })"));
  EXPECT_THAT(snippet.findings(), ElementsAre("cuspill-launch-failure at marker 4"));
  EXPECT_THAT(snippet.notes(launchFailure), ElementsAre("marker 1: the launch is here"));
}

TEST(Launches, AreFollowedThroughCallsObjectsAndCaptures) {
  expectLevels(withKernels(R"(
    template <class K, class... A> void any(K kernel, A &&...a) { kernel<<<1, 1024>>>(std::forward<A>(a)...); }
    template <class F> static __global__ void __launch_bounds__(512) each(F f) { f(); }
    template <class F> void forall(F f) { each<<<1, 1024>>>(f); }
    struct Body { __device__ void operator()() const {} };
    struct Shape { int side = 32; dim3 block{unsigned(side), unsigned(side)}; };
    struct Base { int threads = 128; void widen() { threads *= 8; } };
    struct Derived : Base { int other = 0; void run() { [this] { k<1><<<1, threads>>>(); }(); } };
    static std::pair<int, int> sizes() { return {4, 1024}; }
    static void fill(int *threads, dim3 &grid) { *threads = 1024; grid.y = 2; }
    static int fixed = 1024;
    static auto chosen() { return k<2>; }
    static void sized(int threads) { k<3><<<1, threads>>>(); }
    static void through(void (*f)(int), int threads) { f(threads); }
    constexpr int log2(int n) { return n < 2 ? 0 : 1 + log2(n / 2); }
    void host(int n) {
      any(k<0>); // error
      forall(Body{}); // error
      k<0><<<1, Shape{}.block>>>(); // error
      Derived d;
      d.widen();
      k<0><<<1, d.threads>>>(); // error
      auto [blocks, threads] = sizes();
      k<0><<<blocks, threads>>>(); // error
      int filled = 1;
      dim3 grid;
      fill(&filled, grid);
      k<0><<<grid, filled>>>(); // error
      k<0><<<1, fixed>>>(); // error
      chosen()<<<1, 1024>>>(); // error
      through(sized, 1024); // error
      auto generic = [](auto kernel, int size) { kernel<<<1, size>>>(); };
      generic(k<4>, 1024); // error
      generic(k<5>, 512);
      int ten = 1024;
      k<0><<<1, 1 << log2(ten)>>>(); // error
      for (int size : std::array{256, 1024})
        k<0><<<1, size>>>(); // error
      (n > 0 ? k<6> : k<7>)<<<1, 1024>>>(); // error
    })"));
}

TEST(Launches, ASizeThatDependsOnRunTimeValuesIsAWarning) {
  expectLevels(withKernels(R"(
    void dispatch(int threads) {
      switch (threads) {
      case 1024: k<0><<<1, 1024>>>(); break; // warning
      case 256: k<0><<<1, 256>>>(); break;
      }
    }
    __host__ __device__ int clamped(int n) { return min(n, 1024); }
    void host(int n, bool big, int at) {
      k<1><<<1, clamped(n)>>>(); // warning
      dispatch(256);
      k<1><<<1, std::min(n, 1024)>>>(); // warning
      k<1><<<1, big ? 1024 : 256>>>(); // warning
      k<1><<<1, std::clamp((n + 31) / 32 * 32, 32, 1024)>>>(); // warning
      const int table[] = {128, 1024};
      k<1><<<1, table[at]>>>(); // warning
      if (n <= 1024)
        k<1><<<1, n>>>(); // warning
      k<1><<<dim3(1, big ? 70000 : 1), 32>>>(); // warning
      k<1><<<std::min(n, 65535), 1024>>>(); // error
      if (n > 0)
        k<1><<<1, 1024>>>(); // error
      switch (n) {
      case 1024: k<1><<<1, n>>>(); break; // error
      case 512: k<1><<<1, n>>>();
      }
    })"));
}

TEST(Launches, AreSilentWhereTheCodeRulesTheSizeOut) {
  expectLevels(withKernels(R"(
    void change(int &);
    void keep(std::function<void()>);
    int limitOf(const void *kernel);
    struct Tensor { int size(int) const; };
    int tunable = 1024;
    static int tuned = 1024;
    void tune(int threads) { tuned = threads; }
    static void dispatch(int threads) {
      switch (threads) { case 1024: k<0><<<1, 1024>>>(); break; default: k<0><<<1, 256>>>(); }
    }
    template <int Threads> void guarded() { if constexpr (Threads <= 512) k<0><<<1, Threads>>>(); }
    static void checked(int threads) { if (threads > 512) throw 1; k<0><<<1, threads>>>(); }
    struct Policy { virtual int threads() const { return 1024; } };
    void host(int n, bool big, const Tensor &t, const Policy &policy, int *data) {
      dispatch(128);
      guarded<1024>();
      k<0><<<1, tunable>>>();
      k<0><<<1, tuned>>>();
      k<0><<<1, policy.threads()>>>();
      int threads = big ? 1024 : 256;
      if (!big) k<0><<<1, threads>>>();
      if (threads <= 512) k<0><<<1, threads>>>();
      k<0><<<1, std::min(threads, 512)>>>();
      if (t.size(1) <= 512) k<0><<<1, std::min(t.size(1), 1024)>>>();
      if (n < 400) k<0><<<1, std::min((n + 31) / 32 * 32, 1024)>>>();
      k<0><<<1, std::min(1024, limitOf((const void *)k<0>))>>>();
      int changed = 1024, shrunk = 1024, late = 0, element[] = {1024}, *alias = &threads;
      change(changed);
      k<0><<<1, changed>>>();
      while (shrunk > 512) shrunk /= 2;
      k<0><<<1, shrunk>>>();
      keep([&] { k<0><<<1, late>>>(); });
      late = 256;
      element[n] = 32;
      k<0><<<1, element[0]>>>();
      *alias = 64;
      k<0><<<1, threads>>>();
      int blocks = 0;
      if (n == 1) blocks = 4; else if (n == 2) blocks = 8;
      k<0><<<blocks, 32>>>();
      int count = 0;
      for (int i = 0; i < n; ++i) if (data[i]) ++count;
      k<0><<<count, 32>>>();
      cudaFuncAttributes attributes;
      cudaFuncGetAttributes(&attributes, k<0>);
      for (int size = 32; size <= 1024; size *= 2) {
        if (size > attributes.maxThreadsPerBlock) continue;
        k<0><<<1, size>>>();
      }
      int jumped = 1024;
      goto set;
    launch:
      k<0><<<1, jumped>>>();
      return;
    set:
      jumped = 32;
      checked(1024);
      goto launch;
    })"));
}

TEST(Launches, ABenchmarksChecksAndTimingLoopsDoNotHideItsLaunch) {
  expectLevels(withKernels(R"(
    static void validate(const float *got, const float *wanted) {
      int faults = 0;
      for (int i = 0; i < 100000; ++i)
        if (got[i] != wanted[i] && ++faults >= 10) exit(1);
      if (faults > 0) exit(1);
    }
    static void run(int version, int threads) {
      switch (version) {
      case 1: k<1><<<1, threads>>>(); break;
      case 2: k<2><<<1, threads>>>(); break;
      default: exit(1);
      }
      if (cudaGetLastError() != cudaSuccess) exit(1);
    }
    void host(int version, float *a, float *b, float *c) {
      for (int threads : {32, 64, 128, 256, 512}) {
        run(version, threads);
        validate(a, b);
        validate(a, c);
        for (int repeat = 0; repeat < 2000; ++repeat) run(version, threads);
      }
      run(version, 1024); // error
    })"));
}

TEST(Launches, SharedMemoryAbove48KiBNeedsAnOptIn) {
  expectLevels(withKernels(R"(
    __global__ void shared(int *p) { extern __shared__ int d[]; *p = d[*p]; }
    void prepare(const void *kernel);
    void (*published)(int *) = s<7>;
    #define OPT_IN(kernel, bytes) cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes)
    static void optIn(const void *kernel, int bytes) { OPT_IN(kernel, bytes); }
    void initialize() { optIn((const void *)s<1>, 65536); }
    static const auto atStart = OPT_IN(s<2>, 65536);
    template <class K> void launch(K kernel, int bytes, int *p) {
      if (bytes > 49152) OPT_IN(kernel, bytes);
      kernel<<<1, 32, bytes>>>(p);
    }
    void host(int *p, int n) {
      s<0><<<1, 32, 65536>>>(p); // error
      s<0><<<1, n, 65536>>>(p); // error
      s<0><<<1, 32, std::min(n, 65536)>>>(p); // warning
      s<0><<<1, 32, n>>>(p);
      shared<<<1, 32, 65536>>>(p); // warning
      s<1><<<1, 32, 65536>>>(p);
      s<1><<<1, 32, 65540>>>(p); // error
      s<2><<<1, 32, 65536>>>(p);
      launch(s<3>, 65536, p);
      launch(s<4>, std::min(n, 65536), p);
      prepare((const void *)s<5>);
      s<5><<<1, 32, 65536>>>(p);
      static const bool once = [] { OPT_IN(s<6>, 65536); return true; }();
      s<6><<<1, 32, 65536>>>(p);
      s<7><<<1, 32, 65536>>>(p); // warning
      if (OPT_IN(s<8>, 300000) == cudaSuccess)
        s<8><<<1, 32, 300000>>>(p);
      if (OPT_IN(s<9>, 300000) != cudaSuccess)
        return;
      s<9><<<1, 32, 300000>>>(p); // error
    })"));
}

TEST(Launches, AnOptInThroughAnUnknownPointerMayBeForAnyKernelWhoseAddressIsTaken) {
  expectLevels(withKernels(R"(
    static std::vector<const void *> registry;
    void prepare() {
      registry.push_back((const void *)s<0>);
      for (const void *kernel : registry)
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 65536);
    }
    void host(int *p) {
      s<0><<<1, 32, 65536>>>(p);
      s<1><<<1, 32, 65536>>>(p); // error
    })"));
}

TEST(Launches, ATestOfTheComputeCapabilityIsAppliedToEachTarget) {
  expectLevels(withKernels(R"(
    void host(int *p, int n, const cudaDeviceProp &gpu) {
      cudaFuncSetAttribute(s<0>, cudaFuncAttributeMaxDynamicSharedMemorySize, n);
      if (gpu.major >= 9)
        s<0><<<1, 32, 200000>>>(p);
      s<0><<<1, 32, gpu.major * 10 + gpu.minor == 86 ? 90000 : 150000>>>(p);
      if (gpu.major == 8)
        s<0><<<1, 32, 150000>>>(p); // warning
      if (n > 5)
        s<0><<<1, 32, 200000>>>(p); // warning
      s<0><<<1, 32, 200000>>>(p); // error
    })"),
               "--arch sm_86");
}

TEST(Launches, AreReadAsTheHostCompilerReadsThem) {
  expectLevels(withKernels(R"(
    #if defined(__CUDA_ARCH__) && __CUDA_ARCH__ > 0
    #define ON_DEVICE 1
    #endif
    #define PASS ON_DEVICE
    #if PASS
    constexpr int fits = 1024, fails = 256;
    using Tile = char[1024];
    #else
    constexpr int fits = 256, fails = 1024;
    using Tile = char[256];
    #endif
    #ifdef __NVCC__
    #define THREADS 256
    #else
    #define THREADS 1024
    #endif
    template <int Threads> void launch() { k<0><<<1, Threads>>>(); }
    void host(int *p) {
      k<0><<<1, fits>>>();
      k<0><<<1, fails>>>(); // error
      k<0><<<1, sizeof(Tile)>>>();
      k<0><<<1, THREADS>>>();
      launch<fits>();
      int threads = 1024;
    #ifndef __CUDA_ARCH__
      threads = 256;
      cudaFuncSetAttribute(s<0>, cudaFuncAttributeMaxDynamicSharedMemorySize, 65536);
      k<0><<<1, 768>>>(); // error
    #else
      k<0><<<1, 1024>>>();
    #endif
      k<0><<<1, threads>>>();
      s<0><<<1, 32, 65536>>>(p);
    })"));
}

TEST(Launches, ASizeUnderNvccsMacroInASystemHeaderIsUnknown) {
  const Sandbox sandbox;
  sandbox.write("library/sizes.h", "#ifdef __NVCC__\n#define THREADS 256\n#else\n"
                                   "#define THREADS 1024\n#endif\n");
  sandbox.write("k.cu", withKernels("#include <sizes.h>\nvoid host() { k<0><<<1, THREADS>>>(); }"));
  const Result result = sandbox.check("k.cu --arch 90 -- -isystem library");
  EXPECT_THAT(result.checks(), IsEmpty());
  EXPECT_THAT(result.out, HasSubstr(R"("block_threads": null)"));
}

TEST(Launches, AHeaderThatIsIncludedUnderAConditionNeedsNoSecondParse) {
  const Sandbox sandbox;
  sandbox.write("k.cu",
                "#ifdef __CUDA_ARCH__\n#include <assert.h>\n#endif\n__global__ void k() {}\n"
                "void host(int n) { assert(n > 0); k<<<1, 2048>>>(); }");
  const Result result = sandbox.check("k.cu --arch 90 --estimate-only --verbose");
  EXPECT_THAT(result.checks(), ElementsAre(launchFailure));
  EXPECT_THAT(result.err, Not(HasSubstr("host side")));
}

TEST(Launches, BlockSizeGivesTheBlockAndKeepsTheEstimate) {
  const Snippet snippet =
      analysed("__global__ void __block_size__((256, 1, 1)) k() {}\n"
               "void host(cudaStream_t s) { k<<<8>>>(); k<<<8, 1, 0, s>>>(); }");
  EXPECT_THAT(snippet.findings(), IsEmpty());
  EXPECT_TRUE(snippet.facts().estimate);
  EXPECT_THAT(snippet.report.kernels.at(0).launches,
              ElementsAre(testing::Field(&KernelLaunch::threads, 256),
                          testing::Field(&KernelLaunch::threads, 256)));
}

TEST(Launches, AnOccupancyThatIgnoresSharedMemoryIsAnUpperBound) {
  const Sandbox sandbox;
  sandbox.write("k.cu", R"(
    #define KERNEL(name) __global__ void __launch_bounds__(256) name(int *p) { extern __shared__ int d[]; *p = d[*p]; }
    KERNEL(unknown)
    KERNEL(known)
    KERNEL(anyBlock)
    void host(int *p, int n) {
      unknown<<<1, 256, n>>>(p);
      known<<<1, 256, 49152>>>(p);
      anyBlock<<<1, n, 49152>>>(p);
    })");
  const Result result = sandbox.check("k.cu --arch 90");
  const auto occupancy = [&](StringRef kernel) {
    const Json found = result.target(kernel)["occupancy"];
    return std::pair(found["percent"].number(), found["upper_bound"].boolean());
  };
  EXPECT_THAT(occupancy("unknown"), testing::Pair(100, true));
  EXPECT_THAT(occupancy("known"), testing::Pair(50, false));
  EXPECT_THAT(occupancy("anyBlock"), testing::Pair(50, false));
  EXPECT_THAT(result.json()["kernels"].the("name", "anyBlock")["launches"].items(), SizeIs(1));
  for (const char *command :
       {"check k.cu", "check k.cu --format markdown", "explain k.cu --kernel unknown"})
    EXPECT_THAT(sandbox.cuspill(std::string(command) + " --arch 90").out, HasSubstr("≤100%"))
        << command;
}

TEST(Launches, ANewlyRefusedLaunchIsNotKnownToTheBaseline) {
  const Sandbox sandbox;
  sandbox.write("k.cu", "__global__ void k() {}\nvoid host(int n) { k<<<dim3(1, 7000), n>>>(); }");
  ASSERT_EQ(sandbox.cuspill("baseline k.cu --arch 90 -o old.yaml").status, 0);
  sandbox.edit("k.cu", "7000", "70000");
  EXPECT_THAT(sandbox.check("k.cu --arch 90 --baseline old.yaml").checks(),
              ElementsAre(launchFailure));
  ASSERT_EQ(sandbox.cuspill("baseline k.cu --arch 90 -o new.yaml").status, 0);
  EXPECT_THAT(sandbox.check("k.cu --arch 90 --baseline new.yaml").checks(), IsEmpty());
}

} // namespace
} // namespace cuspill::test
