cuspill_library(config SOURCES Config.cpp USES cuspill_model)
