cuspill_library(checks
  SOURCES ArchRegression.cpp LaunchBounds.cpp LaunchFailure.cpp LocalArray.cpp NoinlineCall.cpp
          OccupancyCliff.cpp ParameterCopy.cpp PreciseMath.cpp RegisterSpill.cpp Regression.cpp
          ToolkitRegression.cpp UnrolledLoop.cpp WideIndex.cpp
          Contrast.cpp Outcomes.cpp Rules.cpp Wording.cpp
  USES cuspill_target)
add_subdirectory(tidy)
