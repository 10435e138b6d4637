cuspill_library(model SOURCES Finding.cpp Kernel.cpp KernelName.cpp Location.cpp Target.cpp
                USES cuspill_support)
