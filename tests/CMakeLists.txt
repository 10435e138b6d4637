find_package(GTest REQUIRED)
include(GoogleTest)

# The oracle for occupancy is the toolkit's own header.
cmake_path(GET CUSPILL_NVCC PARENT_PATH nvcc_folder)
find_path(CUSPILL_OCCUPANCY_FOLDER cuda_occupancy.h HINTS ${nvcc_folder}/..
          PATH_SUFFIXES include targets/x86_64-linux/include targets/sbsa-linux/include REQUIRED)

# Optimising the tests would cost more time than it saves.
add_compile_options(-O0)
cuspill_pch(tests ${cuspill_common_headers} <gmock/gmock.h> <gtest/gtest.h>)
target_link_libraries(cuspill_pch_tests PRIVATE GTest::gmock)

cuspill_library(test_support PCH tests SOURCES support/Json.cpp support/Oracle.cpp support/Sandbox.cpp
                                     support/Snippets.cpp
                LINKS cuspill_cli GTest::gmock GTest::gtest GTest::gtest_main)
target_compile_definitions(cuspill_test_support PRIVATE
  CUSPILL_EXECUTABLE="$<TARGET_FILE:cuspill>" CUSPILL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

function(cuspill_tests folder)
  list(TRANSFORM ARGN PREPEND ${folder}/)
  add_executable(${folder}_tests ${ARGN})
  target_link_libraries(${folder}_tests PRIVATE cuspill_test_support)
  target_precompile_headers(${folder}_tests REUSE_FROM cuspill_pch_tests)
  set_target_properties(${folder}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(${folder}_tests cuspill-tidy)
  gtest_discover_tests(${folder}_tests TEST_PREFIX ${folder}. DISCOVERY_TIMEOUT 60
                       PROPERTIES TIMEOUT 900)
endfunction()

cuspill_tests(unit BaselineTest.cpp CommandTest.cpp ConfigTest.cpp NamesTest.cpp OccupancyTest.cpp
                   PropertyTest.cpp ReadersTest.cpp SupportTest.cpp)
set_source_files_properties(unit/OccupancyTest.cpp PROPERTIES
                            COMPILE_OPTIONS "-isystem;${CUSPILL_OCCUPANCY_FOLDER}")
cuspill_tests(checks CausesTest.cpp FixesTest.cpp LimitsTest.cpp MemoryTest.cpp SpillTest.cpp)
cuspill_tests(toolchain ClangTest.cpp OldestToolkitTest.cpp PtxasTest.cpp)
cuspill_tests(e2e AgainstTest.cpp BadInputTest.cpp BaselineTest.cpp BuildsTest.cpp CacheTest.cpp
                  CheckTest.cpp DocsTest.cpp LaunchTest.cpp LibrariesTest.cpp OrdinaryFilesTest.cpp
                  SelectionTest.cpp SetUpTest.cpp ShardTest.cpp TargetsTest.cpp)
cuspill_tests(advise ExplainTest.cpp SuggestTest.cpp)
cuspill_tests(bench AccuracyTest.cpp)
target_link_libraries(bench_tests PRIVATE cuspill_bench)
add_dependencies(bench_tests cuspill-bench)
cuspill_tests(editor Client.cpp EditorsTest.cpp ServerTest.cpp TidyTest.cpp)
cuspill_tests(review ActionTest.cpp CMakeTest.cpp GitlabTest.cpp HookTest.cpp HtmlTest.cpp
                     MarkdownTest.cpp OutputsTest.cpp Runner.cpp Samples.cpp SarifTest.cpp)
set_source_files_properties(e2e/SetUpTest.cpp review/CMakeTest.cpp PROPERTIES COMPILE_DEFINITIONS
  "CUSPILL_BINARY_DIR=\"${PROJECT_BINARY_DIR}\";CUSPILL_CMAKE=\"${CMAKE_COMMAND}\";CUSPILL_CTEST=\"${CMAKE_CTEST_COMMAND}\"")

cuspill_library(fuzz SOURCES fuzz/Readers.cpp LINKS cuspill_commands PCH tests)
if(CUSPILL_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  add_executable(cuspill-fuzz $<TARGET_OBJECTS:cuspill_fuzz>)
  target_link_libraries(cuspill-fuzz PRIVATE cuspill_commands -fsanitize=fuzzer)
endif()
