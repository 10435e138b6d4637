# What is installed beside the programs, and the Debian package that `cpack` makes.

install(DIRECTORY docs examples integration DESTINATION share/doc/cuspill USE_SOURCE_PERMISSIONS
        PATTERN CMakeLists.txt EXCLUDE PATTERN node_modules EXCLUDE)
install(FILES README.md DESTINATION share/doc/cuspill)
install(FILES integration/cuspill.schema.json DESTINATION share/cuspill)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The cuspill project" CACHE STRING "The package's maintainer")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-tidy-22, g++")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "git, cuda-nvdisasm-13-2 | cuda-nvdisasm-13-0 | cuda-nvdisasm-12-8 | nvidia-cuda-toolkit")
set(CPACK_SOURCE_GENERATOR "")
include(CPack)
