#include "bench/KnownAnswers.h"

#include "bench/Projects.h"

namespace cuspill::bench {
namespace {

// Each kernel keeps the variable 'held' live across a loop that needs every register that is left.
// The loop does not touch 'held', so that is the cheap thing to spill, and it is large enough that
// spilling it suffices. The loop's own 'busy', and the 'early' that is dead by then, are decoys.

struct Element {
  StringRef type;
  unsigned bytes;
};
constexpr Element elements[] = {{"float", 4}, {"int", 4}, {"double", 8}, {"long long", 8}};

/// A way to write 'held'. T is its element type and N their number.
struct Form {
  StringRef name;
  StringRef declaration;
  /// Sets element i from `in[at + i * 64]`.
  StringRef fill;
  StringRef element;
};
constexpr Form forms[] = {
    {"loaded", "T held[N];", "held[i] = in[at + i * 64];", "held[i]"},
    {"computed", "T held[N];", "held[i] = in[at + i * 64] * early + in[at];", "held[i]"},
    {"returned", "T held[N];", "held[i] = fetch(in + at, i);", "held[i]"},
    {"by reference", "T held[N];", "fetchInto(held[i], in + at, i);", "held[i]"},
    {"by pointer", "T held[N];", "fetchAt(held, in + at, i);", "held[i]"},
    {"member", "Tile<T, N> held;", "held.load(in + at, i);", "held.value[i]"},
    {"operator", "Tile<T, N> held;", "held[i] = in[at + i * 64];", "held[i]"},
    {"alias", "T held[N];\n  T *view = held;", "view[i] = in[at + i * 64];", "held[i]"},
    {"lambda", "T held[N];\n  auto take = [&](int j) {\n    held[j] = in[at + j * 64];\n  };",
     "take(i);", "held[i]"},
    {"macro", "T held[N];", "FETCH(held[i], in, at + i * 64);", "held[i]"},
    {"intrinsic", "T held[N];", "held[i] = __shfl_xor_sync(~0u, in[at + i * 64], 1);", "held[i]"},
};

constexpr StringRef helpers = R"(#define FETCH(to, from, index) to = from[index]
template <class T> __device__ __forceinline__ T fetch(const volatile T *from, int i) {
  T fetched = from[i * 64];
  return fetched;
}
template <class T> __device__ __forceinline__ void fetchInto(T &to, const volatile T *from, int i) {
  to = from[i * 64];
}
template <class T> __device__ __forceinline__ void fetchAt(T *to, const volatile T *from, int i) {
  to[i] = from[i * 64];
}
template <class T, int N> struct Tile {
  T value[N];
  __device__ __forceinline__ void load(const volatile T *from, int i) {
    value[i] = from[i * 64];
  }
  __device__ __forceinline__ T &operator[](int i) { return value[i]; }
};
)";

constexpr StringRef kernelText = R"(
__global__ void __maxnreg__(48) $NAME(const volatile $TYPE *in, volatile $TYPE *out, float *data,
                                      int rounds) {
  using T = $TYPE;
  constexpr int N = $COUNT;
  const int at = threadIdx.x;
  const T early = in[at + 1];
  out[at + 1] = early;
  $DECLARATION
#pragma unroll
  for (int i = 0; i < N; ++i)
    $FILL
  __syncthreads();
  float busy[24];
#pragma unroll
  for (int i = 0; i < 24; ++i)
    busy[i] = data[at + i * 64];
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int i = 0; i < 24; ++i)
      busy[i] = busy[i] * busy[(i + 1) % 24] + 1.f;
  }
#pragma unroll
  for (int i = 0; i < 24; ++i)
    data[at + i * 64] = busy[i];
  __syncthreads();
#pragma unroll
  for (int i = 0; i < N; ++i)
    out[at + i * 64] = $ELEMENT;
}
)";

std::string kernelName(size_t form, size_t element) { return formatted("k{0}_{1}", form, element); }

std::string generatedSource() {
  constexpr unsigned heldBytes = 192;
  std::string source = helpers.str();
  for (const auto [formAt, form] : llvm::enumerate(forms))
    for (const auto [elementAt, element] : llvm::enumerate(elements)) {
      std::string text = kernelText.str();
      for (const auto &[mark, value] :
           std::map<StringRef, std::string>{{"$NAME", kernelName(formAt, elementAt)},
                                            {"$TYPE", element.type.str()},
                                            {"$COUNT", std::to_string(heldBytes / element.bytes)},
                                            {"$DECLARATION", form.declaration.str()},
                                            {"$FILL", form.fill.str()},
                                            {"$ELEMENT", form.element.str()}})
        text = replaceAll(text, mark, value);
      source += text;
    }
  return source;
}

struct Tally {
  unsigned kernels = 0;
  /// The kernels whose largest spilled value is called 'held'.
  unsigned right = 0;
  unsigned bytes = 0;
  unsigned heldBytes = 0;

  void add(const Kernel &kernel, const TargetFacts &facts) {
    ++kernels;
    bytes += facts.spillBytes();
    const std::vector<SpilledValue> values =
        facts.spills() ? facts.spills()->values : Spills().values;
    for (const SpilledValue &value : values)
      heldBytes += value.name == "held" ? value.bytes : 0;
    const auto largest = std::ranges::max_element(values, {}, &SpilledValue::bytes);
    if (largest != values.end() && largest->name == "held")
      ++right;
    else
      llvm::errs() << printable(formatted("{0} on {1}: '{2}'\n", kernel.id.name,
                                          facts.target.label(),
                                          largest == values.end() ? "" : largest->name));
  }

  std::string row(StringRef name) const {
    return formatted("| {0} | {1} | {2} | {3}% |\n", name, kernels, right,
                     100 * heldBytes / std::max(bytes, 1U));
  }
};

} // namespace

Expected<std::string> namesTable(const Context &context, const CheckRequest &request) {
  auto scratch = ScratchFolder::create();
  if (!scratch)
    return scratch.takeError();
  if (Error error = writeAtomically(scratch->file("generated.cu"), generatedSource()))
    return error;
  auto project = analyseProject(context, scratch->path(), request, 1);
  if (!project)
    return project.takeError();
  std::string text =
      "| Form | Kernels | Named rightly | Bytes given to the variable |\n|---|---|---|---|\n";
  Tally total;
  for (const auto [at, form] : llvm::enumerate(forms)) {
    Tally tally;
    for (const Kernel &kernel : project->kernels)
      if (kernel.id.name.starts_with(formatted("k{0}_", at)))
        for (const TargetFacts &facts : kernel.targets)
          tally.add(kernel, facts);
    text += tally.row(form.name);
    total = {total.kernels + tally.kernels, total.right + tally.right, total.bytes + tally.bytes,
             total.heldBytes + tally.heldBytes};
  }
  return text + total.row("all");
}

} // namespace cuspill::bench
