cuspill_library(estimate
  SOURCES ArchConditions.cpp Attribution.cpp Estimator.cpp Fixes.cpp FrontEnd.cpp Holders.cpp
          HostConstants.cpp IndexRewrites.cpp KernelKeys.cpp Launches.cpp Locals.cpp MathCost.cpp
          Mends.cpp Order.cpp Pipeline.cpp Pressure.cpp Profiler.cpp RegisterModel.cpp Rewrites.cpp
          SourceEditor.cpp SourceFiles.cpp SourceIndex.cpp Survey.cpp Unrolling.cpp
  USES cuspill_target ${CUSPILL_LIBCLANG})

# The executable finds these at ../share/cuspill/shims.
foreach(shim cuspill_nvcc.h cuda-12.0/crt/device_functions.hpp cuda-13.2/cuda/std/string_view
             fallback/curand_mtgp32_kernel.h)
  configure_file(shims/${shim} ${PROJECT_BINARY_DIR}/share/cuspill/shims/${shim} COPYONLY)
endforeach()
install(DIRECTORY shims DESTINATION share/cuspill)

# And Clang's own headers at ../share/cuspill/clang.
file(CREATE_LINK ${CUSPILL_CLANG_RESOURCE_DIR} ${PROJECT_BINARY_DIR}/share/cuspill/clang SYMBOLIC)
file(REAL_PATH ${CUSPILL_CLANG_RESOURCE_DIR}/include clang_headers)
# OpenMP's may be links to another package's files; the host compiler has its own.
install(DIRECTORY ${clang_headers}/ DESTINATION share/cuspill/clang/include PATTERN omp*.h EXCLUDE)
