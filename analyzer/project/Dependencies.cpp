#include "project/Dependencies.h"

#include "support/SourceSummary.h"

namespace cuspill {

namespace {

Strings eachIn(const std::set<std::string> &folders, const std::set<std::string> &names) {
  Strings paths;
  for (const std::string &folder : folders)
    for (const std::string &name : names)
      if (!name.empty())
        paths.push_back(joinPath(folder, name));
  return paths;
}

} // namespace

std::set<unsigned> Dependencies::watchedBy(PathResolver &resolver) const {
  std::set<unsigned> watched;
  for (const std::string &path : llvm::concat<const std::string>(read, probed))
    if (const auto &found = resolver.resolve(path); found.kind != PathResolver::Kind::Folder)
      watched.insert(found.watched.begin(), found.watched.end());
  // A rival that exists and was not read is hidden by another file. One that is gone may have been
  // the file that hid it.
  for (const std::string &path : rivals)
    if (const auto &found = resolver.resolve(path); found.kind == PathResolver::Kind::Missing)
      for (const unsigned at : found.watched)
        if (resolver.watchesPathToFile(at))
          watched.insert(at);
  return watched;
}

Dependencies dependenciesFrom(const Job &job, Strings read) {
  Strings standard = job.toolchain.includeFolders;
  llvm::append_range(standard, job.toolchain.hostIncludeFolders);
  std::set<std::string> searched(standard.begin(), standard.end());
  std::set<std::string> names;
  for (const PathOption &option : job.command.paths)
    (option.flag == "-include" ? names : searched).insert(option.path);

  Dependencies result;
  std::set<std::string> folders = searched;
  folders.insert(job.command.folder);
  std::set<std::string> probed;
  for (const std::string &file : read) {
    const auto summary = summaryOfSource(file);
    if (!summary)
      continue;
    for (const std::string &folder : searched)
      if (isWithin(file, folder))
        names.insert(relativeTo(file, folder));
    const bool library =
        llvm::any_of(standard, [&](StringRef folder) { return isWithin(file, folder); });
    probed.insert(summary->probed.begin(), summary->probed.end());
    if (library)
      continue;
    result.complete &= !llvm::is_contained(summary->probed, "");
    result.pinnedToRoot |= includesFromRoot(file, job.paths.root);
    folders.insert(parentOf(file));
    for (const IncludeLine &include : summary->includes)
      names.insert(include.name);
  }
  result.read = std::move(read);
  result.probed = eachIn(folders, probed);
  result.rivals = eachIn(folders, names);
  return result;
}

} // namespace cuspill
