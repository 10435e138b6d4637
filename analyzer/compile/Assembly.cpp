#include "compile/Assembly.h"

#include "compile/CompileCache.h"
#include "support/Archive.h"
#include "support/Log.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>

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

/// Maps kernel symbols to their parts of the log, for kernels that have no spill and no warning.
std::map<StringRef, StringRef> reusableParts(StringRef log) {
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
    if (part.count(" 0 bytes spill stores") == part.count("bytes spill stores") &&
        !preamble.contains(symbol) && !part.contains("warning") &&
        !part.contains("Performance Loss"))
      parts[symbol] = part;
  }
  return parts;
}

} // namespace

Expected<std::string> assemble(const Job &job, StringRef ptx, Process ptxas, const Cache &cache) {
  constexpr size_t longestArgument = 100'000;
  const CodeOptions &options = job.command.options;
  // Indirect calls rule out assembling kernels separately: a function pointer may lead to a
  // function that only another kernel refers to.
  const bool apart = cache.enabled() && !options.relocatable && !options.debug && !options.lto &&
                     !ptx.contains(".callprototype") && !ptx.contains(".calltargets");
  const auto keys = kernelKeys(apart ? ptx : "");
  const std::string entryKey = digest({"assembled", compileKeyOf(job)});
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
  for (const auto &[symbol, part] : reusableParts(log))
    if (keys.contains(symbol))
      kept.push_back({keys.lookup(symbol), part.str()});
  if (!kept.empty())
    cache.put(entryKey, pack(std::move(kept)));
  return log;
}

} // namespace cuspill
