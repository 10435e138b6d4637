// CUTLASS's GEMM, with and without tensor cores.
#include <cutlass/gemm/device/gemm.h>

using cutlass::gemm::GemmShape;
using cutlass::layout::ColumnMajor;
using cutlass::layout::RowMajor;
using Plain = cutlass::gemm::device::Gemm<float, ColumnMajor, float, RowMajor, float, RowMajor>;
using Tensor = cutlass::gemm::device::Gemm<
    cutlass::half_t, RowMajor, cutlass::half_t, ColumnMajor, float, RowMajor, float, cutlass::arch::OpClassTensorOp,
    cutlass::arch::Sm80, GemmShape<128, 64, 32>, GemmShape<64, 32, 32>, GemmShape<16, 8, 16>>;

void multiply(const Plain::Arguments &plain, const Tensor::Arguments &tensor) {
  Plain()(plain);
  Tensor()(tensor);
}
