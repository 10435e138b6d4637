find_package(GTest REQUIRED)
include(GoogleTest)

# The oracle for occupancy is the toolkit's own header.
cmake_path(GET CUSPILL_NVCC PARENT_PATH nvcc_folder)
find_path(CUSPILL_OCCUPANCY_FOLDER cuda_occupancy.h HINTS ${nvcc_folder}/..
          PATH_SUFFIXES include targets/x86_64-linux/include targets/sbsa-linux/include REQUIRED)

# Optimising the tests would cost more time than it saves.
add_compile_options(-O0)
# Libraries and executables share one precompiled header, so neither may get -fPIE.
set(CMAKE_POSITION_INDEPENDENT_CODE OFF)
add_compile_options(-fPIC)
cuspill_pch(tests ${cuspill_common_headers} <gmock/gmock.h> <gtest/gtest.h>)
target_link_libraries(cuspill_pch_tests PRIVATE GTest::gmock)

cuspill_library(test_sandbox PCH tests SOURCES support/Json.cpp support/Sandbox.cpp
                LINKS cuspill_project GTest::gmock GTest::gtest GTest::gtest_main)
target_compile_definitions(cuspill_test_sandbox PRIVATE
  CUSPILL_EXECUTABLE="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/cuspill"
  CUSPILL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
cuspill_library(test_support PCH tests SOURCES support/Oracle.cpp support/Snippets.cpp
                LINKS cuspill_test_sandbox cuspill_cli)

# One executable for the sources of one folder. Its tests have the folder's name as their label.
function(cuspill_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder}_tests ${sources})
  target_link_libraries(${folder}_tests PRIVATE ${ARGN})
  target_precompile_headers(${folder}_tests REUSE_FROM cuspill_pch_tests)
  set_target_properties(${folder}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  gtest_discover_tests(${folder}_tests TEST_PREFIX ${folder}. DISCOVERY_TIMEOUT 60
                       PROPERTIES TIMEOUT 900 LABELS ${folder})
endfunction()

# The unit tests start no compiler, and need neither the executables nor any other tool.
cuspill_tests(unit cuspill_test_sandbox cuspill_commands)
set_source_files_properties(unit/OccupancyTest.cpp PROPERTIES
                            COMPILE_OPTIONS "-idirafter;${CUSPILL_OCCUPANCY_FOLDER}")
get_property(components GLOBAL PROPERTY CUSPILL_COMPONENTS)
list(JOIN components "," components)
set_source_files_properties(unit/StructureTest.cpp PROPERTIES
                            COMPILE_DEFINITIONS "CUSPILL_COMPONENTS=\"${components}\"")

foreach(folder checks toolchain e2e gate binaries advise bench editor review)
  cuspill_tests(${folder} cuspill_test_support)
  add_dependencies(${folder}_tests cuspill-tidy)
endforeach()
target_link_libraries(bench_tests PRIVATE cuspill_bench)
add_dependencies(bench_tests cuspill-bench)
file(GLOB binaries_sources binaries/*.cpp)
set_source_files_properties(e2e/SetUpTest.cpp e2e/VerboseTest.cpp review/CMakeTest.cpp
                            ${binaries_sources} PROPERTIES COMPILE_DEFINITIONS
  "CUSPILL_BINARY_DIR=\"${PROJECT_BINARY_DIR}\";CUSPILL_CMAKE=\"${CMAKE_COMMAND}\";CUSPILL_CTEST=\"${CMAKE_CTEST_COMMAND}\"")

# The wheel and the tarball can be made only from conda-forge's LLVM.
cmake_path(GET llvm_libdir PARENT_PATH llvm_prefix)
if(EXISTS ${llvm_prefix}/conda-meta)
  add_dependencies(review_tests portable)
  set_source_files_properties(review/PackageTest.cpp PROPERTIES COMPILE_DEFINITIONS
    "CUSPILL_BINARY_DIR=\"${PROJECT_BINARY_DIR}\";CUSPILL_ENVIRONMENT=\"${llvm_prefix}\"")
else()
  set_source_files_properties(review/PackageTest.cpp PROPERTIES HEADER_FILE_ONLY ON)
endif()

cuspill_library(fuzz SOURCES fuzz/Readers.cpp LINKS cuspill_commands PCH tests)
if(CUSPILL_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  add_executable(cuspill-fuzz $<TARGET_OBJECTS:cuspill_fuzz>)
  target_link_libraries(cuspill-fuzz PRIVATE cuspill_commands -fsanitize=fuzzer)
endif()
