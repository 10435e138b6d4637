// Arrays with run-time indices, hashing, and 64-bit indices.
#include <cstdint>

__global__ void count(const unsigned char *text, unsigned *totals, int n) {
  unsigned seen[26] = {};
  for (int i = threadIdx.x; i < n; i += blockDim.x) ++seen[text[i] % 26];
  for (int letter = 0; letter < 26; ++letter) atomicAdd(totals + letter, seen[letter]);
}

__global__ void traverse(const int2 *children, const float *bounds, float *nearest) {
  int pending[32], size = 1;
  pending[0] = 0;
  float best = nearest[threadIdx.x];
  while (size > 0)
    if (const int node = pending[--size]; children[node].x < 0) {
      best = fminf(best, bounds[node]);
    } else if (bounds[node] < best) {
      pending[size++] = children[node].x;
      pending[size++] = children[node].y;
    }
  nearest[threadIdx.x] = best;
}

__global__ void smallest(const float *in, float *out, int n, int k) {
  float kept[16];
  for (int i = 0; i < k; ++i) kept[i] = 1e30f;
  for (int i = 0; i < n; ++i) {
    int at = k - 1;
    for (; at > 0 && kept[at - 1] > in[i]; --at) kept[at] = kept[at - 1];
    kept[at] = in[i];
  }
  out[threadIdx.x] = kept[k / 2];
}

template <int Size> __global__ void median(const int *in, int *out) {
  int window[Size];
  for (int i = 0; i < Size; ++i) window[i] = in[threadIdx.x + i * 256];
#pragma unroll
  for (int pass = 0; pass < Size; ++pass)
#pragma unroll
    for (int i = pass % 2; i + 1 < Size; i += 2) {
      const int low = min(window[i], window[i + 1]);
      window[i + 1] = max(window[i], window[i + 1]);
      window[i] = low;
    }
  out[threadIdx.x] = window[Size / 2];
}
template __global__ void median<9>(const int *, int *);
template __global__ void median<25>(const int *, int *);

template <class Word, int Size> __global__ void scramble(Word *states, int rounds) {
  Word state[Size];
  for (int i = 0; i < Size; ++i) state[i] = states[threadIdx.x * Size + i];
  for (int round = 0; round < rounds; ++round)
    for (int i = 0; i < Size; ++i) state[i] += (state[(i + 3) % Size] << 7 | state[(i + 5) % Size] >> 11) ^ round;
  for (int i = 0; i < Size; ++i) states[threadIdx.x * Size + i] = state[i];
}
template __global__ void scramble<uint32_t, 16>(uint32_t *, int);
template __global__ void scramble<uint64_t, 25>(uint64_t *, int);

__global__ void search(const int *sorted, const int *wanted, int *places, int n) {
  int low = 0;
  for (int high = n; low < high;)
    if (const int middle = (low + high) / 2; sorted[middle] < wanted[threadIdx.x]) low = middle + 1;
    else high = middle;
  places[threadIdx.x] = low;
}

__global__ void permute(const float *in, float *out, int width, int height, int depth) {
  const int64_t at = blockIdx.x * blockDim.x + threadIdx.x;
  const int64_t x = at % width, y = at / width % height, z = at / width / height;
  out[(x * height + y) * depth + z] = in[at];
}

__global__ void follow(const unsigned *next, unsigned *ends, int hops) {
  size_t a = threadIdx.x, b = a + 256, c = b + 256, d = c + 256, e = d + 256, f = e + 256, g = f + 256, h = g + 256;
#pragma unroll 1
  for (int hop = 0; hop < hops; ++hop)
    a += next[a], b += next[b], c += next[c], d += next[d], e += next[e], f += next[f], g += next[g], h += next[h];
  ends[a] = ends[b] = ends[c] = ends[d] = ends[e] = ends[f] = ends[g] = ends[h] = 1;
}
