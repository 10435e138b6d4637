#include "relax.cuh"
#include "third_party/loops.cuh"

void step(float *p, int n, int steps) {
  loops::forall("advect", n, [=] __device__(int i) { relax<16>(p, i, steps); });
  loops::forall("diffuse", n, [=] __device__(int i) { relax<80>(p, i, steps); });
  loops::forall("react", n, [=] __device__(int i) { relax<100>(p, i, steps); });
}
