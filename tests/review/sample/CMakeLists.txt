cmake_minimum_required(VERSION 3.22)
project(sample LANGUAGES CUDA)
find_package(cuspill 0.1 REQUIRED)
enable_testing()

add_subdirectory(kernels)
cuspill_check(TARGET sample::kernels BASELINE kernels.yaml REPORTS markdown=kernels.md json=kernels.json)
target_sources(kernels PRIVATE late.cu)

add_library(unchecked OBJECT unchecked.cu)
