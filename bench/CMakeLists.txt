cuspill_library(bench
  SOURCES Binaries.cpp Causes.cpp Collect.cpp KnownAnswers.cpp LargeProject.cpp Plot.cpp
          Projects.cpp Samples.cpp Scaling.cpp Score.cpp Speed.cpp SpillCoverage.cpp Timing.cpp
  LINKS cuspill_cli)
target_compile_definitions(cuspill_bench PRIVATE CUSPILL_CLANG="${llvm_bindir}/clang++")

add_executable(cuspill-bench Main.cpp)
target_link_libraries(cuspill-bench PRIVATE cuspill_bench)
add_dependencies(cuspill-bench cuspill)
