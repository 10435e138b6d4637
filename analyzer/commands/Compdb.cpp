#include "commands/Commands.h"

#include "commands/ClangCompileDatabase.h"
#include "project/Inputs.h"
#include "report/Text.h"

namespace cuspill {

ExitStatus runCompdb(const Context &context, const Invocation &invocation) {
  const Selection &selection = invocation.request.selection;
  const std::string &output = invocation.output.main.file;
  const std::string input = readInputs(context, selection).databasePath;
  if (!input.empty() && !output.empty() &&
      resolvePath(output) == resolvePath(isFolder(input) ? joinPath(input, databaseName) : input))
    return complain(failure(
        "{0} is the build's own database; write the translation to another folder", output));
  const auto [entries, report] = translateDatabase(context, selection);
  printRemarks(report, llvm::errs());
  if (entries.empty())
    return report.problems.empty()
               ? complain(failure(
                     "there is no compile database and no .cu file; name the build with -p"))
               : Trouble;
  if (output.empty())
    llvm::outs() << printDatabase(entries);
  else if (Error error = writeAtomically(output, printDatabase(entries)))
    return complain(std::move(error));
  return statusOf(report, Level::Off);
}

} // namespace cuspill
