#include "suggest/Trial.h"

#include "binary/Measure.h"
#include "compile/Compile.h"
#include "gpu/RegisterCap.h"
#include "suggest/Patch.h"
#include "support/Files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

namespace cuspill {
namespace {

Expected<Measured> measureJob(const Job &job, const Cache &cache) {
  auto compilation = compile(job, cache);
  auto object = compilation ? readObject(*compilation, job.command.options)
                            : Expected<DeviceObject>(compilation.takeError());
  if (!object)
    return object.takeError();
  Measured measured;
  for (MeasuredKernel &kernel : kernelsOf(*object))
    measured[KernelName::ofSymbol(kernel.symbol).signature] = {
        .target = job.target,
        .measured = std::move(kernel.measurement),
        .bounds = kernel.bounds,
        .cap = registerCap(architectureOf(job.target.arch), kernel.bounds,
                           job.command.options.maxRegisters)};
  return measured;
}

void setFlag(CompileCommand &command, StringRef flag) {
  const auto [name, value] = flag.split('=');
  llvm::erase_if(command.arguments, [&](StringRef word) { return word.split('=').first == name; });
  command.arguments.push_back(flag.str());
  if (name == "--maxrregcount")
    llvm::to_integer(value, command.options.maxRegisters);
}

} // namespace

Expected<Subject> Subject::read(llvm::ArrayRef<Job> jobs, const Cache &cache) {
  Subject subject;
  subject.jobs = jobs;
  subject.cache = cache;
  for (const Job &job : jobs) {
    auto files = spelledFiles(job, cache);
    if (!files)
      return files.takeError();
    for (const std::string &path : *files) {
      const std::string file = job.paths.locate(path).file;
      if (!isWithin(path, job.paths.root) || isFolder(path))
        continue;
      subject.spellings[relativeTo(path, job.paths.root)] = file;
      if (auto text = currentBytes({}, path); text && !subject.texts.contains(file))
        subject.texts[file] = std::move(*text);
    }
    auto measured = measureJob(job, cache);
    if (!measured)
      return measured.takeError();
    subject.original.push_back(std::move(*measured));
  }
  return subject;
}

bool Subject::accepts(const Rewrite &rewrite) const {
  return areDisjoint(rewrite.fix.edits) &&
         llvm::all_of(rewrite.fix.edits, [&](const Fix::Edit &edit) {
           return texts.contains(edit.location.file) && !edit.location.file.starts_with('/');
         });
}

Error Subject::copyTo(const std::string &root, const Rewrite &rewrite) const {
  for (const auto &[spelling, file] : spellings) {
    const std::string path = joinPath(root, spelling);
    // Every folder on the way is made, so that a name with ".." in it leads somewhere.
    for (size_t end = path.find('/', root.size()); end != std::string::npos;
         end = path.find('/', end + 1))
      if (isWithin(resolvePath(path.substr(0, end)), root))
        std::ignore = llvm::sys::fs::create_directory(path.substr(0, end));
    if (texts.contains(file) && isWithin(resolvePath(path), root))
      if (Error error = writeAtomically(path, edited(texts.at(file), file, rewrite.fix.edits)))
        return error;
  }
  return Error::success();
}

Expected<Measured> Subject::measure(const Rewrite &rewrite, size_t job) const {
  Job trial = jobs[job];
  for (const std::string &flag : rewrite.flags)
    setFlag(trial.command, flag);
  if (rewrite.fix.edits.empty())
    return measureJob(trial, cache);

  auto scratch = ScratchFolder::create();
  if (!scratch)
    return scratch.takeError();
  if (Error error = copyTo(scratch->path(), rewrite))
    return error;
  trial.command = relocated(std::move(trial.command), trial.paths.root, scratch->path());
  trial.paths.root = scratch->path();
  trial.paths.folder = trial.command.folder;
  return measureJob(trial, cache);
}

} // namespace cuspill
