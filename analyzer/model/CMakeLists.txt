cuspill_library(model SOURCES Finding.cpp Kernel.cpp KernelName.cpp Location.cpp Sources.cpp Target.cpp
                USES cuspill_support)
