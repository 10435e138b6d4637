#include "compile/Assembly.h"

#include "compile/CompileCache.h"
#include "support/Archive.h"
#include "support/Log.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/VersionTuple.h>

namespace cuspill {
namespace {

/// One kernel's part of the ptxas log, keyed by a hash of its code.
struct Logged {
  std::string key;
  std::string text;
};
auto fields(Logged &v) { return std::tie(v.key, v.text); }

/// Appends the line without the function number in its labels and frame names. That number depends
/// on the function's position in the file.
void appendUnnumbered(StringRef line, std::string &code) {
  for (const StringRef prefix : {"$L__BB", "__local_depot"})
    if (const size_t at = line.find(prefix); at != StringRef::npos) {
      code += line.take_front(at + prefix.size());
      line = line.drop_front(at + prefix.size()).drop_while(llvm::isDigit);
    }
  code += line;
  code += '\n';
}

/// Maps each kernel's symbol to a hash of its code and of everything in the module that is not a
/// kernel.
llvm::MapVector<StringRef, std::string> kernelKeys(StringRef ptx) {
  llvm::MapVector<StringRef, std::string> kernels;
  std::string shared;
  std::string *code = &shared;
  for (StringRef line : linesOf(ptx)) {
    const bool ends = line == "}";
    line = line.substr(0, line.find("//")).trim();
    if (line.starts_with(".section") && line.contains(".debug_"))
      break;
    if (line.empty() || line.starts_with(".loc\t") || line.starts_with(".loc ") ||
        line.starts_with(".file") || line.starts_with("$L__tmp") || line.starts_with("$L__func_"))
      continue;
    if (line.contains(".entry "))
      code = &kernels[line.split(".entry ").second.split('(').first.trim()];
    appendUnnumbered(line, *code);
    if (ends)
      code = &shared;
  }
  shared = digest(shared);
  for (auto &[symbol, text] : kernels)
    text = digest({shared, text});
  return kernels;
}

/// Maps kernel symbols to their parts of the log. For a build, only those of kernels that have no
/// spill and no warning.
std::map<StringRef, StringRef> reusableParts(StringRef log, AssemblyOf purpose) {
  constexpr StringRef start = "ptxas info    : Compiling entry function '";
  std::map<StringRef, StringRef> parts;
  const StringRef preamble = log.substr(0, log.find(start));
  // A message that names no function may be about any kernel.
  if (llvm::any_of(linesOf(log), [](StringRef line) {
        return line.contains("Potential Performance Loss") && !line.contains(" function '");
      }))
    return parts;
  for (size_t at = log.find(start); at != StringRef::npos;) {
    const size_t next = log.find(start, at + 1);
    const StringRef part = log.slice(std::exchange(at, next), next);
    const StringRef symbol = part.drop_front(start.size()).split('\'').first;
    if ((purpose == AssemblyOf::Estimate ||
         part.count(" 0 bytes spill stores") == part.count("bytes spill stores")) &&
        !preamble.contains(symbol) && !part.contains("warning") &&
        !part.contains("Performance Loss"))
      parts[symbol] = part;
  }
  return parts;
}

} // namespace

Expected<std::string> assemble(const Job &job, StringRef ptx, Process ptxas, const Cache &cache,
                               AssemblyOf purpose) {
  constexpr size_t longestArgument = 100'000;

  // Indirect calls rule out assembling kernels separately: a function pointer may lead to a
  // function that only another kernel refers to.
  const bool apart = cache.enabled() &&
                     (purpose == AssemblyOf::Estimate || job.stage() == Stage::Final) &&
                     !ptx.contains(".callprototype") && !ptx.contains(".calltargets");
  const auto keys = kernelKeys(apart ? ptx : "");
  const std::string entryKey = digest({"assembled", compileKeyOf(job), pack(purpose)});
  std::map<std::string, std::string> earlier;
  for (Logged &logged : unpack<std::vector<Logged>>(cache.get(entryKey).value_or(""))
                            .value_or(std::vector<Logged>()))
    earlier[logged.key] = std::move(logged.text);

  std::string reused;
  std::vector<StringRef> changed;
  for (const auto &[symbol, key] : keys)
    if (earlier.contains(key))
      reused += earlier[key];
    else
      changed.push_back(symbol);
  if (apart)
    vlog("{2} has {1}, of which ptxas must assemble {0}", changed.size(),
         counted(keys.size(), "kernel"), describe(job));
  if (!reused.empty() && changed.empty())
    return reused;
  if (const std::string entries = llvm::join(changed, ","); entries.size() > longestArgument)
    reused.clear();
  else if (!reused.empty())
    ptxas.arguments.push_back("--entry=" + entries);

  auto output = runToSuccess(ptxas);
  if (!output)
    return output.takeError();
  std::string log = output->err + output->out + reused;
  std::vector<Logged> kept;
  for (const auto &[symbol, part] : reusableParts(log, purpose))
    if (keys.contains(symbol))
      kept.push_back({keys.lookup(symbol), part.str()});
  if (!kept.empty())
    cache.put(entryKey, pack(std::move(kept)));
  return log;
}

Expected<std::string> assembleEstimate(const Job &job, StringRef ptx, const Cache &cache) {
  auto scratch = ScratchFolder::create();
  if (!scratch)
    return scratch.takeError();
  if (Error error = writeAtomically(scratch->file("estimate.ptx"), ptx))
    return error;
  Process ptxas{.arguments = {job.toolchain.ptxas, "-v", "-arch=" + job.target.arch.name(),
                              "estimate.ptx", "-o", "estimate.cubin"},
                .folder = scratch->path(),
                .timeLimit = job.timeLimit};
  Strings files;
  Strings options = withoutOptionsFiles(job.command.ptxasOptions, files);
  llvm::append_range(options, job.command.ptxasFileOptions);
  llvm::copy_if(options, std::back_inserter(ptxas.arguments),
                std::not_fn(hidesOrEscalatesWarnings));
  if (!job.command.options.contracts)
    ptxas.arguments.emplace_back("--fmad=false");
  return assemble(job, ptx, std::move(ptxas), cache, AssemblyOf::Estimate);
}

bool hidesOrEscalatesWarnings(StringRef option) {
  return llvm::is_contained({"-w", "--disable-warnings", "-Werror", "--warning-as-error"}, option);
}

Expected<unsigned> newestPtxIsa(const Toolchain &toolchain) {
  llvm::VersionTuple version;
  // The ptxas of CUDA 12 cannot be asked. Its releases have ISA 8.0 to 8.8, and 12.6 added none.
  if (!version.tryParse(toolchain.version) && version.getMajor() == 12) {
    const unsigned minor = version.getMinor().value_or(0);
    return 80 + minor - (minor >= 6 ? 1 : 0);
  }
  auto listed = runToSuccess({{toolchain.ptxas, "--list-version"}});
  if (!listed)
    return listed.takeError();
  unsigned newest = 0;
  for (const StringRef line : linesOf(listed->out))
    if (!version.tryParse(line.trim()))
      newest = std::max(newest, 10 * version.getMajor() + version.getMinor().value_or(0));
  if (newest == 0)
    return failure("{0} --list-version names no PTX ISA", toolchain.ptxas);
  return newest;
}

} // namespace cuspill
