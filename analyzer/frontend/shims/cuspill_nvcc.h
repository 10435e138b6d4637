// What nvcc gives every CUDA file and Clang does not. Only the register use of this code matters:
// it is never run.
#pragma once
#pragma clang system_header

// nvcc's own headers bring these in, and code relies on it.
#include <assert.h>
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

#include <new>
#include <utility>

#undef __maxnreg__
#define __maxnreg__(n) __attribute__((annotate("cuspill.maxnreg", n)))
#undef __cluster_dims__
#define __cluster_dims__(...) __attribute__((annotate("cuspill.cluster_dims", ##__VA_ARGS__)))
#undef __block_size__
#define __block_size__(...) __cuspill_block_size(__VA_ARGS__, (1, 1, 1), )
#define __cuspill_block_size(block, cluster, ...)                                                  \
  __attribute__((annotate("cuspill.block_size", __cuspill_unpack block),                           \
                 annotate("cuspill.cluster_dims", __cuspill_unpack cluster)))
#define __cuspill_unpack(...) __VA_ARGS__
// A launch of such a kernel may give only its grid.
extern "C" unsigned __cudaPushCallConfiguration(dim3 gridDim, dim3 blockDim = 1, size_t sharedMem,
                                                void *stream);
#undef __managed__
#define __managed__ __device__
#undef __local_maxnreg__
#define __local_maxnreg__(n)
#undef __inline_hint__
#define __inline_hint__
#undef __nv_pure__
#define __nv_pure__ __attribute__((pure))

// Clang lets any lambda run on both sides. The answers depend on the type, so that they work in
// SFINAE.
template <bool Answer, class> struct __cuspill_trait {
  static const bool value = Answer;
};
#define __nv_is_extended_device_lambda_closure_type(...)                                           \
  (__cuspill_trait<false, __VA_ARGS__>::value)
#define __nv_is_extended_device_lambda_with_preserved_return_type(...)                             \
  (__cuspill_trait<false, __VA_ARGS__>::value)
#define __nv_is_extended_host_device_lambda_closure_type(...)                                      \
  (__cuspill_trait<true, __VA_ARGS__>::value)

// Stands in for __shared__ on a variable with a constructor, and is as long.
#define __SHARED__ __device__
#define __STATIC__ static __device__

// GCC's omp.h names a deallocator here.
#define __malloc__(...) __malloc__

#define CUSPILL_BUILTIN static __device__ __forceinline__

template <class T> struct __cuspill_same {
  typedef T type;
};
#define CUSPILL_VALUE(T) typename __cuspill_same<T>::type

// nvcc has these for host code too, where they clamp a launch's sizes. They are templates, so
// that code written for Clang can define its own.
#define CUSPILL_HOST_PAIR(A, B)                                                                    \
  template <int = 0> __host__ auto min(A a, B b) -> decltype(a + b) { return a < b ? a : b; }      \
  template <int = 0> __host__ auto max(A a, B b) -> decltype(a + b) { return a < b ? b : a; }
#define CUSPILL_HOST_PAIRS(A, B)                                                                   \
  CUSPILL_HOST_PAIR(A, A) CUSPILL_HOST_PAIR(A, B) CUSPILL_HOST_PAIR(B, A) CUSPILL_HOST_PAIR(B, B)
CUSPILL_HOST_PAIRS(int, unsigned)
CUSPILL_HOST_PAIRS(long, unsigned long)
CUSPILL_HOST_PAIRS(long long, unsigned long long)
CUSPILL_HOST_PAIRS(float, double)
#undef CUSPILL_HOST_PAIRS
#undef CUSPILL_HOST_PAIR

// Loads and stores with a cache hint.
template <class T> CUSPILL_BUILTIN T __ldca(const T *p) { return *p; }
template <class T> CUSPILL_BUILTIN T __ldlu(const T *p) { return *p; }
template <class T> CUSPILL_BUILTIN void __stcg(T *p, CUSPILL_VALUE(T) value) { *p = value; }
template <class T> CUSPILL_BUILTIN void __stcs(T *p, CUSPILL_VALUE(T) value) { *p = value; }
template <class T> CUSPILL_BUILTIN void __stwb(T *p, CUSPILL_VALUE(T) value) { *p = value; }

CUSPILL_BUILTIN float __tanhf(float x) {
  asm("tanh.approx.f32 %0, %0;" : "+f"(x));
  return x;
}

#if __CUDA_ARCH__ >= 700
#pragma push_macro("__CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__")
#define __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__ // or it warns of being included directly
#include <crt/sm_70_rt.hpp>
#pragma pop_macro("__CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__")
#endif

// Cooperative groups take Clang for a compiler without clusters, though it has these builtins.
#define _CG_CLUSTER_INTRINSICS_AVAILABLE

extern "C" {
inline __device__ unsigned short __nv_bswap16_impl(unsigned short x) {
  return __builtin_bswap16(x);
}
inline __device__ unsigned __nv_bswap32_impl(unsigned x) { return __builtin_bswap32(x); }
inline __device__ unsigned long long __nv_bswap64_impl(unsigned long long x) {
  return __builtin_bswap64(x);
}
inline __device__ unsigned __nv_isGridConstant_impl(const void *p) {
  unsigned is;
  asm("{ .reg .pred p; isspacep.param p, %1; selp.u32 %0, 1, 0, p; }" : "=r"(is) : "l"(p));
  return is;
}
}

// The atomics on 16 bytes, from sm_90.
template <bool> struct __cuspill_if {};
template <> struct __cuspill_if<true> {
  typedef int type;
};
#define CUSPILL_WIDE                                                                               \
  template <class T, typename __cuspill_if<sizeof(T) == 16>::type = 0> CUSPILL_BUILTIN T
