# The CMake package that other projects find, with this build folder in CMAKE_PREFIX_PATH.
include(CMakePackageConfigHelpers)

set(package ${PROJECT_BINARY_DIR}/lib/cmake/cuspill)
export(TARGETS cuspill NAMESPACE cuspill:: FILE ${package}/cuspillTargets.cmake)
write_basic_package_version_file(${package}/cuspillConfigVersion.cmake
                                 COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
foreach(file cuspillConfig.cmake CuspillCheck.cmake)
  configure_file(${file} ${package}/${file} COPYONLY)
endforeach()
