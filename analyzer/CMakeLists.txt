# The dependency table. Every component may also use model and support.
cuspill_component(support LINKS yaml-cpp::yaml-cpp ${CUSPILL_LIBCLANG})
cuspill_component(model USES support)
cuspill_component(gpu)
cuspill_component(vcs)
cuspill_component(binary)
cuspill_component(artifacts LINKS cuspill_unpackers)
cuspill_component(launches PCH ast)
cuspill_component(frontend USES launches PCH ast)
cuspill_component(project USES gpu)
cuspill_component(pressure USES gpu PCH ir)
cuspill_component(rewrite USES frontend launches PCH ast)
cuspill_component(compile USES project vcs)
cuspill_component(worker USES frontend pressure rewrite project)
cuspill_component(engine USES artifacts compile binary worker project vcs gpu)
cuspill_component(baseline USES gpu)
cuspill_component(checks USES gpu FOLDER ${PROJECT_SOURCE_DIR}/checks)
cuspill_component(suggest USES engine compile project baseline checks vcs gpu)
cuspill_component(timing)
cuspill_component(report USES checks gpu)
cuspill_component(commands USES gpu vcs artifacts binary project compile worker engine baseline
                                checks suggest timing report)
cuspill_component(lsp USES commands report)
cuspill_component(cli USES commands report checks lsp)
cuspill_component(tidy USES commands checks LINKS ${CMAKE_DL_LIBS})

