#include "commands/Commands.h"

#include "commands/ChosenKernels.h"
#include "report/Explanation.h"

namespace cuspill {

ExitStatus runExplain(const Context &context, const Invocation &invocation) {
  CheckRequest request = invocation.request;
  const bool json = invocation.output.main.format->name == "json";
  request.depth.explains = request.kernel.empty() ? "*" : request.kernel;
  // The short page needs nothing that `check` has not cached, apart from the SASS.
  if (invocation.explainAll || json) {
    request.depth.detail = EstimateDetail::Profile;
    request.depth.liftCapsOf = request.depth.explains;
  }
  auto report = checkChosenKernels(context, request);
  if (!report)
    return complain(report.takeError());
  OutputOptions output = invocation.output;
  output.failOn = Level::Off;
  const auto printText = invocation.explainAll ? printFullExplainText : printExplainText;
  return render(*report, output, json ? printExplainJson : printText);
}

} // namespace cuspill
