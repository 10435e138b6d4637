#include "relax.cuh"
#include "third_party/loops.cuh"

using Tight = loops::LaunchBounds<512, 4>;

template <int Threads> __global__ void __launch_bounds__(Threads, 2) own(float *p, int steps) {
  relax<48>(p, threadIdx.x, steps);
}
template <int Threads> void launch(float *p, int steps) { own<Threads><<<1, Threads>>>(p, steps); }

void step(float *p, int steps) {
  loops::parallel_for("direct", loops::Range<loops::LaunchBounds<1024, 2>>(1024),
                      LOOP_LAMBDA(int i) { relax<48>(p, i, steps); });
  const loops::Range<Tight> range(9);
  loops::parallel_for("aliased", range, LOOP_LAMBDA(int i) { relax<48>(p, i, steps); });
  launch<1024>(p, steps);
}
