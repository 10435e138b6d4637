#include "suggest/Trial.h"

#include "suggest/Patch.h"
#include "support/Files.h"
#include "vcs/Copies.h"

#include <llvm/ADT/StringExtras.h>

namespace cuspill {
namespace {

void setFlag(CompileCommand &command, StringRef flag) {
  const auto [name, value] = flag.split('=');
  llvm::erase_if(command.arguments, [&](StringRef word) { return word.split('=').first == name; });
  command.arguments.push_back(flag.str());
  if (name == "--maxrregcount")
    llvm::to_integer(value, command.options.maxRegisters);
}

} // namespace

Expected<TrialSource> TrialSource::read(llvm::ArrayRef<Job> jobs, const Cache &cache) {
  TrialSource source;
  source.jobs = jobs;
  source.cache = cache;
  for (const Job &job : jobs) {
    auto files = filesReadBy(job, cache);
    if (!files)
      return files.takeError();
    for (const std::string &path : *files) {
      const std::string file = job.paths.locate(path).file;
      if (!isWithin(path, job.paths.root) || isFolder(path))
        continue;
      source.spellings[relativeTo(path, job.paths.root)] = file;
      if (auto text = readIfPresent(path); text && !source.texts.contains(file))
        source.texts[file] = std::move(*text);
    }
    auto measured = measureJob(job, cache);
    if (!measured)
      return measured.takeError();
    source.original.push_back(std::move(*measured));
  }
  return source;
}

bool TrialSource::accepts(const Rewrite &rewrite) const {
  return areDisjoint(rewrite.fix.edits) &&
         llvm::all_of(rewrite.fix.edits, [&](const Fix::Edit &edit) {
           return texts.contains(edit.location.file) && !excluded.contains(edit.location.file) &&
                  !edit.location.file.starts_with('/');
         });
}

Expected<MeasuredKernels> TrialSource::measure(const Rewrite &rewrite, size_t job) const {
  Job trial = jobs[job];
  for (const std::string &flag : rewrite.flags)
    setFlag(trial.command, flag);
  if (rewrite.fix.edits.empty())
    return measureJob(trial, cache);

  std::map<std::string, std::string> patched;
  for (const auto &[spelling, file] : spellings)
    if (texts.contains(file))
      patched[spelling] = edited(texts.at(file), file, rewrite.fix.edits);
  auto copy = copyOfFiles(patched);
  if (!copy)
    return copy.takeError();
  trial.command = relocated(std::move(trial.command), trial.paths.root, copy->path());
  trial.paths.root = copy->path();
  trial.paths.folder = trial.command.folder;
  auto measured = measureJob(trial, cache);
  if (!measured) // The copy is gone by the time that the user reads the message.
    return failure("{0}", replaceAll(llvm::toString(measured.takeError()), copy->path() + "/", ""));
  return measured;
}

} // namespace cuspill
