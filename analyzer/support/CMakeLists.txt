cuspill_library(support SOURCES Cache.cpp Files.cpp Parallel.cpp Process.cpp Text.cpp Yaml.cpp
                USES yaml-cpp::yaml-cpp)
