cuspill_library(driver
  SOURCES Against.cpp Analysis.cpp CrossCheck.cpp Driver.cpp EstimateRequest.cpp EstimateWorker.cpp
          Findings.cpp Installation.cpp Nolint.cpp Planner.cpp Project.cpp Selection.cpp
  USES cuspill_baseline cuspill_checks cuspill_config cuspill_estimate cuspill_measure)
set_source_files_properties(Installation.cpp PROPERTIES
  COMPILE_DEFINITIONS "CUSPILL_CLANG_RESOURCE_DIR=\"${CUSPILL_CLANG_RESOURCE_DIR}\"")
