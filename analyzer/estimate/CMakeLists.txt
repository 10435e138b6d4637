cuspill_library(estimate
  SOURCES ArchConditions.cpp Attribution.cpp Estimator.cpp Fixes.cpp FrontEnd.cpp Holders.cpp
          HostConstants.cpp KernelKeys.cpp Launches.cpp Locals.cpp MathCost.cpp Pipeline.cpp Pressure.cpp
          RegisterModel.cpp SourceFiles.cpp SourceIndex.cpp
  USES cuspill_target ${CUSPILL_LIBCLANG})

# The executable finds these at ../share/cuspill/shims.
foreach(shim cuspill_nvcc.h fallback/curand_mtgp32_kernel.h)
  configure_file(shims/${shim} ${PROJECT_BINARY_DIR}/share/cuspill/shims/${shim} COPYONLY)
endforeach()
