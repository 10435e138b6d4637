// CUDA 12.0 writes its sm_90 intrinsics in assembly that Clang rejects. clang-tidy and clangd, which
// read the header as it is on disk, get the portable forms.
#pragma push_macro("__CUDA_ARCH__")
#if __CUDA_ARCH__ >= 900
#undef __CUDA_ARCH__
#define __CUDA_ARCH__ 890
#endif
#include_next <crt/device_functions.hpp>
#pragma pop_macro("__CUDA_ARCH__")
