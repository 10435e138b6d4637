#include "engine/RebaseToSnapshot.h"

#include "support/Cache.h"
#include "support/Log.h"
#include "support/SourceSummary.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

namespace cuspill {

Unit rebaseToSnapshot(Unit unit, const std::string &source, const Snapshot &snapshot,
                      const Inputs &inputs) {
  unit.source = source;
  unit.headers.clear();
  for (Job &job : unit.jobs) {
    job.command.file = joinPath(inputs.root, source);
    job.command = relocated(std::move(job.command), inputs.root, snapshot.copy);
    job.paths.root = snapshot.copy;
    job.paths.folder = job.command.folder;
    for (std::string &folder : job.paths.libraryFolders)
      if (const std::string moved = rebased(folder, inputs.root, snapshot.copy);
          std::ranges::count(job.command.paths, moved, &PathOption::path) > 0)
        folder = moved;
  }
  return withIncludesRedirected(std::move(unit), inputs.workTree, snapshot);
}

Unit withIncludesRedirected(Unit unit, const std::string &workTree, const Snapshot &snapshot) {
  const std::string &copy = snapshot.copy;
  const std::string file = resolvePath(unit.command().file);
  if (isWithin(file, copy))
    return unit;
  const std::string text = valueOrLog(readText(file), "cannot redirect includes").value_or("");
  const std::vector<StringRef> original = linesOf(text);
  Strings lines(original.begin(), original.end());
  bool redirected = false;
  for (const IncludeLine &include : includeLinesIn(text)) {
    const std::string target = resolvePath(include.name, parentOf(file));
    if (include.name.empty() || !exists(target) ||
        (!include.quoted && !include.name.starts_with("/")))
      continue;
    const std::string copied = rebased(target, workTree, copy);
    redirected |= isWithin(resolvePath(copied), copy);
    // A file that the revision lacks brings no kernels.
    lines[include.line - 1] = exists(copied) ? "#include \"" + copied + "\"" : "";
  }
  const std::string standIn = joinPath(parentOf(copy), digest({file}) + "/" + fileNameOf(file));
  if (!redirected ||
      logIfError(llvm::sys::fs::create_directories(parentOf(standIn)),
                 "cannot redirect includes") ||
      logIfError(writeAtomically(
                     standIn, formatted("#line 1 \"{0}\"\n{1}\n", file, llvm::join(lines, "\n"))),
                 "cannot redirect includes"))
    return unit;
  for (Job &job : unit.jobs)
    job.command.file = standIn;
  return unit;
}

} // namespace cuspill
