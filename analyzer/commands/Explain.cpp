#include "commands/Commands.h"

#include "commands/ChosenKernels.h"
#include "report/Explanation.h"

namespace cuspill {

ExitStatus runExplain(const Context &context, const Invocation &invocation) {
  CheckRequest request = invocation.request;
  request.depth.liftCapsOf = request.kernel.empty() ? "*" : request.kernel;
  auto report = checkChosenKernels(context, request);
  if (!report)
    return complain(report.takeError());
  OutputOptions output = invocation.output;
  output.failOn = Level::Off;
  return render(*report, output,
                output.main.format->name == "json" ? printExplainJson : printExplainText);
}

} // namespace cuspill
