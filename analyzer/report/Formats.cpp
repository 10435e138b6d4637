#include "report/Formats.h"

#include "report/Json.h"
#include "report/Text.h"

namespace cuspill {

llvm::ArrayRef<Format> formats() {
  static constexpr Format table[] = {{"text", printText}, {"json", printJson}};
  return table;
}

} // namespace cuspill
