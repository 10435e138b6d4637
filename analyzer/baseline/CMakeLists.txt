cuspill_library(baseline SOURCES BaselineFile.cpp Compare.cpp Git.cpp Identity.cpp Records.cpp Revision.cpp
                USES cuspill_target)
