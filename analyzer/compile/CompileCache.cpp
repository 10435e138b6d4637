#include "compile/CompileCache.h"

#include "support/Archive.h"
#include "support/BuildId.h"
#include "support/Log.h"
#include "support/SourceSummary.h"

#include <set>

namespace cuspill {
namespace {

constexpr StringRef rootMark = "<root>";

/// A header's edit can change which files are read, so a few manifests are kept for each source.
constexpr size_t manifestsPerEntry = 4;
/// The files that one compile read. Their digests serve only to explain a miss.
struct Manifest {
  Strings files;
  Strings digests;
};
auto fields(Manifest &v) { return std::tie(v.files, v.digests); }
using Manifests = std::vector<Manifest>;

std::string digestOfFile(const std::string &path) {
  const auto summary = summaryOfSource(path);
  return summary ? summary->digest : "";
}

/// The state on disk that determines the preprocessor's output for some files: their contents, and
/// which other files exist under the names by which they are included.
class DiskState {
public:
  DiskState(const Job &job, const Strings &files) : job(job) {
    Strings searched = job.toolchain.includeFolders;
    llvm::append_range(searched, job.toolchain.hostIncludeFolders);
    const Strings standard = searched;
    for (const PathOption &option : job.command.paths)
      if (option.flag == "-include") {
        names.insert(option.path);
      } else {
        searched.push_back(option.path);
        folders.insert(option.path);
      }
    folders.insert(job.command.folder);
    for (const std::string &file : files)
      addFile(file, searched);

    for (const std::string &folder : folders)
      for (const std::string &name : names)
        addIfThere(joinPath(folder, name));
    for (const std::string &folder : standard)
      for (const std::string &name : probed)
        addIfThere(joinPath(folder, name));
  }

  std::string key() const {
    std::string all = compileKeyOf(job);
    for (const std::string &fact : facts)
      all += fact + "\n";
    return digest({"compilation", all});
  }

  bool isOlderThan(int64_t start) const { return complete && lastChange < start; }

private:
  void addFile(const std::string &file, const Strings &searched) {
    const auto summary = summaryOfSource(file);
    facts.insert(rebased(file, job.paths.root, rootMark) + " " + (summary ? summary->digest : ""));
    if (!summary)
      return;
    lastChange = std::max(lastChange, summary->time);
    for (const std::string &folder : searched)
      if (isWithin(file, folder))
        names.insert(relativeTo(file, folder));
    const bool library =
        llvm::any_of(llvm::concat<const std::string>(job.toolchain.includeFolders,
                                                     job.toolchain.hostIncludeFolders),
                     [&](StringRef folder) { return isWithin(file, folder); });
    for (const std::string &name : summary->probed) {
      complete &= !name.empty() || library;
      names.insert(name);
      probed.insert(name);
    }
    if (library)
      return;
    folders.insert(parentOf(file));
    for (const IncludeLine &include : summary->includes)
      names.insert(include.name);
    if (includesFromRoot(file, job.paths.root)) // any checkout would read this one's
      facts.insert(job.paths.root);
  }

  void addIfThere(const std::string &path) {
    if (path.ends_with('/') || !exists(path))
      return;
    facts.insert(rebased(path, job.paths.root, rootMark));
    if (!isFolder(path))
      lastChange = std::max(lastChange, changeTimeOf(path));
  }

