cuspill_library(support SOURCES Cache.cpp Files.cpp Helper.cpp Parallel.cpp
                                Process.cpp SourceSummary.cpp Text.cpp Yaml.cpp
                USES yaml-cpp::yaml-cpp)
