#include "suggest/Apply.h"

#include "suggest/Patch.h"
#include "support/Cache.h"
#include "support/Files.h"

#include <llvm/Support/FileSystem.h>

#include <set>

namespace cuspill {

namespace {

bool needsNoChoice(const Suggestion &suggestion) {
  return suggestion.rewrite.effect == Effect::KeepsMeaning && suggestion.rewrite.flags.empty() &&
         (suggestion.timing ? suggestion.timing->verdict == Timing::Verdict::Faster
                            : !suggestion.isTrade);
}

double relativeTimeOf(const Suggestion &suggestion) {
  const auto &timing = suggestion.timing;
  return timing ? static_cast<double>(timing->afterNs) / static_cast<double>(timing->beforeNs) : 1;
}

} // namespace

std::vector<unsigned> safestForEach(llvm::ArrayRef<Suggestion> suggestions) {
  std::vector<unsigned> order;
  for (const auto [at, suggestion] : llvm::enumerate(suggestions))
    if (needsNoChoice(suggestion))
      order.push_back(at);
  std::ranges::stable_sort(order, {}, [&](unsigned at) { return relativeTimeOf(suggestions[at]); });

  // Each suggestion was confirmed alone, so no two may change one kernel.
  std::vector<unsigned> numbers;
  std::vector<Fix::Edit> edits;
  std::set<std::string> touched;
  for (const unsigned at : order) {
    std::vector<Fix::Edit> more = edits;
    llvm::append_range(more, suggestions[at].rewrite.fix.edits);
    std::set<std::string> kernels;
    for (const ChangedKernel &kernel : suggestions[at].changed)
      kernels.insert(kernel.before.signature);
    if (!areDisjoint(more) ||
        llvm::any_of(kernels, [&](const std::string &each) { return touched.contains(each); }))
      continue;
    touched.merge(kernels);
    edits = std::move(more);
    numbers.push_back(at + 1);
  }
  llvm::sort(numbers);
  return numbers;
}

Error applySuggestions(llvm::ArrayRef<Suggestion> all, const std::string &root,
                       llvm::ArrayRef<unsigned> numbers) {
  std::vector<Fix::Edit> edits;
  std::map<std::string, std::string> texts;
  for (const unsigned number : numbers) {
    if (number > all.size())
      return failure("there is no suggestion {0}, only {1}", number, all.size());
    const Suggestion &suggestion = all[number - 1];
    if (!suggestion.rewrite.flags.empty())
      return failure("suggestion {0} needs a compiler flag, which only the build can be given",
                     number);
    if (suggestion.timing && suggestion.timing->verdict == Timing::Verdict::Failed)
      return failure("suggestion {0} has failed when it was timed, so nothing is applied", number);
    llvm::append_range(edits, suggestion.rewrite.fix.edits);
    for (const auto &[file, expected] : suggestion.digests) {
      texts[file] = readIfPresent(joinPath(root, file)).value_or("");
      if (digest({texts[file]}) != expected)
        return failure("{0} has changed since it was compiled, so nothing is applied; run it again",
                       file);
      if (!llvm::sys::fs::can_write(joinPath(root, file)))
        return failure("{0} is read-only, so nothing is applied", file);
    }
  }
  if (!areDisjoint(edits))
    return failure("those suggestions change the same text; apply one, and run it again");
  for (const auto &[file, text] : texts)
    if (Error error = writeAtomically(joinPath(root, file), edited(text, file, edits)))
      return error;
  return Error::success();
}

} // namespace cuspill
