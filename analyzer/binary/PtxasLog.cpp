#include "binary/PtxasLog.h"

#include <llvm/ADT/StringExtras.h>

#include <set>

namespace cuspill {
namespace {

/// The number in the item of "Used 32 registers, 400 bytes smem" that ends with the unit.
template <class Number> bool readItem(StringRef line, StringRef unit, Number &number) {
  for (StringRef item : llvm::split(line, ',')) {
    item = item.trim();
    item.consume_front_insensitive("used ");
    if (item.consume_back(unit))
      return llvm::to_integer(item.trim(), number, 10);
  }
  return false;
}

/// The text after "ptxas info    : ".
StringRef messageOf(StringRef line) { return line.split(" : ").second.trim(); }

Error notUnderstood(StringRef tool, StringRef line) {
  return failure(
      "cannot understand this output of {0}: '{1}'; its toolkit may be newer than cuspill", tool,
      line.trim());
}

bool readFrame(StringRef line, FunctionProperties &function) {
  return readItem(line, "bytes stack frame", function.stackBytes) &&
         readItem(line, "bytes spill stores", function.spillStoreBytes) &&
         readItem(line, "bytes spill loads", function.spillLoadBytes);
}

/// Records a function's properties. They belong to the kernel that is being compiled if the symbols
/// match, and otherwise to a function that follows it.
void add(const FunctionProperties &function, LoggedKernel *kernel, PtxasLog &log) {
  if (kernel != nullptr && kernel->symbol == function.symbol) {
    kernel->figures.stackBytes = function.stackBytes;
    kernel->figures.spillStoreBytes = function.spillStoreBytes;
    kernel->figures.spillLoadBytes = function.spillLoadBytes;
    return;
  }
  log.functions.push_back(function);
  if (kernel != nullptr)
    kernel->followers.push_back(function);
}

/// ptxas omits shared memory and barriers from the line when the kernel uses none.
bool readUsage(StringRef message, ResourceUsage &figures) {
  return readItem(message, "registers", figures.registers) &&
         (!message.contains("smem") || readItem(message, "bytes smem", figures.sharedBytes)) &&
         (!message.contains("barriers") || readItem(message, "barriers", figures.barriers));
}

} // namespace

Expected<PtxasLog> readPtxasLog(StringRef text) {
  PtxasLog log;
  std::set<StringRef> ignoredBounds;
  std::set<std::string> withFrame;
  std::set<std::string> withUsage;
  const std::vector<StringRef> lines = linesOf(text);
  for (size_t at = 0; at < lines.size(); ++at) {
    StringRef message = messageOf(lines[at]);
    LoggedKernel *kernel = log.kernels.empty() ? nullptr : &log.kernels.back();
    if (message.consume_front("Compiling entry function '")) {
      log.kernels.push_back({.symbol = message.split('\'').first.str()});
    } else if (message.consume_front("Function properties for ")) {
      FunctionProperties function{.symbol = message.str()};
      const StringRef frame = ++at < lines.size() ? lines[at] : "";
      if (!readFrame(frame, function))
        return notUnderstood("ptxas", frame);
      withFrame.insert(function.symbol);
      add(function, kernel, log);
    } else if (message.starts_with("Used ") && kernel != nullptr) {
      if (!readUsage(message, kernel->figures))
        return notUnderstood("ptxas", lines[at]);
      unsigned cumulative = 0;
      readItem(message, "bytes cumulative stack size", cumulative);
      kernel->figures.stackBytes = std::max(kernel->figures.stackBytes, cumulative);
      withUsage.insert(kernel->symbol);
    } else if (message.contains("minnctapersm will be ignored")) {
      ignoredBounds.insert(message.split("for entry ").second.split(' ').first);
    }
  }
  for (LoggedKernel &kernel : log.kernels) {
    if (!withFrame.contains(kernel.symbol) || !withUsage.contains(kernel.symbol))
      return failure("ptxas printed no figures for {0}", kernel.symbol);
    kernel.minBlocksIgnored = ignoredBounds.contains(kernel.symbol);
  }
  return log;
}

Expected<std::map<std::string, ResourceUsage>> readNvlinkLog(StringRef text) {
  std::map<std::string, ResourceUsage> kernels;
  const std::vector<StringRef> lines = linesOf(text);
  for (size_t at = 0; at < lines.size(); ++at) {
    StringRef message = messageOf(lines[at]);
    if (!message.consume_front("Function properties for '"))
      continue;
    ResourceUsage &figures = kernels[message.split('\'').first.str()];
    const StringRef usage = ++at < lines.size() ? messageOf(lines[at]) : "";
    if (!readUsage(usage, figures) || !readItem(usage, "stack", figures.stackBytes))
      return notUnderstood("nvlink", usage);
  }
  return kernels;
}

} // namespace cuspill
