# Defines the executable cuspill::cuspill and the function cuspill_check.
if(CMAKE_VERSION VERSION_LESS 3.22)
  set(cuspill_FOUND FALSE)
  set(cuspill_NOT_FOUND_MESSAGE "cuspill's package needs CMake 3.22 or later")
  return()
endif()
include("${CMAKE_CURRENT_LIST_DIR}/cuspillTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/CuspillCheck.cmake")
