cuspill_library(cli SOURCES Arguments.cpp Commands.cpp Doctor.cpp Progress.cpp
                USES cuspill_driver cuspill_lsp cuspill_report)
target_compile_definitions(cuspill_cli PRIVATE CUSPILL_VERSION="${PROJECT_VERSION}")

add_executable(cuspill Main.cpp)
target_link_libraries(cuspill PRIVATE cuspill_cli)

add_executable(cuspill-tidy TidyMain.cpp)
target_link_libraries(cuspill-tidy PRIVATE cuspill_driver cuspill_report)
target_compile_definitions(cuspill-tidy PRIVATE CUSPILL_CLANG_TIDY="${llvm_bindir}/clang-tidy")
add_dependencies(cuspill-tidy cuspill_tidy_module)
