cuspill_library(measure
  SOURCES Assembly.cpp Compile.cpp CompileCache.cpp DeviceLink.cpp
          Measure.cpp PtxFrame.cpp PtxModule.cpp PtxasLog.cpp Recording.cpp
          SpillMarks.cpp Toolchain.cpp
  USES cuspill_command)
if(CUSPILL_NVCC)
  set_source_files_properties(Toolchain.cpp PROPERTIES
                              COMPILE_DEFINITIONS "CUSPILL_FALLBACK_NVCC=\"${CUSPILL_NVCC}\"")
endif()
set_source_files_properties(CompileCache.cpp Recording.cpp PROPERTIES
                            COMPILE_DEFINITIONS CUSPILL_VERSION="${PROJECT_VERSION}")