# The build id changes with any source, so it is a generated file of its own.
file(GLOB_RECURSE all_sources CONFIGURE_DEPENDS * ${PROJECT_SOURCE_DIR}/checks/*)
set(build_id ${CMAKE_CURRENT_BINARY_DIR}/BuildId.cpp)
add_custom_command(OUTPUT ${build_id} DEPENDS ${all_sources} VERBATIM COMMENT "Hashing the sources"
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DLLVM=${llvm_version} -DOUTPUT=${build_id}
          -P ${PROJECT_SOURCE_DIR}/cmake/BuildId.cmake)
target_sources(cuspill_support PRIVATE ${build_id})

if(CUSPILL_NVCC)
  set_source_files_properties(project/Toolchain.cpp PROPERTIES
                              COMPILE_DEFINITIONS "CUSPILL_FALLBACK_NVCC=\"${CUSPILL_NVCC}\"")
endif()
foreach(component report commands lsp cli)
  target_compile_definitions(cuspill_${component} PRIVATE CUSPILL_VERSION="${PROJECT_VERSION}")
endforeach()

# The checks' pages and the parts of the HTML report, as rows of the table in report/Embedded.cpp.
file(GLOB embedded CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/checks/cuspill-*.md report/page/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${embedded})
set(rows "")
foreach(path IN LISTS embedded)
  cmake_path(GET path FILENAME name)
  file(READ ${path} text)
  string(APPEND rows "{\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(CONFIGURE OUTPUT Embedded.inc CONTENT "@rows@" @ONLY)
target_include_directories(cuspill_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# The executable finds the shims at ../share/cuspill/shims.
foreach(shim cuspill_nvcc.h cuda-12.0/crt/device_functions.hpp cuda-13.2/cuda/std/string_view
             fallback/curand_mtgp32_kernel.h)
  configure_file(frontend/shims/${shim} ${PROJECT_BINARY_DIR}/share/cuspill/shims/${shim} COPYONLY)
endforeach()
install(DIRECTORY frontend/shims DESTINATION share/cuspill)

# It finds Clang's own headers at ../share/cuspill/clang.
file(CREATE_LINK ${CUSPILL_CLANG_RESOURCE_DIR} ${PROJECT_BINARY_DIR}/share/cuspill/clang SYMBOLIC)
file(REAL_PATH ${CUSPILL_CLANG_RESOURCE_DIR}/include clang_headers)
# OpenMP's may be links to another package's files; the host compiler has its own.
install(DIRECTORY ${clang_headers}/ DESTINATION share/cuspill/clang/include PATTERN omp*.h EXCLUDE)

add_executable(cuspill cli/Main.cpp)
target_link_libraries(cuspill PRIVATE cuspill_cli)
install(TARGETS cuspill EXPORT cuspill DESTINATION bin)

set(completions ${PROJECT_BINARY_DIR}/share)
add_custom_command(TARGET cuspill POST_BUILD VERBATIM
  COMMAND cuspill completion bash > ${completions}/cuspill.bash
  COMMAND cuspill completion fish > ${completions}/cuspill.fish)
install(FILES ${completions}/cuspill.bash DESTINATION share/bash-completion/completions RENAME cuspill)
install(FILES ${completions}/cuspill.fish DESTINATION share/fish/vendor_completions.d)

# The library that is injected into the user's program. It needs only the C library, and
# timing/Recorder.cpp holds its bytes.
add_library(cuspill_recorder MODULE timing/RecorderMain.cpp)
target_include_directories(cuspill_recorder PRIVATE .)
target_compile_options(cuspill_recorder PRIVATE -fno-exceptions -fvisibility=hidden)
target_link_libraries(cuspill_recorder PRIVATE ${CMAKE_DL_LIBS})
target_link_options(cuspill_recorder PRIVATE -static-libstdc++ -static-libgcc -s)
add_custom_command(TARGET cuspill_recorder POST_BUILD VERBATIM
  COMMAND ${CMAKE_COMMAND} -DFILE=$<TARGET_FILE:cuspill_recorder> -P ${PROJECT_SOURCE_DIR}/cmake/RemoveRpath.cmake)
set(recorder ${CMAKE_CURRENT_BINARY_DIR}/libcuspill_recorder.so)
set_source_files_properties(timing/Recorder.cpp PROPERTIES OBJECT_DEPENDS ${recorder}
                            COMPILE_DEFINITIONS "CUSPILL_RECORDER=\"${recorder}\"")
add_dependencies(cuspill_timing cuspill_recorder)

# It runs where no LLVM is installed. So it takes the components' archives without what they link
# to, and the few parts of LLVM and of the C++ library that it needs are linked in.
add_executable(cuspill-time timing/TimeMain.cpp)
target_include_directories(cuspill-time PRIVATE .)
target_include_directories(cuspill-time SYSTEM PRIVATE ${llvm_includedir})
target_compile_definitions(cuspill-time PRIVATE CUSPILL_VERSION="${PROJECT_VERSION}")
foreach(component timing model support)
  target_link_libraries(cuspill-time PRIVATE $<TARGET_FILE:cuspill_${component}>)
  add_dependencies(cuspill-time cuspill_${component})
endforeach()
target_link_libraries(cuspill-time PRIVATE ${CUSPILL_STATIC_LLVMSupport} ${CUSPILL_STATIC_LLVMDemangle}
                      Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(cuspill-time PRIVATE -static-libstdc++ -static-libgcc -Wl,--gc-sections)
install(TARGETS cuspill-time DESTINATION bin)

# clang-tidy itself has the symbols of its classes, so the module is linked without them.
add_library(cuspill_tidy_module MODULE tidy/ModuleMain.cpp)
target_link_libraries(cuspill_tidy_module PRIVATE cuspill_tidy)
set_target_properties(cuspill_tidy_module PROPERTIES OUTPUT_NAME cuspill-tidy
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_dependencies(cuspill_tidy_module cuspill)
install(TARGETS cuspill_tidy_module DESTINATION lib)

add_executable(cuspill-tidy cli/TidyMain.cpp)
target_link_libraries(cuspill-tidy PRIVATE cuspill_commands)
target_compile_definitions(cuspill-tidy PRIVATE
  CUSPILL_CLANG_TIDY="$<$<BOOL:${CUSPILL_CLANG_TIDY}>:${CUSPILL_CLANG_TIDY}>")
add_dependencies(cuspill-tidy cuspill_tidy_module cuspill-time)
install(TARGETS cuspill-tidy DESTINATION bin)
