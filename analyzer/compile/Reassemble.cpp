#include "compile/Reassemble.h"

#include "compile/CompileCache.h"
#include "compile/Driver.h"
#include "support/Archive.h"

#include <llvm/ADT/StringExtras.h>

namespace cuspill {
namespace {

constexpr StringRef boundDirectives[] = {".maxntid", ".minnctapersm", ".maxnreg"};

/// From a kernel's `.entry` to its closing brace. Empty if the PTX has no such kernel.
StringRef entryOf(StringRef ptx, const std::string &symbol) {
  const std::string start = ".entry " + symbol + "(";
  for (size_t at = ptx.find(start); at != StringRef::npos; at = ptx.find(start, at + 1))
    if (ptx.find("\n{", at) < ptx.find(';', at)) // A declaration may come first.
      return ptx.slice(at, ptx.find("\n}\n", at));
  return "";
}

std::string directivesOf(const LaunchBounds &bounds) {
  std::string lines;
  if (bounds.maxThreads != 0)
    lines += formatted(".maxntid {0}, 1, 1\n", bounds.maxThreads);
  if (bounds.minBlocks != 0)
    lines += formatted(".minnctapersm {0}\n", bounds.minBlocks);
  if (bounds.maxRegisters != 0)
    lines += formatted(".maxnreg {0}\n", bounds.maxRegisters);
  return lines;
}

/// The code with a new log and cubin, for those kernels only.
Expected<DeviceCode> assembled(const Job &job, DeviceCode code, const Strings &symbols) {
  constexpr size_t longestArgument = 100'000;
  auto scratch = ScratchFolder::create();
  if (!scratch)
    return scratch.takeError();
  const Driver driver(job, *scratch);
  auto steps = driver.steps();
  if (!steps)
    return steps.takeError();
  if (const std::string entries = llvm::join(symbols, ","); entries.size() <= longestArgument)
    steps->back().push_back("--entry=" + entries);
  if (Error error = driver.writeForPtxas(code.ptx))
    return error;
  auto output = runToSuccess(driver.ptxas(steps->back()));
  auto cubin = output ? readBytes(driver.cubinFile()) : Expected<std::string>(output.takeError());
  if (!cubin)
    return cubin.takeError();
  code.log = output->err + output->out;
  code.cubin = std::move(*cubin);
  return code;
}

} // namespace

Expected<DeviceCode> underCap(const Job &job, const DeviceCode &code, const Strings &symbols,
                              unsigned cap, const Cache &cache) {
  DeviceCode result{
      .target = code.target,
      .stage = code.stage,
      .ptx = withoutDirectives(code.ptx, {".maxntid", ".minnctapersm", ".maxnreg", ".reqntid"}),
      .paths = code.paths};
  const std::string entries = "--entry=" + llvm::join(symbols, ",");
  const std::string key =
      digest({"capped", compileKeyOf(job), result.ptx, entries, std::to_string(cap)});
  if (result.log = cache.get(key).value_or(""); !result.log.empty())
    return result;
  auto scratch = ScratchFolder::create();
  if (!scratch)
    return scratch.takeError();
  const Driver driver(job, *scratch);
  auto steps = driver.steps();
  if (!steps)
    return steps.takeError();
  Strings &step = steps->back();
  for (auto word = step.begin(); word != step.end();) {
    const auto [name, value] = StringRef(*word).ltrim('-').split('=');
    const bool caps = llvm::is_contained({"maxrregcount", "maxntid", "minnctapersm"}, name);
    word = caps ? step.erase(word, word + (value.empty() && word + 1 != step.end() ? 2 : 1))
                : word + 1;
  }
  step.push_back(entries);
  if (cap != 0)
    step.push_back(formatted("-maxrregcount={0}", cap));
  if (Error error = driver.writeForPtxas(result.ptx))
    return error;
  auto output = runToSuccess(driver.ptxas(step));
  if (!output)
    return output.takeError();
  result.log = output->err + output->out;
  cache.put(key, result.log);
  return result;
}

Expected<std::string> assembleAgain(const Job &job, const DeviceCode &code,
                                    const Strings &symbols) {
  auto again = assembled(job, code, symbols);
  if (!again)
    return again.takeError();
  return std::move(again->cubin);
}

Expected<DeviceCode> underBounds(const Job &job, const DeviceCode &code, const std::string &symbol,
                                 const LaunchBounds &bounds, const Cache &cache) {
  const StringRef entry = entryOf(code.ptx, symbol);
  if (entry.empty())
    return failure("the PTX has no kernel {0}", symbol);
  const StringRef head = entry.take_front(entry.find("\n{") + 1);
  DeviceCode result = code;
  result.ptx.replace(head.data() - code.ptx.data(), head.size(),
                     withoutDirectives(head, boundDirectives) + directivesOf(bounds));
  const std::string key = digest({"bounded", compileKeyOf(job), result.ptx, symbol});
  if (const auto known = unpack<Strings>(cache.get(key).value_or(""))) {
    result.log = known->front();
    result.cubin = known->back();
    return result;
  }
  auto fresh = assembled(job, std::move(result), {symbol});
  if (fresh)
    cache.put(key, pack(Strings{fresh->log, fresh->cubin}));
  return fresh;
}

std::string bodyDigestOf(StringRef ptx, const std::string &symbol) {
  const std::string body = withoutDirectives(entryOf(ptx, symbol), boundDirectives);
  return digest(replaceAll(withoutDirectives(body, {".loc\t", ".loc ", "//"}), symbol, ""));
}

} // namespace cuspill
