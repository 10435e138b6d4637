# The functions that declare cuspill's libraries, and the headers that are precompiled for them.

# ccache needs a precompiled header to be the same in each build, so it must hold no time.
add_compile_options("$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")

add_library(cuspill_options INTERFACE)
target_include_directories(cuspill_options INTERFACE ${PROJECT_SOURCE_DIR}/analyzer
                                                     ${PROJECT_SOURCE_DIR})
target_link_libraries(cuspill_options INTERFACE cuspill_llvm)

# Precompiles the headers once, for the targets that name it as their PCH. They are all from outside
# the project, so that no edit of ours rebuilds them and clang-tidy still reads each header of ours.
function(cuspill_pch name)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/pch/${name}.cpp CONTENT "")
  add_library(cuspill_pch_${name} OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/pch/${name}.cpp)
  target_link_libraries(cuspill_pch_${name} PRIVATE cuspill_options)
  target_precompile_headers(cuspill_pch_${name} PRIVATE ${ARGN})
endfunction()

set(cuspill_common_headers
  <algorithm> <array> <atomic> <chrono> <functional> <map> <memory> <mutex> <optional> <set>
  <string> <tuple> <vector>
  <llvm/ADT/MapVector.h> <llvm/ADT/StringExtras.h> <llvm/ADT/StringMap.h> <llvm/Support/Error.h>
  <llvm/Support/FileSystem.h> <llvm/Support/FormatVariadic.h> <llvm/Support/JSON.h>)
cuspill_pch(common ${cuspill_common_headers})
cuspill_pch(ir ${cuspill_common_headers} <llvm/Analysis/LoopInfo.h> <llvm/Analysis/ValueTracking.h>
  <llvm/IR/DebugInfoMetadata.h> <llvm/IR/Dominators.h> <llvm/IR/InstIterator.h>
  <llvm/IR/IntrinsicInst.h> <llvm/IR/Module.h>)
cuspill_pch(ast ${cuspill_common_headers} <clang/AST/ASTContext.h> <clang/AST/Attr.h>
  <clang/AST/DeclCXX.h> <clang/AST/ExprCXX.h> <clang/Basic/SourceManager.h> <clang/Lex/Lexer.h>)

function(cuspill_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "PCH" "SOURCES;LINKS")
  add_library(cuspill_${name} STATIC ${arg_SOURCES})
  target_link_libraries(cuspill_${name} PUBLIC cuspill_options ${arg_LINKS})
  if(NOT arg_PCH)
    set(arg_PCH common)
  endif()
  target_precompile_headers(cuspill_${name} REUSE_FROM cuspill_pch_${arg_PCH})
endfunction()

# One library for the sources of one folder, without its *Main.cpp. USES names the other components
# whose headers it may include; tests/unit/StructureTest.cpp holds it to that.
function(cuspill_component name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "FOLDER;PCH" "USES;LINKS")
  if(NOT arg_FOLDER)
    set(arg_FOLDER ${CMAKE_CURRENT_SOURCE_DIR}/${name})
  endif()
  if(NOT arg_PCH)
    set(arg_PCH common)
  endif()
  if(NOT name MATCHES "^(support|model)$")
    list(APPEND arg_USES model support)
  endif()
  file(GLOB sources CONFIGURE_DEPENDS ${arg_FOLDER}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "Main\\.cpp$")
  list(TRANSFORM arg_USES PREPEND cuspill_ OUTPUT_VARIABLE libraries)
  cuspill_library(${name} SOURCES ${sources} LINKS ${libraries} ${arg_LINKS} PCH ${arg_PCH})
  list(JOIN arg_USES " " uses)
  set_property(GLOBAL APPEND PROPERTY CUSPILL_COMPONENTS "${name} ${uses}")
endfunction()
