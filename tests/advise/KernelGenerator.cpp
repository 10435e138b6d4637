#include "tests/advise/KernelGenerator.h"

#include "support/Text.h"

#include <random>

namespace cuspill::test {
namespace {

// In these patterns @(…) is an element of one of the kernel's arrays, $I an index that is in
// bounds, $V a value and $O an output. A pattern may use what `helpers` and the kernel's start
// declare.

constexpr const char *plainStatements[] = {
    "$O += @($I);",
    "@($I) = $V;",
    "@($I) += $V;",
    "@($I) ^= @($I) + $V;",
    "++@($I);",
    "@($I)--;",
    "(@($I)) *= 3;",
    "@(@($I) % N) += $V;",
    "out[@($I) % 8] += 1;",
    "$O += n & 1 ? @($I) : @($I);",
    "if (n & 2) @($I) = $V; else @($I) -= $V;",
    "for (int j = 0; j < n; ++j) @((j * 3) % N) += j;",
    "switch (n & 3) { case 0: @($I) += 1; break; default: @($I) <<= 1; }",
    "@(cursor++ % N) = cursor;",
    "@(cursor % N) += cursor++;",
    "@(bump(cursor) % N) += bump(cursor);",
    "@(cursor++, n % N) += cursor;",
    "$O += @(bump(cursor) % N);",
    "@($I) += (@(0) += 7);",
    "$O += @(@(1)++ % N);",
    "@($I) =\n      $V + // a comment\n      @($I);",
    "{ constexpr int N = 2; $O += @(n % 4) + N; }",
    "{ unsigned slot = $V, wanted = 5, picked = 9; @($I) += slot + wanted * picked; }",
    "{ unsigned element = $V, operand = 2; @($I) += HIDDEN + bump(cursor); }",
    "@(WRAP(n + 1)) += sizeof(@($I));",
    "$O += byValue(@($I));",
    "$O += own(in, n);",
    "$O += onBothSides(in, n);",
    "$O += [&](auto x) { decltype(x) t[4] = {x, 2, 3, 4}; t[n % 4] += x; return t[x % 4]; }($V);",
    "{ Tile t = {{$V, 2, 3, 4}}; $O += pick(t, n); }",
};

constexpr const char *loops[] = {
    "for (int i = 0; i < n % N; ++i) @(i) += i + $V;",
    "for (int i = n % 3; i < n % N; i += 2) { $O += @(i); }",
    "for (int i = n % N; i >= 0; --i) @(i) ^= $V;",
    "for (unsigned i = 0; i != n % N; ++i) { constexpr int N = 1; @(i) += N; }",
    "if (n & 1) for (int i = 0; i < n % N; ++i) @(i) += 2; else $O += 1;",
    "for (int i = 0; i < n % N; ++i) for (int j = 0; j < 2; ++j) @(i) += j;",
    // These count past the array's end, or have a condition with an effect.
    "for (int i = 0; i < n; ++i) { if (i < N) @(i) += 1; $O += i; }",
    "for (int i = 0; i < n; ++i) { $O += i; if (i >= N) continue; @(i) += 1; }",
    "for (int i = 0; i < n; ++i) $O += i < N ? @(i) : 1;",
    "for (int i = 0; i < n; ++i) { const int was = i; i %= N; @(i) += 1; i = was; }",
    "for (int i = 0; bump(cursor) && i < N && i < n; ++i) @(i) += 1;",
    "for (int i = 0; i < n; ++i) $O += i + unsigned(sizeof(@(i)));",
};

/// Each keeps a way to an element, or means something else in another instantiation.
constexpr const char *aliases[] = {
    "{ const unsigned &r = @($I); fill(@(0), @(1), @(2), @(3)); $O += r; }",
    "{ Watch w(@(n % 4)); @(n % 4) += 5; $O += w.x; }",
    "{ View w{@(n % 4)}; @(n % 4) += 5; $O += w.x; }",
    "{ const unsigned &r = same(@(n % 4)); @(n % 4) += 5; $O += r; }",
    "{ $O += isAt(@(n % 4), &@(n % 4 ? 1 : 0)); }",
    "{ unsigned *p = &@(0); $O += isAt(@(n & 1), p); }",
    "{ const unsigned *p = nullptr; note(@(n & 1), p); @(0) += 3; @(1) += 3; $O += *p; }",
    "{ unsigned *p = &@(0); @(n & 1) += poke(p); }",
    "{ auto change = [&] { return ++@(0); }; @(n & 1) += change(); }",
    "{ auto copy = [=](int i) { return @(i % N); }; @($I) += 1; $O += copy(n); }",
    "{ unsigned &r = ++@($I); r += 2; }",
    "$O += TWICE(@(cursor++ % N));",
    "$O += overloaded(@($I));",
    "(n & 1 ? @($I) : cursor) += 4;",
    "{ Tile t = {{$V, 2, 3, 4}}; $O += pick(t, n) + pick(Span{in}, n); }",
    "{ Tile t = {{$V, 2, 3, 4}}; $O += pick(t, n) + pick(Squares{}, n); }",
    "$O += lend<unsigned>(in, n) + lend<unsigned long>(in, n);",
};

constexpr const char *helpers = R"(
struct Tile { unsigned data[4]; };
template <class V> __device__ unsigned pick(V v, int i) { return v.data[i % 4]; }
template <class T> __device__ unsigned lend(const unsigned *in, int n) {
  T t[4] = {in[0], in[1], in[2], in[3]};
  const unsigned long *seen = nullptr;
  take(t[n % 4], seen);
  t[0] += 1; t[1] += 1; t[2] += 1; t[3] += 1;
  return seen ? *seen : t[0];
}
__device__ inline unsigned own(const unsigned *in, int n) {
  unsigned t[4] = {in[3], in[2], in[1], in[0]};
  t[n % 4] += 1;
  return t[n / 4 % 4];
}
__host__ __device__ inline unsigned onBothSides(const unsigned *in, int n) {
  unsigned t[4] = {in[3], in[2], in[1], in[0]}, u[4] = {};
  for (int i = 0; i < n % 5; ++i) u[i] += in[i];
  if (n > 2) t[n % 4] *= 3; else t[n] += u[1];
  return t[n / 4 % 4] + u[0] + u[3];
}
)";

constexpr const char *prologue = R"(
#define WRAP(x) ((x) % N)
#define TWICE(x) ((x) + 2 * unsigned(sizeof #x))
#define HIDDEN (element + operand)
struct Watch { const unsigned &x; __device__ Watch(const unsigned &x) : x(x) {} };
struct View { const unsigned &x; };
struct Span { const unsigned *data; };
struct Squares { struct { __device__ unsigned operator[](int i) const { return i * i; } } data; };
__device__ inline unsigned bump(unsigned &cursor) { return cursor += 3; }
__device__ inline unsigned poke(unsigned *p) { return *p += 11; }
__device__ inline unsigned byValue(unsigned x) { return x * 5; }
__device__ inline const unsigned &same(const unsigned &x) { return x; }
__device__ inline unsigned isAt(const unsigned &x, const unsigned *p) { return &x == p; }
__device__ inline void note(const unsigned &x, const unsigned *&p) { p = &x; }
__device__ inline void fill(unsigned &a, unsigned &b, unsigned &c, unsigned &d) { a = b = c = d = 77; }
__device__ inline unsigned overloaded(unsigned long) { return 1; }
__device__ inline unsigned overloaded(unsigned &&) { return 2; }
__device__ inline void take(unsigned, const unsigned long *&) {}
__device__ inline void take(const unsigned long &x, const unsigned long *&seen) { seen = &x; }
)";

