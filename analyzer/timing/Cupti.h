// The little of CUPTI's interface that the recorder uses, so that cuspill builds without it. The
// tests compare it with CUPTI's own header.
#pragma once

#include <cstddef>
#include <cstdint>

namespace cuspill::cupti {

constexpr int success = 0;
constexpr int concurrentKernel = 10;
constexpr uint32_t flushForced = 1;

/// The start of a kernel's activity record, which is the same from CUDA 12.0 on.
struct KernelActivity {
  int32_t kind;
  uint16_t configuration;
  uint16_t registers;
  uint32_t cacheSettings[2];
  uint64_t start;
  uint64_t end;
  uint64_t completed;
  uint32_t device;
  uint32_t context;
  uint32_t stream;
  int32_t grid[3];
  int32_t block[3];
  int32_t staticSharedBytes;
  int32_t dynamicSharedBytes;
  uint32_t localBytes[2];
  uint32_t correlation;
  int64_t gridId;
  const char *symbol;
};

/// The variables through which the recorder is told its folder, and the libraries to try in turn.
constexpr const char *logVariable = "CUSPILL_RECORDER_LOG";
constexpr const char *librariesVariable = "CUSPILL_RECORDER_CUPTI";

/// Each line of a process's log starts with one of these. A kernel's goes on with its nanoseconds,
/// its registers, its shape and its symbol.
constexpr char kernelMark = 'K';
constexpr char failureMark = 'E';

} // namespace cuspill::cupti
