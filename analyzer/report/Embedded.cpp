#include "report/Embedded.h"

namespace cuspill {

StringRef embeddedFile(StringRef name) {
  static constexpr std::pair<StringRef, StringRef> files[] = {
#include "Embedded.inc"
  };
  for (const auto &[file, text] : files)
    if (file == name)
      return text;
  return "";
}

} // namespace cuspill