constexpr const char *driver = R"(
#ifndef __CUDACC__
#include <cstdio>
static void run(unsigned seed, void (*kernel)(const unsigned *, unsigned *, int)) {
  unsigned long hash = 0;
  for (int n = 0; n < 24; ++n) {
    unsigned in[16], out[8] = {};
    for (int i = 0; i < 16; ++i) in[i] = (n + 1) * 2654435761u >> i;
    kernel(in, out, n);
    for (unsigned value : out) hash = hash * 1000003 + value;
  }
  std::printf("%u: %lx\n", seed, hash);
}
)";

struct ArrayForm {
  const char *declaration;
  const char *before;
  const char *after;
};
/// `#` stands for the array's name.
constexpr ArrayForm arrayForms[] = {
    {"unsigned #[N];", "#[", "]"},
    {"unsigned #[N] = {};", "#[", "]"},
    {"struct { unsigned pad, v[N]; } # = {};", "#.v[", "]"},
    {"struct { unsigned x, y; } #[N] = {};", "#[", "].y"},
    {"unsigned #[2][N] = {};", "#[1][", "]"},
    {"unsigned #[N][2] = {};", "#[", "][1]"},
};

class Generator {
public:
  explicit Generator(unsigned seed) : seed(seed), random(seed) {}

  std::string kernel() {
    std::string body = "  unsigned cursor = n;\n";
    std::string results = "  out[7] += cursor;\n";
    for (const std::string &name : below(2) == 0 ? Strings{"a"} : Strings{"a", "b"}) {
      const ArrayForm &form = oneOf(arrayForms);
      arrays.emplace_back(replaceAll(form.before, "#", name), form.after);
      const std::string element = arrays.back().first + "i" + form.after;
      body += formatted("  {0}\n  for (int i = 0; i < N; ++i) {1} = in[i];\n",
                        replaceAll(form.declaration, "#", name), element);
      results +=
          formatted("  for (int i = 0; i < N; ++i) out[i % 8] = out[i % 8] * 31 + {0};\n", element);
    }
    const bool onlyLoops = below(4) == 0;
    for (size_t count = 1 + below(4); count > 0; --count) {
      const size_t kind = below(8);
      const char *pattern = kind == 0 ? oneOf(aliases) : oneOf(plainStatements);
      body += "  " + expanded(onlyLoops || kind == 1 ? oneOf(loops) : pattern) + "\n";
    }
    return formatted(
        "namespace k{0} {{\nconstexpr int N = {1};{2}"
        "__global__ void kernel(const unsigned *in, unsigned *out, int n) {{\n{3}{4}}\n}\n",
        seed, 4 + below(5), helpers, body, results);
  }

private:
  size_t below(size_t count) { return random() % count; }
  template <class T, size_t Count> const T &oneOf(const T (&choices)[Count]) {
    return choices[below(Count)];
  }

