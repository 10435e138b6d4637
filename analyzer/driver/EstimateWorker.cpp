#include "driver/EstimateWorker.h"

#include "driver/EstimateRequest.h"
#include "support/Archive.h"
#include "support/Files.h"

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
  portable.buffers.clear();
  return digest({"estimate", identityOf(installation.executable), identityOf(request.libdevice),
                 pack(portable), currentBytes(request.buffers, job.command.file).value_or("")});
}

/// Clang's answer is a function of what it found on disk, the files that were missing included.
bool stillHolds(const Lookup &lookup, const EstimateRequest &request) {
  const std::string path = replaceAll(lookup.path, rootMark, request.paths.root);
  if (const Buffer *buffer = findBuffer(request.buffers, path))
    return digest({buffer->text}) == lookup.digest;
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

} // namespace

Expected<std::vector<EstimatedKernel>> estimateInWorker(const Job &job,
                                                        const Installation &installation,
                                                        llvm::ArrayRef<Buffer> buffers,
                                                        const Cache &cache) {
  EstimateRequest request = estimateRequestFor(job, installation);
  request.buffers = buffers;
  const std::string key = cacheKey(request, job, installation);
  Answers answers = unpack<Answers>(cache.get(key).value_or("")).value_or(Answers());
  for (FileEstimate &known : answers)
    if (llvm::all_of(known.lookups,
                     [&](const Lookup &lookup) { return stillHolds(lookup, request); }))
      return std::move(known.kernels);

  auto fresh = askWorker(request, job, installation);
  if (!fresh)
    return fresh.takeError();
  if (!buffers.empty()) // or each keystroke would leave an entry
    return std::move(fresh->kernels);
  for (Lookup &lookup : fresh->lookups)
    if (isWithin(lookup.path, job.paths.root))
      lookup.path.replace(0, job.paths.root.size(), rootMark);
  answers.insert(answers.begin(), *fresh);
  answers.resize(std::min(answers.size(), answersPerEntry));
  cache.put(key, pack(std::move(answers)));
  return std::move(fresh->kernels);
}

} // namespace cuspill
