cuspill_library(driver
  SOURCES Against.cpp Analysis.cpp Commit.cpp CrossCheck.cpp Driver.cpp EstimateCache.cpp
          EstimateRequest.cpp
          EstimateService.cpp FileCheck.cpp Findings.cpp IncludeScan.cpp
          Includers.cpp Inputs.cpp Installation.cpp Nolint.cpp Planner.cpp Project.cpp Relocation.cpp
          Selection.cpp Translation.cpp WorkerPool.cpp
  USES cuspill_baseline cuspill_checks cuspill_config cuspill_estimate cuspill_measure)
set_source_files_properties(Installation.cpp PROPERTIES
  COMPILE_DEFINITIONS "CUSPILL_CLANG_RESOURCE_DIR=\"${CUSPILL_CLANG_RESOURCE_DIR}\"")
