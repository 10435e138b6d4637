# The target `portable`: the cuspill of the wheel and the tarball, in build/packaged. It is the usual
# objects and clang-tidy, linked with only those parts of LLVM's static libraries that they use.
# packaging/portable adds the few shared libraries that remain.

file(GLOB archives ${llvm_libdir}/libLLVM*.a ${llvm_libdir}/libclang*.a)
# Toolchain.cpp is compiled again, without the path of this machine's nvcc.
add_executable(portable EXCLUDE_FROM_ALL analyzer/cli/PortableMain.cpp analyzer/tidy/ModuleMain.cpp
  analyzer/project/Toolchain.cpp)
target_include_directories(portable PRIVATE analyzer .)
target_include_directories(portable SYSTEM PRIVATE ${llvm_includedir})

# Naming the components' files leaves out the shared LLVM that their targets link to.
get_property(rows GLOBAL PROPERTY CUSPILL_COMPONENTS)
list(TRANSFORM rows REPLACE " .*" "" OUTPUT_VARIABLE components)
foreach(component IN LISTS components)
  list(APPEND archives $<TARGET_FILE:cuspill_${component}>)
  add_dependencies(portable cuspill_${component})
endforeach()
add_dependencies(portable cuspill-tidy cuspill-time)
target_link_directories(portable PRIVATE ${llvm_libdir})
target_link_libraries(portable PRIVATE -Wl,--start-group ${archives} -l:libarchive.a -Wl,--end-group
  -Wl,--as-needed yaml-cpp::yaml-cpp -l:libz.so.1 -l:liblzma.so.5 zstd lz4 bz2 crypto iconv
  Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(portable PRIVATE -s -Wl,--gc-sections)
set_target_properties(portable PROPERTIES OUTPUT_NAME cuspill
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/packaged)
