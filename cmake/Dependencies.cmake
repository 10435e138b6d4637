# LLVM and Clang 22, yaml-cpp, libarchive, LZ4, zstd, and the nvcc to fall back on.

find_program(CUSPILL_LLVM_CONFIG NAMES llvm-config-22 llvm-config HINTS /usr/lib/llvm-22/bin
             DOC "llvm-config of LLVM 22" REQUIRED)
foreach(item version bindir includedir libdir)
  execute_process(COMMAND ${CUSPILL_LLVM_CONFIG} --${item} OUTPUT_VARIABLE llvm_${item}
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()
if(NOT llvm_version MATCHES "^22\\.")
  message(FATAL_ERROR "cuspill needs LLVM 22, and ${CUSPILL_LLVM_CONFIG} is ${llvm_version}. "
                      "Run ./dev, or set CUSPILL_LLVM_CONFIG.")
endif()

# The shared libraries only: a process must hold one copy of LLVM's global state.
find_library(CUSPILL_LIBLLVM NAMES LLVM-22 LLVM PATHS ${llvm_libdir} NO_DEFAULT_PATH REQUIRED)
find_library(CUSPILL_LIBCLANG NAMES clang-cpp PATHS ${llvm_libdir} NO_DEFAULT_PATH REQUIRED)
foreach(name LLVMSupport LLVMDemangle) # for cuspill-time, which loads no LLVM
  find_library(CUSPILL_STATIC_${name} lib${name}.a PATHS ${llvm_libdir} NO_DEFAULT_PATH REQUIRED)
endforeach()
find_path(CUSPILL_CLANG_RESOURCE_DIR include/__clang_cuda_runtime_wrapper.h
          PATHS ${llvm_libdir}/clang/22 NO_DEFAULT_PATH REQUIRED)

find_package(Threads REQUIRED)
add_library(cuspill_llvm INTERFACE)
target_include_directories(cuspill_llvm SYSTEM INTERFACE ${llvm_includedir})
target_link_libraries(cuspill_llvm INTERFACE ${CUSPILL_LIBLLVM} Threads::Threads)

find_package(yaml-cpp REQUIRED)
if(NOT TARGET yaml-cpp::yaml-cpp) # before 0.8 the target has no namespace
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()

# For wheels and conda packages, and for the compressed code in fatbins.
add_library(cuspill_unpackers INTERFACE)
foreach(name archive lz4 zstd)
  find_library(CUSPILL_LIB_${name} ${name} REQUIRED)
  find_path(CUSPILL_INCLUDE_${name} ${name}.h REQUIRED)
  target_include_directories(cuspill_unpackers SYSTEM INTERFACE ${CUSPILL_INCLUDE_${name}})
  target_link_libraries(cuspill_unpackers INTERFACE ${CUSPILL_LIB_${name}})
endforeach()

find_program(CUSPILL_NVCC nvcc HINTS ENV CUDA_HOME PATHS /usr/local/cuda PATH_SUFFIXES bin
             DOC "The nvcc that cuspill uses when it finds no other")
find_program(CUSPILL_CLANG_TIDY clang-tidy PATHS ${llvm_bindir} NO_DEFAULT_PATH
             DOC "The clang-tidy that cuspill-tidy runs; without one, it looks beside itself")