  /// The elements of one statement are of one array, more often than not.
  std::string expanded(StringRef pattern) {
    constexpr const char *indices[] = {"n % N", "in[n % 8] % N", "(n * 5 + 1) % N", "cursor % N",
                                       "N - 1 - n % N"};
    constexpr const char *values[] = {"in[2]", "unsigned(n)", "7u", "cursor", "out[1]"};
    const auto &usual = arrays[below(arrays.size())];
    std::string text;
    Strings closers;
    while (!pattern.empty()) {
      if (pattern.consume_front("@(")) {
        const auto &array = below(4) == 0 ? arrays[below(arrays.size())] : usual;
        text += array.first;
        closers.push_back(array.second);
      } else if (pattern.consume_front("(")) {
        text += '(';
        closers.emplace_back(")");
      } else if (pattern.consume_front(")")) {
        text += closers.back();
        closers.pop_back();
      } else if (pattern.consume_front("$I")) {
        text += oneOf(indices);
      } else if (pattern.consume_front("$V")) {
        text += oneOf(values);
      } else if (pattern.consume_front("$O")) {
        text += formatted("out[{0}]", below(7));
      } else {
        text += pattern.front();
        pattern = pattern.drop_front();
      }
    }
    return text;
  }

  unsigned seed;
  std::mt19937 random;
  /// The text before an index and after it.
  std::vector<std::pair<std::string, std::string>> arrays;
};

} // namespace

std::string generatedKernels(unsigned firstSeed, unsigned count) {
  std::string source = prologue;
  std::string calls;
  for (unsigned seed = firstSeed; seed < firstSeed + count; ++seed) {
    source += Generator(seed).kernel();
    calls += formatted("  run({0}, k{0}::kernel);\n", seed);
  }
  return source + driver + "int main() {\n" + calls + "}\n#endif\n";
}

} // namespace cuspill::test
