// Small CUDA sources that the editor tests share.
#pragma once

namespace cuspill::test {

/// `bins` is in local memory, on line 2 in column 7.
constexpr const char *indexed = "__global__ void k(int *p) {\n"
                                "  int bins[16] = {};\n"
                                "  ++bins[p[0]];\n"
                                "  p[1] = bins[3];\n"
                                "}\n";

constexpr const char *mended = "__global__ void k(int *p) {\n"
                               "  int bins[16] = {};\n"
                               "  bins[3] += p[0] == 3;\n"
                               "  p[1] = bins[3];\n"
                               "}\n";

/// `table` is copied to the stack, on line 3.
constexpr const char *copied =
    "struct Table { float v[32]; };\n"
    "__device__ __noinline__ float at(const Table &t, int i) { return t.v[i]; }\n"
    "__global__ void k(Table table, float *p) { p[1] = at(table, p[0]); }\n";

} // namespace cuspill::test
