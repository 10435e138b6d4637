#include "suggest/Trial.h"

#include "compile/Compile.h"
#include "engine/RebaseToSnapshot.h"
#include "suggest/Patch.h"
#include "vcs/Copies.h"

#include <llvm/ADT/StringExtras.h>

namespace cuspill {
namespace {

Job withFlags(Job job, const Strings &flags) {
  CompileCommand &command = job.command;
  for (const StringRef flag : flags) {
    const auto [name, value] = flag.split('=');
    llvm::erase_if(command.arguments,
                   [&](StringRef word) { return word.split('=').first == name; });
    command.arguments.push_back(flag.str());
    if (name == "--maxrregcount")
      llvm::to_integer(value, command.options.maxRegisters);
  }
  return job;
}

Strings signaturesOf(const MeasuredKernels &kernels) {
  const auto signatures = llvm::make_first_range(kernels);
  return {signatures.begin(), signatures.end()};
}

} // namespace

Expected<TrialSource> TrialSource::read(const Context &context, const Unit &unit) {
  TrialSource source{context, unit};
  for (const Job &job : unit.jobs) {
    auto files = filesReadBy(job, context.cache);
    if (!files)
      return files.takeError();
    for (const std::string &path : *files)
      if (const std::string file = job.paths.locate(path).file;
          isWithin(resolvePath(path), job.paths.root) && !isFolder(path) &&
          !source.texts.contains(file))
        if (auto text = readIfPresent(path))
          source.texts[file] = std::move(*text);
    auto measured = measureJob(job, context.cache);
    if (!measured)
      return measured.takeError();
    source.original.push_back(std::move(*measured));
  }
  return source;
}

bool TrialSource::accepts(const Rewrite &rewrite) const {
  return areDisjoint(rewrite.fix.edits) &&
         llvm::all_of(rewrite.fix.edits, [&](const Fix::Edit &edit) {
           const std::string &file = edit.location.file;
           return texts.contains(file) && !file.starts_with('/') &&
                  !unit.config->excludes(joinPath(unit.jobs.front().paths.root, file));
         });
}

StringRef TrialSource::textFrom(const Location &place) const {
  const auto text = texts.find(place.file);
  const std::vector<StringRef> lines = linesOf(text == texts.end() ? StringRef() : text->second);
  return place.known() && place.line <= lines.size()
             ? lines[place.line - 1].substr(std::max(place.column, 1U) - 1)
             : "";
}

Expected<PatchedUnits> TrialSource::patched(const Rewrite &rewrite, std::vector<Unit> units) const {
  for (Unit &each : units)
    for (Job &job : each.jobs)
      job = withFlags(std::move(job), rewrite.flags);
  if (rewrite.fix.edits.empty())
    return PatchedUnits{{}, std::move(units)};

  std::map<std::string, std::string> changed;
  for (const std::string &file : filesEditedBy(rewrite.fix))
    changed[resolvePath(file, unit.jobs.front().paths.root)] =
        edited(texts.at(file), file, rewrite.fix.edits);
  auto snapshot = snapshotWith(std::move(changed));
  if (!snapshot)
    return snapshot.takeError();
  PatchedUnits result{*snapshot};
  for (auto &[moved, obstacle] : rebaseToSnapshot(context, std::move(units), *snapshot)) {
    if (!obstacle.empty())
      return failure("a copy of {0} {1}", moved.source, obstacle);
    result.units.push_back(std::move(moved));
  }
  return result;
}

Expected<DeviceCode> TrialSource::compile(const Rewrite &rewrite, size_t job) const {
  Unit one = unit;
  one.jobs = {unit.jobs[job]};
  auto copy = patched(rewrite, {std::move(one)});
  return copy ? cuspill::compile(copy->units.front().jobs.front(), context.cache)
              : copy.takeError();
}

Expected<MeasuredKernels> TrialSource::measure(const Rewrite &rewrite, size_t job,
                                               const std::string &traced) const {
  const Job trial = withFlags(unit.jobs[job], rewrite.flags);
  auto code = compile(rewrite, job);
  auto measured = code ? measureCode(trial, *code) : code.takeError();
  if (!measured)
    return measured;
  MeasuredKernels renamed;
  for (const auto &[before, after] : renamedSignatures(original[job], *measured))
    renamed[before] = std::move(measured->at(after));
  if (renamed.contains(traced))
    findSpillsInLoops(context, trial, std::move(*code), renamed.at(traced));
  return renamed;
}

std::vector<std::optional<size_t>> counterparts(const Strings &before, const Strings &after) {
  std::vector<std::optional<size_t>> found(before.size());
  std::vector<bool> taken(after.size());
  for (const bool exact : {true, false}) {
    const auto keyOf = [&](std::string signature) {
      llvm::erase_if(signature, [&](char c) { return !exact && llvm::isDigit(c); });
      return signature;
    };
    std::multimap<std::string, size_t> free;
    for (const auto [at, signature] : llvm::enumerate(after))
      if (!taken[at])
        free.emplace(keyOf(signature), at);
    for (auto [signature, position] : llvm::zip(before, found))
      if (const auto [same, end] = free.equal_range(keyOf(signature)); !position && same != end) {
        position = same->second;
        taken[same->second] = true;
        free.erase(same);
      }
  }
  return found;
}

std::map<std::string, std::string> renamedSignatures(const MeasuredKernels &before,
                                                     const MeasuredKernels &after) {
  const Strings was = signaturesOf(before);
  const Strings is = signaturesOf(after);
  std::map<std::string, std::string> renamed;
  for (const auto [signature, position] : llvm::zip(was, counterparts(was, is)))
    if (position)
      renamed[signature] = is[*position];
  return renamed;
}

} // namespace cuspill