#define CUSPILL_WIDE_ATOMICS(scope)                                                                \
  CUSPILL_WIDE atomicCAS##scope(T *p, CUSPILL_VALUE(T) expected, CUSPILL_VALUE(T) value) {         \
    asm volatile("{ .reg .b128 e, v; mov.b128 e, {%0, %1}; mov.b128 v, {%3, %4};"                  \
                 "atom.cas.b128 e, [%2], e, v; mov.b128 {%0, %1}, e; }"                            \
                 : "+l"(((long *)&expected)[0]), "+l"(((long *)&expected)[1])                      \
                 : "l"(p), "l"(((long *)&value)[0]), "l"(((long *)&value)[1])                      \
                 : "memory");                                                                      \
    return expected;                                                                               \
  }                                                                                                \
  CUSPILL_WIDE atomicExch##scope(T *p, CUSPILL_VALUE(T) value) {                                   \
    asm volatile("{ .reg .b128 v; mov.b128 v, {%0, %1}; atom.exch.b128 v, [%2], v;"                \
                 "mov.b128 {%0, %1}, v; }"                                                         \
                 : "+l"(((long *)&value)[0]), "+l"(((long *)&value)[1])                            \
                 : "l"(p)                                                                          \
                 : "memory");                                                                      \
    return value;                                                                                  \
  }
CUSPILL_WIDE_ATOMICS()
CUSPILL_WIDE_ATOMICS(_block)
CUSPILL_WIDE_ATOMICS(_system)

// Packed single-precision arithmetic, from sm_100.
#define CUSPILL_PACKED(mode)                                                                       \
  CUSPILL_BUILTIN float2 __fadd2_##mode(float2 a, float2 b) {                                      \
    return make_float2(a.x + b.x, a.y + b.y);                                                      \
  }                                                                                                \
  CUSPILL_BUILTIN float2 __fmul2_##mode(float2 a, float2 b) {                                      \
    return make_float2(a.x * b.x, a.y * b.y);                                                      \
  }                                                                                                \
  CUSPILL_BUILTIN float2 __ffma2_##mode(float2 a, float2 b, float2 c) {                            \
    return make_float2(a.x * b.x + c.x, a.y * b.y + c.y);                                          \
  }
CUSPILL_PACKED(rn)
CUSPILL_PACKED(rz)
CUSPILL_PACKED(ru)
CUSPILL_PACKED(rd)

// The built-in atomics of CUDA 12.8. Their order and scope cost no registers.
enum {
  __NV_ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST
};
enum {
  __NV_THREAD_SCOPE_THREAD,
  __NV_THREAD_SCOPE_BLOCK,
  __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE,
  __NV_THREAD_SCOPE_SYSTEM
};
#define CUSPILL_ATOMIC(operation)                                                                  \
  template <class T>                                                                               \
  CUSPILL_BUILTIN T __nv_atomic_fetch_##operation(T *p, CUSPILL_VALUE(T) value, int, int = 0) {    \
    return __atomic_fetch_##operation(p, value, __ATOMIC_RELAXED);                                 \
  }                                                                                                \
  template <class T>                                                                               \
  CUSPILL_BUILTIN void __nv_atomic_##operation(T *p, CUSPILL_VALUE(T) value, int, int = 0) {       \
    __atomic_fetch_##operation(p, value, __ATOMIC_RELAXED);                                        \
  }
CUSPILL_ATOMIC(add)
CUSPILL_ATOMIC(sub)
CUSPILL_ATOMIC(min)
CUSPILL_ATOMIC(max)
#define __nv_atomic_fetch_and(p, value, ...) __atomic_fetch_and(p, value, __ATOMIC_RELAXED)
#define __nv_atomic_fetch_or(p, value, ...) __atomic_fetch_or(p, value, __ATOMIC_RELAXED)
#define __nv_atomic_fetch_xor(p, value, ...) __atomic_fetch_xor(p, value, __ATOMIC_RELAXED)
#define __nv_atomic_and __nv_atomic_fetch_and
#define __nv_atomic_or __nv_atomic_fetch_or
#define __nv_atomic_xor __nv_atomic_fetch_xor
#define __nv_atomic_load(p, result, ...) __atomic_load(p, result, __ATOMIC_RELAXED)
#define __nv_atomic_load_n(p, ...) __atomic_load_n(p, __ATOMIC_RELAXED)
#define __nv_atomic_store(p, value, ...) __atomic_store(p, value, __ATOMIC_RELAXED)
#define __nv_atomic_store_n(p, value, ...) __atomic_store_n(p, value, __ATOMIC_RELAXED)
#define __nv_atomic_exchange(p, value, result, ...)                                                \
  __atomic_exchange(p, value, result, __ATOMIC_RELAXED)
#define __nv_atomic_exchange_n(p, value, ...) __atomic_exchange_n(p, value, __ATOMIC_RELAXED)
#define __nv_atomic_compare_exchange(p, expected, desired, weak, ...)                              \
  __atomic_compare_exchange(p, expected, desired, weak, __ATOMIC_RELAXED, __ATOMIC_RELAXED)
#define __nv_atomic_compare_exchange_n(p, expected, desired, weak, ...)                            \
  __atomic_compare_exchange_n(p, expected, desired, weak, __ATOMIC_RELAXED, __ATOMIC_RELAXED)
#define __nv_atomic_thread_fence(...) __threadfence()

#undef CUSPILL_ATOMIC
#undef CUSPILL_WIDE_ATOMICS
#undef CUSPILL_WIDE
#undef CUSPILL_PACKED
#undef CUSPILL_VALUE
#undef CUSPILL_BUILTIN
