#include "gpu/Architecture.h"

namespace cuspill {
namespace {

// clang-format off
constexpr Architecture table[] = {
    //    threads blocks  shared KiB  registers  sub-       barriers
    // sm  per SM per SM  SM   block  per block  partitions per SM
    {  50, 2048,  32,     64,  48,    65536,     4,         0},
    {  52, 2048,  32,     96,  48,    65536,     4,         0},
    {  53, 2048,  32,     64,  48,    32768,     4,         0},
    {  60, 2048,  32,     64,  48,    65536,     2,         0},
    {  61, 2048,  32,     96,  48,    65536,     4,         0},
    {  62, 2048,  32,     64,  48,    32768,     4,         0},
    {  70, 2048,  32,     96,  96,    65536,     4,         0},
    {  72, 2048,  32,     96,  96,    65536,     4,         0},
    {  75, 1024,  16,     64,  64,    65536,     4,         0},
    {  80, 2048,  32,    164, 163,    65536,     4,         0},
    {  86, 1536,  16,    100,  99,    65536,     4,         0},
    {  87, 1536,  16,    164, 163,    65536,     4,         0},
    {  88, 1536,  16,    100,  99,    65536,     4,         0},
    {  89, 1536,  24,    100,  99,    65536,     4,         0},
    {  90, 2048,  32,    228, 227,    65536,     4,        64},
    { 100, 2048,  32,    228, 227,    65536,     4,        64},
    { 101, 1536,  24,    228, 227,    65536,     4,        24},
    { 103, 2048,  32,    228, 227,    65536,     4,        64},
    { 110, 1536,  24,    228, 227,    65536,     4,        24},
    { 120, 1536,  24,    100,  99,    65536,     4,        24},
    { 121, 1536,  24,    100,  99,    65536,     4,        24},
};
// clang-format on

constexpr unsigned unlimitedKiB = 1U << 22;
constexpr Architecture unknown{999, 2048, 32, unlimitedKiB, unlimitedKiB, registersPerSm, 4, 0};

} // namespace

llvm::ArrayRef<Architecture> architectures() { return table; }

const Architecture *findArchitecture(Arch arch) {
  for (const Architecture &row : table)
    if (row.number == arch.number)
      return &row;
  return nullptr;
}

const Architecture &architectureOf(Arch arch) {
  const Architecture *row = findArchitecture(arch);
  return row != nullptr ? *row : unknown;
}

} // namespace cuspill
