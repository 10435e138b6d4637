#include "suggest/Apply.h"

#include "suggest/Patch.h"
#include "support/Cache.h"
#include "support/Files.h"

#include <llvm/Support/FileSystem.h>

#include <set>

namespace cuspill {

namespace {

/// Each suggestion was measured alone, so two that affect one kernel are not applied together.
std::vector<unsigned> safestForEach(llvm::ArrayRef<Suggestion> suggestions) {
  std::vector<unsigned> numbers;
  std::vector<Fix::Edit> edits;
  std::set<KernelId> touched;
  for (const auto [at, suggestion] : llvm::enumerate(suggestions)) {
    std::vector<Fix::Edit> more = edits;
    llvm::append_range(more, suggestion.rewrite.fix.edits);
    std::vector<KernelId> kernels = suggestion.kernels;
    for (const Outcome &outcome : suggestion.sideEffects)
      kernels.push_back(outcome.kernel);
    if (suggestion.rewrite.effect != Effect::KeepsMeaning || !suggestion.rewrite.flags.empty() ||
        !areDisjoint(more) ||
        llvm::any_of(kernels, [&](const KernelId &kernel) { return touched.contains(kernel); }))
      continue;
    touched.insert(kernels.begin(), kernels.end());
    edits = std::move(more);
    numbers.push_back(at + 1);
  }
  return numbers;
}

} // namespace

Expected<std::vector<unsigned>> applySuggestions(llvm::ArrayRef<Suggestion> all,
                                                 const std::string &root,
                                                 std::vector<unsigned> numbers) {

  if (numbers.empty())
    numbers = safestForEach(all);
  std::vector<Fix::Edit> edits;
  std::map<std::string, std::string> texts;
  for (const unsigned number : numbers) {
    if (number > all.size())
      return failure("there is no suggestion {0}, only {1}", number, all.size());
    const Suggestion &suggestion = all[number - 1];
    if (!suggestion.rewrite.flags.empty())
      return failure("suggestion {0} needs a compiler flag, which only the build can be given",
                     number);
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
  return numbers;
}

} // namespace cuspill
