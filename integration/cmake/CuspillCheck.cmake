# cuspill_check(TARGET <target> [NAME <name>] [ALL] [ARCHITECTURES <arch>...]
#               [BASELINE <file> | AGAINST <revision>] [FAIL_ON error|warning|never]
#               [REPORTS <format>=<file>...] [OPTIONS <argument>...])
#
# Adds a build target and a test, both called <target>-cuspill, that check the target's CUDA
# sources. docs/cmake.md describes the arguments.

include_guard(GLOBAL)
cmake_policy(VERSION 3.22)

# Runs when the whole project has been read, because any folder may still add sources.
function(_cuspill_collect_sources target name)
  get_target_property(sources ${target} SOURCES)
  get_target_property(source_dir ${target} SOURCE_DIR)
  get_target_property(binary_dir ${target} BINARY_DIR)
  string(GENEX_STRIP "${sources}" plain)
  set(paths "")
  set(expressions "")
  foreach(source IN LISTS sources)
    if(NOT source IN_LIST plain)
      list(APPEND expressions "${source}")
      continue()
    endif()
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${source_dir}" NORMALIZE OUTPUT_VARIABLE path)
    if(NOT EXISTS "${path}") # CMake, too, looks for a generated source in the build folder
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${binary_dir}" NORMALIZE OUTPUT_VARIABLE path)
    endif()
    get_source_file_property(language "${path}" TARGET_DIRECTORY ${target} LANGUAGE)
    get_source_file_property(included_only "${path}" TARGET_DIRECTORY ${target} HEADER_FILE_ONLY)
    if(NOT included_only AND (language STREQUAL "CUDA" OR (NOT language AND path MATCHES "\\.cu$")))
      list(APPEND paths "${path}")
    endif()
  endforeach()

  if(expressions)
    set(chosen "$<FILTER:${expressions},INCLUDE,\\.cu$>")
    set(relative "$<FILTER:${chosen},EXCLUDE,^/>")
    set(base "$<TARGET_PROPERTY:${target},SOURCE_DIR>/")
    list(APPEND paths "$<FILTER:${chosen},INCLUDE,^/>"
                      "$<$<BOOL:${relative}>:${base}$<JOIN:${relative},$<SEMICOLON>${base}>>")
  elseif(NOT paths)
    message(SEND_ERROR "cuspill_check: the target ${target} has no CUDA source")
  endif()
  set_property(TARGET ${name} PROPERTY CUSPILL_SOURCES "${paths}")
endfunction()

function(cuspill_check)
  cmake_parse_arguments(PARSE_ARGV 0 arg "ALL" "TARGET;NAME;BASELINE;AGAINST;FAIL_ON"
                        "ARCHITECTURES;REPORTS;OPTIONS")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "cuspill_check: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  elseif(DEFINED arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "cuspill_check: no value follows ${arg_KEYWORDS_MISSING_VALUES}")
  elseif(NOT TARGET "${arg_TARGET}")
    message(FATAL_ERROR "cuspill_check: TARGET must name a target, not '${arg_TARGET}'")
  elseif(DEFINED arg_BASELINE AND DEFINED arg_AGAINST)
    message(FATAL_ERROR "cuspill_check: BASELINE and AGAINST cannot be given together")
  elseif(NOT CMAKE_GENERATOR MATCHES "Makefiles|Ninja")
    message(FATAL_ERROR "cuspill_check: ${CMAKE_GENERATOR} writes no compile commands; "
                        "use a Makefile or Ninja generator")
  endif()
  get_target_property(target ${arg_TARGET} ALIASED_TARGET)
  if(NOT target)
    set(target ${arg_TARGET})
  endif()
  set(name ${target}-cuspill)
  if(DEFINED arg_NAME)
    set(name ${arg_NAME})
  endif()
  set_property(TARGET ${target} PROPERTY EXPORT_COMPILE_COMMANDS ON)

  # Given no path, cuspill would check the whole build. This one it reports as missing.
  set(sources "$<TARGET_GENEX_EVAL:${target},$<TARGET_PROPERTY:${name},CUSPILL_SOURCES>>")
  set(sources "$<FILTER:${sources},INCLUDE,.>")
  set(selection "$<IF:$<BOOL:${sources}>,${sources},any CUDA source of ${target}>"
                -p "${CMAKE_BINARY_DIR}")
  if(DEFINED arg_ARCHITECTURES)
    list(JOIN arg_ARCHITECTURES "," architectures)
    list(APPEND selection --arch "${architectures}")
  endif()

  set(check check ${selection})
  if(DEFINED arg_BASELINE)
    cmake_path(ABSOLUTE_PATH arg_BASELINE NORMALIZE)
    list(APPEND check --baseline "${arg_BASELINE}")
    add_custom_target(${name}-baseline
      COMMAND cuspill::cuspill baseline ${selection} -o "${arg_BASELINE}" ${arg_OPTIONS}
      COMMENT "Recording the kernels of ${target}" COMMAND_EXPAND_LISTS USES_TERMINAL VERBATIM)
    add_dependencies(${name}-baseline ${target})
  elseif(DEFINED arg_AGAINST)
    list(APPEND check --against "${arg_AGAINST}")
  endif()
  if(DEFINED arg_FAIL_ON)
    list(APPEND check --fail-on "${arg_FAIL_ON}")
  endif()
  foreach(report IN LISTS arg_REPORTS)
    list(APPEND check --report "${report}")
  endforeach()
  list(APPEND check ${arg_OPTIONS})

  set(all "")
  if(arg_ALL)
    set(all ALL)
  endif()
  add_custom_target(${name} ${all} COMMAND cuspill::cuspill ${check}
    COMMENT "Checking the kernels of ${target}" COMMAND_EXPAND_LISTS USES_TERMINAL VERBATIM)
  add_dependencies(${name} ${target}) # which generates the sources and headers that it needs
  add_test(NAME ${name} COMMAND cuspill::cuspill ${check} COMMAND_EXPAND_LISTS)
  set_tests_properties(${name} PROPERTIES LABELS cuspill)

  # A deferred call would read the variables only when it runs.
  cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [==[${CMAKE_SOURCE_DIR}]==]
                            CALL _cuspill_collect_sources ${target} ${name})")
endfunction()
