cuspill_library(lsp SOURCES Annotations.cpp Connection.cpp Diagnostics.cpp Server.cpp Workspace.cpp
                USES cuspill_driver cuspill_report cuspill_report)
target_compile_definitions(cuspill_lsp PRIVATE CUSPILL_VERSION="${PROJECT_VERSION}")
