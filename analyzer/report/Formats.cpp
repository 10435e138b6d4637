#include "report/Formats.h"

#include "report/Gitlab.h"
#include "report/Html.h"
#include "report/Json.h"
#include "report/Markdown.h"
#include "report/Sarif.h"
#include "report/Text.h"

namespace cuspill {

llvm::ArrayRef<Format> formats() {
  static constexpr Format table[] = {{"text", printText},         {"json", printJson},
                                     {"sarif", printSarif},       {"gitlab", printGitlab},
                                     {"markdown", printMarkdown}, {"html", printHtml}};
  return table;
}

} // namespace cuspill
