cuspill_library(advise SOURCES Candidates.cpp CapRewrites.cpp Patch.cpp Search.cpp Trial.cpp
                USES cuspill_measure cuspill_target)
