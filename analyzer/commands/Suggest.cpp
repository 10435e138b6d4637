#include "commands/Commands.h"

#include "commands/ChosenKernels.h"
#include "commands/TimeSuggestions.h"
#include "report/Json.h"
#include "report/SuggestionText.h"
#include "suggest/Apply.h"
#include "support/Archive.h"
#include "support/Log.h"

namespace cuspill {

namespace {

/// A number must still stand for the suggestion that the user was last shown under it.
Error expectAsListed(const Report &report, const Invocation &invocation, const Cache &cache) {
  const Selection &selection = invocation.request.selection;
  Strings now;
  for (const Suggestion &suggestion : *report.suggestions)
    now.push_back(identityOf(suggestion));
  Strings question{report.sweeps.empty() ? "listing" : "sweep", invocation.request.kernel,
                   selection.database.path};
  for (const std::string &path : selection.paths)
    question.push_back(resolvePath(path));
  if (!report.sweeps.empty() && now.empty()) // A sweep that is only shown has no numbers.
    return Error::success();
  const Strings listed = unpack<Strings>(cache.get(digest(question)).value_or("")).value_or(now);
  cache.put(digest(question), pack(now));
  for (const unsigned number : invocation.apply.value_or(std::vector<unsigned>()))
    if (number <= now.size() && (number > listed.size() || listed[number - 1] != now[number - 1]))
      return failure("suggestion {0} is not the one that was listed, since a file or an option has "
                     "changed, so nothing is applied; choose again from this list",
                     number);
  return Error::success();
}

ExitStatus makeChanges(const Report &report, const Invocation &invocation) {
  const std::vector<Suggestion> &suggestions = *report.suggestions;
  const std::vector<unsigned> numbers =
      invocation.apply->empty() ? safestForEach(suggestions) : *invocation.apply;
  if (Error error = applySuggestions(suggestions, report.root, numbers))
    return complain(std::move(error));
  for (const unsigned number : numbers)
    llvm::errs() << printable(formatted("cuspill: applied {0}: {1}\n", number,
                                        suggestions[number - 1].rewrite.fix.title));
  if (invocation.apply->size() > 1)
    llvm::errs()
        << "cuspill: note: each was confirmed alone; 'cuspill check' measures them together\n";
  if (!numbers.empty())
    return Clean;
  llvm::errs() << "cuspill: nothing is applied";
  if (!suggestions.empty())
    llvm::errs() << ", since no edit keeps the meaning for certain and "
                 << (invocation.timeCommand.empty() ? "is no trade" : "is faster")
                 << "; choose one with --apply=N";
  llvm::errs() << "\n";
  return Clean;
}

} // namespace

ExitStatus runSuggest(const Context &context, const Invocation &invocation) {
  CheckRequest request = invocation.request;
  request.suggest = request.suggest.value_or(SearchGoal{});
  request.searchIsRequired = true;
  const StringRef format = invocation.output.main.format->name;
  request.confirmsFixes = format == "sarif";
  if (SearchGoal::Sweeping &sweeping = request.suggest->sweeping;
      sweeping != SearchGoal::Sweeping::None &&
      (invocation.apply || !invocation.timeCommand.empty()))
    sweeping = SearchGoal::Sweeping::Confirm;
  // A change may harm any kernel of the source.
  request.selection.scope = KernelScope::WholeSources;
  auto report = checkChosenKernels(context, request);
  if (!report)
    return complain(report.takeError());

  recallFailures(context.cache, *report);
  Error untimed = invocation.timeCommand.empty()
                      ? Error::success()
                      : timeSuggestions(context, invocation.timeCommand, *report);

  OutputOptions output = invocation.output;
  output.failOn = Level::Off;
  const auto print = format == "json" ? printSuggestionsJson : printSuggestions;
  const ExitStatus status = render(*report, output, format == "sarif" ? nullptr : print);
  llvm::outs().flush();
  if (pendingSignal() != 0) {
    logIfError(std::move(untimed), "the timing has stopped");
    return Trouble;
  }
  if (Error error =
          llvm::joinErrors(std::move(untimed), expectAsListed(*report, invocation, context.cache)))
    return complain(std::move(error));
  return invocation.apply ? std::max(status, makeChanges(*report, invocation)) : status;
}

} // namespace cuspill