  const Job &job;
  int64_t lastChange = 0;
  /// False if a macro names a header whose absence matters.
  bool complete = true;
  std::set<std::string> facts;
  /// The project's folders in which a new file could shadow one that was read.
  std::set<std::string> folders;
  std::set<std::string> names;
  std::set<std::string> probed;
};

std::string manifestKeyOf(const Job &job) {
  return digest({"manifests", compileKeyOf(job), digestOfFile(job.command.file)});
}

/// An entry under this key shows that the job has been compiled before, with whatever text.
std::string seenKeyOf(const Job &job) { return digest({"seen", compileKeyOf(job)}); }

Manifests manifestsOf(const Job &job, const Cache &cache) {
  return unpack<Manifests>(cache.get(manifestKeyOf(job)).value_or("")).value_or(Manifests());
}

Strings rebasedAll(Strings files, StringRef from, StringRef to) {
  for (std::string &file : files)
    file = rebased(file, from, to);
  return files;
}

/// Returns the files of the manifest that is still valid, and the packed code stored for it.
std::optional<std::pair<Strings, std::string>> lookUp(const Job &job, const Cache &cache) {
  for (const Manifest &manifest : manifestsOf(job, cache)) {
    Strings files = rebasedAll(manifest.files, rootMark, job.paths.root);
    if (auto entry = cache.get(DiskState(job, files).key()))
      return std::pair(std::move(files), std::move(*entry));
  }
  return std::nullopt;
}

std::string whyMissed(const Job &job, const Cache &cache) {
  if (!cache.enabled())
    return "the cache is off";
  const Manifests manifests = manifestsOf(job, cache);
  if (manifests.empty())
    return cache.get(seenKeyOf(job)) ? "the source has changed"
                                     : "it has not been compiled with these flags, this toolchain "
                                       "and this build of cuspill";
  for (const auto [file, before] : llvm::zip(manifests.front().files, manifests.front().digests))
    if (const std::string path = rebased(file, rootMark, job.paths.root);
        digestOfFile(path) != before)
      return relativeTo(path, job.paths.root) + " has changed";
  return "a file that could hide one of its headers has come or gone, or the entry was evicted";
}

} // namespace

std::string compileKeyOf(const Job &job) {
  const CompileCommand &command = job.command;
  Strings parts{buildId(), job.toolchain.fingerprint, job.target.label(), job.archList,
                command.file};
  llvm::append_range(parts, command.toolchainArguments);
  llvm::append_range(parts, command.arguments);
  for (const PathOption &option : command.paths)
    parts.push_back(option.flag + option.path);
  for (std::string &part : parts)
    part = replaceAll(part, job.paths.root, rootMark);
  return digest(parts);
}

std::optional<DeviceCode> cachedDeviceCode(const Job &job, const Cache &cache) {
  const auto found = lookUp(job, cache);
  if (found)
    vlog("compile cache hit: {0}", describe(job));
  else if (isLogging())
    vlog("compile cache miss: {0}: {1}", describe(job), whyMissed(job, cache));
  return found ? unpack<DeviceCode>(found->second) : std::nullopt;
}

std::optional<Strings> cachedFiles(const Job &job, const Cache &cache) {
  auto found = lookUp(job, cache);
  return found ? std::optional(std::move(found->first)) : std::nullopt;
}

bool isUnchangedSince(const Job &job, const Strings &files, int64_t start) {
  return DiskState(job, files).isOlderThan(start);
}

void cacheDeviceCode(const Job &job, const Strings &files, int64_t start, const DeviceCode &code,
                     const Cache &cache) {
  const DiskState state(job, files);
  if (!state.isOlderThan(start) || files.empty()) {
    vlog("not caching {0}: a file changed during the compile, or a macro names a header that it "
         "probes",
         describe(job));
    return;
  }
  cache.put(state.key(), pack(code));
  cache.put(seenKeyOf(job), "");
  Manifest manifest{rebasedAll(files, job.paths.root, rootMark)};
  llvm::transform(files, std::back_inserter(manifest.digests), digestOfFile);
  Manifests manifests = manifestsOf(job, cache);
  llvm::erase_if(manifests, [&](const Manifest &other) { return other.files == manifest.files; });
  manifests.insert(manifests.begin(), std::move(manifest));
  manifests.resize(std::min(manifests.size(), manifestsPerEntry));
  cache.put(manifestKeyOf(job), pack(std::move(manifests)));
}

} // namespace cuspill
