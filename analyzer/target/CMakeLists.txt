cuspill_library(target SOURCES Architecture.cpp Occupancy.cpp RegisterCap.cpp USES cuspill_model)
