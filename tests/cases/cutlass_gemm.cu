// A half-precision GEMM on Ampere's tensor cores.
#include <cutlass/gemm/device/gemm.h>

using Half = cutlass::half_t;
using cutlass::gemm::GemmShape;
using Gemm = cutlass::gemm::device::Gemm<
    Half, cutlass::layout::RowMajor, Half, cutlass::layout::ColumnMajor, float,
    cutlass::layout::RowMajor, float, cutlass::arch::OpClassTensorOp, cutlass::arch::Sm80,
    GemmShape<128, 128, 32>, GemmShape<64, 64, 32>, GemmShape<16, 8, 16>>;

cutlass::Status multiply(const Gemm::Arguments &arguments) { return Gemm()(arguments); }
