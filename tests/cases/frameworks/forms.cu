// Each line that ends in a label is where a kernel's callable is.
#include "relax.cuh"
#include "third_party/loops.cuh"

using loops::LaunchBounds;
using loops::Range;
using loops::View;

struct Half {};
struct Full {};

struct Force {
  View<float> f;
  __device__ void operator()(Half, int i) const { f(i) = 1; } // Force::compute: Force/Half
  __device__ void operator()(Full, int i) const { f(i) = 2; } // Force::compute: "full list"
  void compute(const std::string &name) const {
    loops::parallel_for(name, Range<LaunchBounds<>, Half>(9), *this);
    loops::parallel_for("full list", Range<LaunchBounds<>, Full>(9), *this);
  }
};
void compute(const Force &force) { force.compute("x"); }

template <class Field> void scale(Field field) {
  loops::parallel_for("scale", Range<>(9),
                      LOOP_LAMBDA(int i) { field(i) = 2 * field(i); }); // scale: "scale"
}
template void scale(View<float>);

// The project's own wrapper is not the kernel.
template <class F> void par_for(const char *name, int n, F f) {
  loops::parallel_for(name, Range<>(n * n), LOOP_LAMBDA(int c) { f(c / n, c % n); });
}

struct Base {
  float *p;
  __device__ void operator()(int i) const { p[i] = 3; } // others: "inherited"
};
struct Derived : Base {};

#define DISPATCH(...) [&] { __VA_ARGS__(); }()

void others(float *p, int n) {
  auto twice = [](int x) { return 2 * x; };
  par_for("wrapped", n, LOOP_LAMBDA(int i, int j) { p[i] = j; }); // others: "wrapped"
  const auto stored = [=] __device__(int i) { p[i] = 4; };        // others: "stored"
  static const char *const name = "stored";
  loops::forall(name, twice(n), stored);
  loops::forall(n, loops::Name("named"), [=] __device__(long i) { p[i] = 5; }); // others: "named"
  loops::forall("inherited", n, Derived{{p}});
  DISPATCH([&] {
    loops::forall("in a macro", n, [=] __device__(int i) { p[i] = 6; }); // others: "in a macro"
  });
  loops::forall("generic", n, [=] __device__(auto i) { p[i] = 7; }); // others: "generic"
}

void cells(float *p, int n) {
  loops::for_cells(n, [=] __device__(int i, int j) { p[i] = j; }); // cells
}

template <class Real, int Order> void sweep(Real *p) {
  loops::forall("sweep", 9, [=] __device__(int i) { p[i] = Order; });
}
void sweeps(float *p, double *q) {
  sweep<float, 2>(p);
  sweep<double, 2>(q);
}

// A kernel that does work of its own stays the kernel.
struct Relu {
  __device__ float operator()(float x) const { return x > 0 ? x : 0; }
};
template <class Op> __global__ void tile(float *p, Op op) { // tile<Relu>
  float held[32];
  for (int k = 0; k < 32; ++k) held[k] = p[k * 64 + threadIdx.x];
  for (int k = 0; k < 32; ++k) p[k * 64 + threadIdx.x] = op(held[31 - k]);
}
void tiles(float *p) { tile<<<1, 64>>>(p, Relu{}); }
template <class Op> __global__ void dot(float *p, int n, Op op) { // dot<Relu>
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += p[k] * p[k + n];
  *p = op(sum);
}
void dots(float *p) { dot<<<1, 1>>>(p, 9, Relu{}); }

template <class Self> struct Stage {
  __device__ void operator()(int i) const { static_cast<const Self *>(this)->apply(i); }
};
struct Predict : Stage<Predict> {
  float *p;
  __device__ void apply(int i) const { p[i] = 8; } // stages: Predict::apply
};
void stages(float *p, bool again) {
  loops::forall("first", 9, Predict{{}, p});
  loops::forall("second", 9, Predict{{}, p});
  const char *name = "once";
  if (again) name = "twice";
  loops::forall(name, 9, [=] __device__(int i) { p[i] = 9; }); // stages
}
