#include "engine/RebaseToSnapshot.h"

#include "project/IncludeScan.h"
#include "support/Cache.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

namespace cuspill {

Unit inRevision(Unit unit, const std::string &source, const Revision &revision,
                const Inputs &inputs) {
  unit.source = source;
  unit.headers.clear();
  for (Job &job : unit.jobs) {
    job.command.file = joinPath(inputs.root, source);
    job.command = relocated(std::move(job.command), inputs.root, revision.folder());
    job.paths.root = revision.folder();
    job.paths.folder = job.command.folder;
    for (std::string &folder : job.paths.libraryFolders)
      if (const std::string moved = rebased(folder, inputs.root, revision.folder());
          std::ranges::count(job.command.paths, moved, &PathOption::path) > 0)
        folder = moved;
  }
  redirectIncludes(unit, inputs.workTree, revision.folder());
  return unit;
}

void redirectIncludes(Unit &unit, const std::string &workTree, const std::string &copy) {
  const std::string file = resolvePath(unit.command().file);
  if (isWithin(file, copy))
    return;
  const std::string text = llvm::expectedToOptional(readText(file)).value_or("");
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
  if (!redirected || llvm::sys::fs::create_directories(parentOf(standIn)) ||
      llvm::errorToBool(writeAtomically(
          standIn, formatted("#line 1 \"{0}\"\n{1}\n", file, llvm::join(lines, "\n")))))
    return;
  for (Job &job : unit.jobs)
    job.command.file = standIn;
}

} // namespace cuspill
