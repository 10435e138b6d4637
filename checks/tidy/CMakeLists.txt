# clang-tidy itself has the symbols of its classes, so the module is linked without them.
add_library(cuspill_tidy_module MODULE Check.cpp Module.cpp Options.cpp)
target_link_libraries(cuspill_tidy_module PRIVATE cuspill_driver ${CMAKE_DL_LIBS})
set_target_properties(cuspill_tidy_module PROPERTIES OUTPUT_NAME cuspill-tidy
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_dependencies(cuspill_tidy_module cuspill)
install(TARGETS cuspill_tidy_module DESTINATION lib)
