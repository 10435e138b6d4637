cuspill_library(driver
  SOURCES Advice.cpp Against.cpp Analysis.cpp Anchors.cpp Commit.cpp CrossCheck.cpp Driver.cpp
          EstimateCache.cpp EstimateRequest.cpp EstimateService.cpp FileCheck.cpp Findings.cpp
          IncludeScan.cpp Includers.cpp Inputs.cpp Installation.cpp Launcher.cpp Nolint.cpp
          Planner.cpp Project.cpp Relocation.cpp Selection.cpp Shards.cpp Translation.cpp
          WorkerPool.cpp
  USES cuspill_advise cuspill_baseline cuspill_checks cuspill_config cuspill_estimate cuspill_measure)
