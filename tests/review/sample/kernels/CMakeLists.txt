# One source of each kind that a target can have.
add_custom_command(OUTPUT generated.cu DEPENDS generated.cu.in
  COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/generated.cu.in generated.cu VERBATIM)
add_library(kernels OBJECT smooth.cu as_cuda.cpp generated.cu tile.h
                           "$<$<BOOL:ON>:chosen.cu>" "$<$<BOOL:OFF>:absent.cu;also_absent.cu>")
add_library(sample::kernels ALIAS kernels)
set_source_files_properties(as_cuda.cpp PROPERTIES LANGUAGE CUDA)
target_compile_definitions(kernels PRIVATE THREADS=1024)
