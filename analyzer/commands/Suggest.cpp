#include "commands/Commands.h"

#include "commands/ChosenKernels.h"
#include "report/Json.h"
#include "report/SuggestionText.h"
#include "suggest/Apply.h"
#include "support/Archive.h"

namespace cuspill {

namespace {

/// A number must still stand for the suggestion that the user was last shown under it.
Error expectAsListed(const Report &report, const Invocation &invocation, const Cache &cache) {
  const Selection &selection = invocation.request.selection;
  Strings now;
  for (const Suggestion &suggestion : *report.suggestions) {
    Strings parts{suggestion.rewrite.fix.title, suggestion.patch};
    llvm::append_range(parts, llvm::make_second_range(suggestion.digests));
    now.push_back(digest(parts));
  }
  Strings question{"listing", invocation.request.kernel, selection.database.path};
  for (const std::string &path : selection.paths)
    question.push_back(resolvePath(path));
  const Strings listed = unpack<Strings>(cache.get(digest(question)).value_or("")).value_or(now);
  cache.put(digest(question), pack(now));
  for (const unsigned number : invocation.apply.value_or(std::vector<unsigned>()))
    if (number <= now.size() && (number > listed.size() || listed[number - 1] != now[number - 1]))
      return failure("suggestion {0} is not the one that was listed, since a file or an option has "
                     "changed, so nothing is applied; choose again from this list",
                     number);
  return Error::success();
}

ExitStatus makeChanges(const Report &report, const std::vector<unsigned> &chosen) {
  auto numbers = applySuggestions(*report.suggestions, report.root, chosen);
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

ExitStatus runSuggest(const Context &context, const Invocation &invocation) {
  CheckRequest request = invocation.request;
  request.suggest = request.suggest.value_or(SearchGoal{});
  request.searchIsRequired = true;
  // A change may harm any kernel of the source.
  request.selection.scope = KernelScope::WholeSources;
  auto report = checkChosenKernels(context, request);
  if (!report)
    return complain(report.takeError());

  OutputOptions output = invocation.output;
  output.failOn = Level::Off;
  const StringRef format = output.main.format->name;
  const auto print = format == "json" ? printSuggestionsJson : printSuggestions;
  const ExitStatus status = render(*report, output, format == "sarif" ? nullptr : print);
  llvm::outs().flush();
  if (pendingSignal() != 0)
    return Trouble;
  if (Error error = expectAsListed(*report, invocation, context.cache))
    return complain(std::move(error));
  return invocation.apply ? std::max(status, makeChanges(*report, *invocation.apply)) : status;
}

} // namespace cuspill
