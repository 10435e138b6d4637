// The functions of the CUDA runtime that bear on a launch. Start at runtimeFunctionOf().
#pragma once

#include <cstdint>

namespace clang {
class FunctionDecl;
} // namespace clang

namespace cuspill {

enum class RuntimeFunction : uint8_t {
  None,
  /// These two take the kernel, grid, block, arguments, shared bytes and stream.
  Launch,
  CooperativeLaunch,
  /// It takes a cudaLaunchConfig_t, and then the kernel.
  ConfiguredLaunch,
  SetKernelAttribute,
  /// It writes what a kernel can be launched with through its pointers.
  QueryKernel,
  QueryDeviceAttribute,
  QueryDeviceProperties,
  /// It takes a kernel, and changes none of its limits.
  Preference,
};

RuntimeFunction runtimeFunctionOf(const clang::FunctionDecl &function);

} // namespace cuspill
