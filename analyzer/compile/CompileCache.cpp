#include "compile/CompileCache.h"

#include "support/Archive.h"
#include "support/BuildId.h"
#include "support/Log.h"
#include "support/SourceSummary.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

#include <set>

namespace cuspill {
namespace {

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

/// The state on disk that determines the preprocessor's output: the contents of the files that it
/// reads, and which of the others that it depends on exist.
class DiskState {
public:
  DiskState(const Job &job, Strings files) : dependencies(dependenciesFrom(job, std::move(files))) {
    std::set<std::string> facts;
    for (const std::string &file : dependencies.read) {
      const auto summary = summaryOfSource(file);
      facts.insert(job.paths.portable(file) + " " + (summary ? summary->digest : ""));
      lastChange = std::max(lastChange, summary ? summary->time : 0);
    }
    for (const std::string &path :
         llvm::concat<const std::string>(dependencies.probed, dependencies.rivals))
      if (llvm::sys::fs::is_regular_file(path)) {
        facts.insert(job.paths.portable(path));
        lastChange = std::max(lastChange, changeTimeOf(path));
      }
    if (dependencies.pinnedToRoot)
      facts.insert(job.paths.root);
    key = digest({compileKeyOf(job), llvm::join(facts, "\n")});
  }

  /// An entry under this key shows that the job reads exactly these files in this state.
  std::string readKey() const { return digest({"read", key}); }
  std::string codeKey() const { return digest({"compilation", key}); }
  bool isOlderThan(int64_t start) const { return dependencies.complete && lastChange < start; }

  const Dependencies dependencies;

private:
  std::string key;
  int64_t lastChange = 0;
};

std::string manifestKeyOf(const Job &job) {
  return digest({"manifests", compileKeyOf(job), digestOfFile(job.command.file)});
}

/// What compileKeyOf() hashes, each part in words that the log can show.
Strings keyPartsOf(const Job &job) {
  const CompileCommand &command = job.command;
  Strings parts{formatted("cuspill's build {0}", buildId()),
                "the toolchain " + job.toolchain.fingerprint, job.target.label(),
                "the architecture list " + job.archList, command.file};
  llvm::append_range(parts, command.toolchainArguments);
  llvm::append_range(parts, command.arguments);
  llvm::append_range(parts, command.ptxasFileOptions);
  for (const PathOption &option : command.paths)
    parts.push_back(option.flag + " " + option.path);
  for (std::string &part : parts)
    part = job.paths.portable(part);
  return parts;
}

/// The entry under this key has the parts with which the file was last compiled for the target.
std::string lastCompileKeyOf(const Job &job) {
  return digest({"last compile", job.paths.portable(job.command.file), job.target.label()});
}

Manifests manifestsOf(const Job &job, const Cache &cache) {
  return unpack<Manifests>(cache.get(manifestKeyOf(job)).value_or("")).value_or(Manifests());
}

/// The state of the manifest that is still valid.
std::optional<DiskState> lookUp(const Job &job, const Cache &cache) {
  for (Manifest &manifest : manifestsOf(job, cache)) {
    for (std::string &file : manifest.files)
      file = job.paths.local(file);
    if (DiskState state(job, std::move(manifest.files)); cache.get(state.readKey()))
      return state;
  }
  return std::nullopt;
}

/// Returns false if the state cannot be trusted to be the one that the preprocessor saw.
bool storeManifest(const Job &job, const DiskState &state, int64_t start, const Cache &cache) {
  const Strings &files = state.dependencies.read;
  if (!state.isOlderThan(start) || files.empty()) {
    vlog("not caching {0}: a file changed during the compile, or a macro names a header that it "
         "probes",
         describe(job));
    return false;
  }
  cache.put(state.readKey(), "");
  Manifest manifest;
  for (const std::string &file : files) {
    manifest.files.push_back(job.paths.portable(file));
    manifest.digests.push_back(digestOfFile(file));
  }
  Manifests manifests = manifestsOf(job, cache);
  llvm::erase_if(manifests, [&](const Manifest &other) { return other.files == manifest.files; });
  manifests.insert(manifests.begin(), std::move(manifest));
  manifests.resize(std::min(manifests.size(), manifestsPerEntry));
  cache.put(manifestKeyOf(job), pack(std::move(manifests)));
  return true;
}

std::string whyMissed(const Job &job, const Cache &cache) {
  if (!cache.enabled())
    return "the cache is off";
  const Manifests manifests = manifestsOf(job, cache);
  const Strings last =
      unpack<Strings>(cache.get(lastCompileKeyOf(job)).value_or("")).value_or(Strings());
  if (last.empty())
    return "the cache has no compile of it";
  const Strings parts = keyPartsOf(job);
  for (const auto &[one, other, verb] :
       {std::tuple(&parts, &last, "lacked"), {&last, &parts, "had"}})
    for (const std::string &part : *one)
      if (!llvm::is_contained(*other, part))
        return formatted("its last compile {0} {1}", verb, part);
  if (manifests.empty())
    return parts == last ? "the source has changed" : "its flags are in another order";
  for (const auto [file, before] : llvm::zip(manifests.front().files, manifests.front().digests))
    if (const std::string path = job.paths.local(file); digestOfFile(path) != before)
      return relativeTo(path, job.paths.root) + " has changed";
  return lookUp(job, cache) ? "these files have been preprocessed, but their code is not stored"
                            : "a file that could hide one of its headers has come or gone";
}

} // namespace

std::string compileKeyOf(const Job &job) { return digest(keyPartsOf(job)); }

std::optional<DeviceCode> cachedDeviceCode(const Job &job, const Cache &cache) {
  const auto state = lookUp(job, cache);
  const auto packed = state ? cache.get(state->codeKey()) : std::nullopt;
  if (packed)
    vlog("compile cache hit: {0}", describe(job));
  else if (isLogging())
    vlog("compile cache miss: {0}: {1}", describe(job), whyMissed(job, cache));
  return packed ? unpack<DeviceCode>(*packed) : std::nullopt;
}

std::optional<Dependencies> cachedDependencies(const Job &job, const Cache &cache) {
  const auto state = lookUp(job, cache);
  return state ? std::optional(state->dependencies) : std::nullopt;
}

bool isUnchangedSince(const Job &job, const Strings &files, int64_t start) {
  return DiskState(job, files).isOlderThan(start);
}

Dependencies cacheDependencies(const Job &job, Strings files, int64_t start, const Cache &cache) {
  const DiskState state(job, std::move(files));
  storeManifest(job, state, start, cache);
  return state.dependencies;
}

void cacheDeviceCode(const Job &job, Strings files, int64_t start, const DeviceCode &code,
                     const Cache &cache) {
  const DiskState state(job, std::move(files));
  if (!storeManifest(job, state, start, cache))
    return;
  cache.put(state.codeKey(), pack(code));
  cache.put(lastCompileKeyOf(job), pack(keyPartsOf(job)));
}

} // namespace cuspill
