cuspill_library(cli SOURCES Advise.cpp Arguments.cpp Commands.cpp Delivery.cpp Doctor.cpp Help.cpp
                            Init.cpp Progress.cpp Vocabulary.cpp
                USES cuspill_driver cuspill_lsp cuspill_report)
target_compile_definitions(cuspill_cli PRIVATE CUSPILL_VERSION="${PROJECT_VERSION}")

add_executable(cuspill Main.cpp)
target_link_libraries(cuspill PRIVATE cuspill_cli)

add_executable(cuspill-tidy TidyMain.cpp)
target_link_libraries(cuspill-tidy PRIVATE cuspill_driver cuspill_report)
target_compile_definitions(cuspill-tidy PRIVATE
  CUSPILL_CLANG_TIDY="$<$<BOOL:${CUSPILL_CLANG_TIDY}>:${CUSPILL_CLANG_TIDY}>")
add_dependencies(cuspill-tidy cuspill_tidy_module)

install(TARGETS cuspill EXPORT cuspill DESTINATION bin)
install(TARGETS cuspill-tidy DESTINATION bin)

set(completions ${PROJECT_BINARY_DIR}/share)
add_custom_command(TARGET cuspill POST_BUILD VERBATIM
  COMMAND cuspill completion bash > ${completions}/cuspill.bash
  COMMAND cuspill completion fish > ${completions}/cuspill.fish)
install(FILES ${completions}/cuspill.bash DESTINATION share/bash-completion/completions RENAME cuspill)
install(FILES ${completions}/cuspill.fish DESTINATION share/fish/vendor_completions.d)
