# The CMake package that other projects find, with this build or its installation in CMAKE_PREFIX_PATH.
include(CMakePackageConfigHelpers)

set(package ${PROJECT_BINARY_DIR}/lib/cmake/cuspill)
export(TARGETS cuspill NAMESPACE cuspill:: FILE ${package}/cuspillTargets.cmake)
write_basic_package_version_file(${package}/cuspillConfigVersion.cmake
                                 COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
foreach(file cuspillConfig.cmake CuspillCheck.cmake)
  configure_file(${file} ${package}/${file} COPYONLY)
endforeach()

install(EXPORT cuspill NAMESPACE cuspill:: FILE cuspillTargets.cmake DESTINATION lib/cmake/cuspill)
install(FILES cuspillConfig.cmake CuspillCheck.cmake ${package}/cuspillConfigVersion.cmake
        DESTINATION lib/cmake/cuspill)
