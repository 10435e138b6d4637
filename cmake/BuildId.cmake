# Writes the source of buildId(): cmake -DROOT=... -DLLVM=VERSION -DOUTPUT=FILE -P BuildId.cmake

file(GLOB_RECURSE sources RELATIVE ${ROOT} ${ROOT}/analyzer/* ${ROOT}/checks/*)
set(manifest "LLVM ${LLVM}\n")
foreach(source IN LISTS sources)
  file(SHA256 ${ROOT}/${source} hash)
  string(APPEND manifest "${hash} ${source}\n")
endforeach()
string(SHA256 id "${manifest}")
string(SUBSTRING ${id} 0 16 id)
file(CONFIGURE OUTPUT ${OUTPUT} @ONLY CONTENT [[
#include "support/BuildId.h"

const char *cuspill::buildId() { return "@id@"; }
]])
