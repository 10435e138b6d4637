#include "cli/Delivery.h"
#include "commands/Check.h"
#include "report/Explanation.h"
#include "report/Json.h"
#include "report/SuggestionText.h"
#include "suggest/Suggest.h"
#include "support/Archive.h"

#include <llvm/ADT/StringExtras.h>

namespace cuspill {
namespace {

/// Both commands are about kernels as they are, whatever a baseline has accepted.
Report analyse(Arguments &arguments) {
  arguments.run.detailed = true;
  arguments.run.configuredBaseline = false;
  arguments.failOn = Level::Off;
  return withProgress(arguments.run, check);
}

Error keepChosen(Report &report, const RunOptions &options) {
  std::set<std::string> names;
  for (const Kernel &kernel : report.kernels)
    names.insert(StringRef(options.kernel).contains('<') ? shortened(kernel.id.name)
                                                         : unqualifiedName(kernel.id.name));
  llvm::erase_if(report.kernels, [&](const Kernel &kernel) { return !isChosen(kernel, options); });
  if (!report.kernels.empty() || statusOf(report, Level::Off) == Trouble || pendingSignal() != 0)
    return Error::success();
  if (names.empty())
    return failure("there is no kernel in it; a template needs a source that instantiates it");
  return failure("no kernel is called '{0}'{1}", options.kernel,
                 suggestion(options.kernel, Strings(names.begin(), names.end())));
}

/// A number means what the user was last shown under it.
Error expectAsListed(const Report &report, const Arguments &arguments) {
  const RunOptions &options = arguments.run;
  Strings now;
  for (const Suggestion &suggestion : *report.suggestions) {
    Strings parts{suggestion.rewrite.fix.title, suggestion.patch};
    llvm::append_range(parts, llvm::make_second_range(suggestion.digests));
    now.push_back(digest(parts));
  }
  Strings question{"listing", options.kernel, options.database};
  for (const std::string &path : options.paths)
    question.push_back(resolvePath(path));
  const Cache cache(options.cacheFolder);
  const Strings listed = unpack<Strings>(cache.get(digest(question)).value_or("")).value_or(now);
  cache.put(digest(question), pack(now));
  for (const unsigned number : arguments.apply.value_or(std::vector<unsigned>()))
    if (number <= now.size() && (number > listed.size() || listed[number - 1] != now[number - 1]))
      return failure("suggestion {0} is not the one that was listed, since a file or an option has "
                     "changed, so nothing is applied; choose again from this list",
                     number);
  return Error::success();
}

ExitStatus makeChanges(const Report &report, const std::vector<unsigned> &chosen) {
  auto numbers = applySuggestions(report, chosen);
  if (!numbers)
    return complain(numbers.takeError());
  for (const unsigned number : *numbers)
    llvm::errs() << printable(formatted("cuspill: applied {0}: {1}\n", number,
                                        (*report.suggestions)[number - 1].rewrite.fix.title));
  if (numbers->empty())
    llvm::errs()
        << "cuspill: nothing is applied"
        << (report.suggestions->empty()
                ? "\n"
                : ", since no edit keeps the meaning for certain; choose one with --apply=N\n");
  return Clean;
}

} // namespace

ExitStatus runExplain(Arguments arguments) {
  Report report = analyse(arguments);
  if (Error error = keepChosen(report, arguments.run))
    return complain(std::move(error));
  return deliver(report, arguments,
                 arguments.output.format->name == "json" ? printExplainJson : printExplainText);
}

ExitStatus runSuggest(Arguments arguments) {
  arguments.run.suggest = arguments.run.suggest.value_or(SearchGoal{});
  arguments.run.keepWholeUnits = true; // a change may harm any of them
  Report report = analyse(arguments);
  if (Error error = keepChosen(report, arguments.run))
    return complain(std::move(error));
  report.suggestions = std::move(report.suggestions).value_or(std::vector<Suggestion>());
  const StringRef format = arguments.output.format->name;
  const auto print = format == "json" ? printSuggestionsJson : printSuggestions;
  const ExitStatus status = deliver(report, arguments, format == "sarif" ? nullptr : print);
  llvm::outs().flush();
  if (pendingSignal() != 0)
    return Trouble;
  if (Error error = expectAsListed(report, arguments))
    return complain(std::move(error));
  return arguments.apply ? std::max(status, makeChanges(report, *arguments.apply)) : status;
}

} // namespace cuspill
