cmake_minimum_required(VERSION 3.25)
project(cuspill VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Finds register spills and lost occupancy in CUDA kernels")

option(CUSPILL_WERROR "Treat compiler warnings as errors" OFF)
option(CUSPILL_BUILD_TESTS "Build the tests and the benchmarks" ON)
option(CUSPILL_SANITIZE "Build with ASan and UBSan, and with Clang also the fuzzer" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/Dependencies.cmake)

# An installed tree can be moved. It finds LLVM beside it, as in a conda environment, or else where
# the build found it.
set(CMAKE_INSTALL_RPATH $ORIGIN/../lib ${llvm_libdir})

# Designated initialisers leave out the members that keep their default.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers
                    $<$<BOOL:${CUSPILL_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  # libstdc++ 12's own std::stable_sort calls a function that it deprecates, and Clang reports it.
  add_compile_options(-Wno-deprecated-declarations)
endif()

if(CUSPILL_SANITIZE)
  # LLVM's libraries may lack the type information that the vptr check reads.
  add_compile_options(-fsanitize=address,undefined -fno-sanitize=vptr -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
  add_compile_options($<$<CXX_COMPILER_ID:Clang>:-fsanitize=fuzzer-no-link>)
endif()

include(cmake/Components.cmake)

add_subdirectory(analyzer)
add_subdirectory(integration/cmake)
include(cmake/Packaging.cmake)
include(cmake/Portable.cmake)

if(CUSPILL_BUILD_TESTS)
  enable_testing()
  add_subdirectory(bench)
  add_subdirectory(tests)
endif()
