// Math routines, doubles and calls.
template <class T> __global__ void attract(const T *bodies, T *forces, int n) {
  const T *own = bodies + 4 * threadIdx.x;
  T force[3] = {};
  for (int other = 0; other < n; ++other) {
    T apart[3], squared = T(1e-6);
    for (int d = 0; d < 3; ++d) squared += (apart[d] = bodies[4 * other + d] - own[d]) * apart[d];
    for (int d = 0; d < 3; ++d) force[d] += apart[d] * bodies[4 * other + 3] / (squared * sqrt(squared));
  }
  for (int d = 0; d < 3; ++d) forces[3 * threadIdx.x + d] = force[d];
}
template __global__ void attract(const float *, float *, int);
template __global__ void attract(const double *, double *, int);

__global__ void price(const float *spot, const float *strike, const float *years, float *out, float rate, float sigma) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float spread = sigma * sqrtf(years[i]), d = (logf(spot[i] / strike[i]) + rate * years[i]) / spread + spread / 2;
  out[i] = spot[i] * normcdff(d) - strike[i] * expf(-rate * years[i]) * normcdff(d - spread);
}

__global__ void rotate(float2 *points, float angle) {
  const float2 p = points[threadIdx.x];
  const float turn = angle * threadIdx.x;
  points[threadIdx.x] = {p.x * cosf(turn) - p.y * sinf(turn), p.x * sinf(turn) + p.y * cosf(turn)};
}

__global__ void gamma_curve(float *v, float exponent) { v[threadIdx.x] = powf(v[threadIdx.x], exponent); }
__global__ void widened(float *v) { v[threadIdx.x] = exp(v[threadIdx.x] * 0.3) / (1.0 + v[threadIdx.x + 32]); }

template <int Directions> __global__ void collide(const double *in, double *out, int cells, double omega) {
  const int cell = blockIdx.x * blockDim.x + threadIdx.x;
  double f[Directions], density = 0, speed = 0;
  for (int d = 0; d < Directions; ++d) {
    density += f[d] = in[d * cells + cell];
    speed += (d % 3 - 1) * f[d];
  }
  speed /= density;
  for (int d = 0; d < Directions; ++d)
    out[d * cells + cell + d % 3] = f[d] + omega * (density * (1 + 3 * (d % 3 - 1) * speed) / Directions - f[d]);
}
template __global__ void collide<9>(const double *, double *, int, double);
template __global__ void collide<27>(const double *, double *, int, double);

struct Orbit { float place[3], speed[3]; };
__device__ __noinline__ void step(Orbit &orbit, float dt) {
  const float pull = -dt * rsqrtf(orbit.place[0] * orbit.place[0] + orbit.place[1] * orbit.place[1] + 1);
  for (int d = 0; d < 3; ++d) orbit.place[d] += dt * (orbit.speed[d] += pull * orbit.place[d]);
}
__global__ void integrate(Orbit *orbits, int steps) {
  Orbit orbit = orbits[threadIdx.x];
  for (int s = 0; s < steps; ++s) step(orbit, 0.01f);
  orbits[threadIdx.x] = orbit;
}

__device__ __noinline__ void smooth(float *window) {
  for (int i = 1; i < 7; ++i) window[i] = (window[i - 1] + window[i + 1]) * 0.5f;
}
__global__ void filter(float *v) {
  float window[8];
  for (int i = 0; i < 8; ++i) window[i] = v[threadIdx.x + i];
  smooth(window);
  v[threadIdx.x] = window[6];
}

__device__ __noinline__ void split(float x, float *whole, float *part) { *part = x - (*whole = floorf(x)); }
__global__ void interpolate(const float *table, float *v) {
  float whole, part;
  split(v[threadIdx.x], &whole, &part);
  v[threadIdx.x] = table[int(whole)] * (1 - part) + table[int(whole) + 1] * part;
}

__device__ __noinline__ float mixture(const float *weights, float x) {
  float terms[12], sum = 0;
  for (int i = 0; i < 12; ++i) sum += terms[i] = weights[i] * x;
  for (int i = 0; i < 12; ++i) x = x * sum + terms[i];
  return x;
}
__global__ void blend(const float *weights, float *v) {
  float kept[12];
  for (int i = 0; i < 12; ++i) kept[i] = v[i * 256 + threadIdx.x];
  const float by = mixture(weights, kept[0]);
  for (int i = 0; i < 12; ++i) v[i * 256 + threadIdx.x] = kept[i] * by;
}
