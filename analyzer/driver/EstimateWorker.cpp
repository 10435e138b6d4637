#include "driver/EstimateWorker.h"

#include "driver/EstimateRequest.h"
#include "support/Archive.h"
#include "support/Files.h"

#include <llvm/Support/Process.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Support/thread.h>

namespace cuspill {
namespace {

constexpr StringRef rootMark = "<root>";

/// A header's edit does not change the key, so an entry keeps the last few answers: a branch's, and
/// its base's.
constexpr size_t answersPerEntry = 4;
using Answers = std::vector<FileEstimate>;

std::string cacheKey(const EstimateRequest &request, const Job &job,
                     const Installation &installation) {
  EstimateRequest portable = request;
  PathContext &paths = portable.paths;
  for (std::string &text : llvm::concat<std::string>(portable.arguments, paths.libraryFolders))
    text = replaceAll(text, request.paths.root, rootMark);
  paths.folder = replaceAll(paths.folder, request.paths.root, rootMark);
  paths.root.clear();
  return digest({"estimate", identityOf(installation.executable), identityOf(request.libdevice),
                 pack(portable),
                 llvm::expectedToOptional(readBytes(job.command.file)).value_or("")});
}

/// Clang's answer is a function of what it found on disk, the files that were missing included.
bool stillHolds(const Lookup &lookup, StringRef root) {
  const std::string path = replaceAll(lookup.path, rootMark, root);
  if (lookup.found != Lookup::Found::File)
    return lookup.found == Lookup::Found::Folder ? isFolder(path) : !exists(path);
  if (lookup.digest.empty())
    return exists(path) && !isFolder(path);
  const auto contents = llvm::expectedToOptional(readBytes(path));
  return contents && digest({*contents}) == lookup.digest;
}

Expected<FileEstimate> askWorker(const EstimateRequest &request, const Job &job,
                                 const Installation &installation) {
  auto scratch = ScratchFolder::create();
  if (!scratch)
    return scratch.takeError();
  if (Error error = writeAtomically(scratch->file("request"), pack(request)))
    return error;
  auto output =
      run({.arguments = {installation.executable, workerCommand, scratch->file("request")},
           .timeLimit = job.timeLimit});
  if (!output)
    return failure("Clang did not finish: {0}", llvm::toString(output.takeError()));
  if (output->status != 0)
    return failure("{0}", StringRef(output->err).trim());
  auto answer = unpack<FileEstimate>(output->out);
  if (!answer)
    return failure("cannot read the estimate; was cuspill replaced during the run?");
  return std::move(*answer);
}

Error answer(const std::string &requestFile) {
  auto bytes = readBytes(requestFile);
  if (!bytes)
    return bytes.takeError();
  const auto request = unpack<EstimateRequest>(*bytes);
  if (!request)
    return failure("cannot read the request; was cuspill replaced during the run?");
  auto result = estimate(*request);
  if (!result)
    return result.takeError();
  llvm::outs() << pack(std::move(*result));
  return Error::success();
}

} // namespace

Expected<std::vector<EstimatedKernel>>
estimateInWorker(const Job &job, const Installation &installation, const Cache &cache) {
  const EstimateRequest request = estimateRequestFor(job, installation);
  const std::string key = cacheKey(request, job, installation);
  Answers answers = unpack<Answers>(cache.get(key).value_or("")).value_or(Answers());
  for (FileEstimate &known : answers)
    if (llvm::all_of(known.lookups,
                     [&](const Lookup &lookup) { return stillHolds(lookup, job.paths.root); }))
      return std::move(known.kernels);

  auto fresh = askWorker(request, job, installation);
  if (!fresh)
    return fresh.takeError();
  for (Lookup &lookup : fresh->lookups)
    if (isWithin(lookup.path, job.paths.root))
      lookup.path.replace(0, job.paths.root.size(), rootMark);
  answers.insert(answers.begin(), *fresh);
  answers.resize(std::min(answers.size(), answersPerEntry));
  cache.put(key, pack(std::move(answers)));
  return std::move(fresh->kernels);
}

int serveEstimate(const std::string &requestFile) {
  constexpr unsigned stackBytes = 256 << 20; // Clang recurses with the templates that it expands
  llvm::sys::Process::PreventCoreFiles();
  int status = 0;
  llvm::thread(std::optional(stackBytes), [&] {
    if (Error error = answer(requestFile)) {
      llvm::errs() << llvm::toString(std::move(error)) << "\n";
      status = 1;
    }
  }).join();
  return status;
}

} // namespace cuspill
