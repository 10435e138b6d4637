#include "binary/CompilerMessages.h"

#include <llvm/ADT/StringExtras.h>

#include <set>

namespace cuspill {
namespace {

using Kind = CompilerWarning::Kind;

struct KnownLoss {
  StringRef subject;
  StringRef reason;
  Kind kind;
};

/// The first row that matches counts.
constexpr KnownLoss knownLosses[] = {
    {"wgmma", "insufficient register resources", Kind::WgmmaRegisters},
    {"wgmma", "function call", Kind::WgmmaCall},
    {"wgmma", "Extern calls", Kind::WgmmaCall},
    {"wgmma", "non wgmma instructions", Kind::WgmmaOperands},
    {"wgmma", "divergent path", Kind::WgmmaDivergence},
    {"wgmma", "serialized", Kind::WgmmaOther},
    {"'setmaxnreg' ignored", "register count at entry", Kind::BudgetUnknownEntry},
    {"'setmaxnreg' ignored", "'extern' call", Kind::BudgetCall},
    {"'setmaxnreg' ignored", "across compilation units", Kind::BudgetSeparate},
    {"'setmaxnreg' ignored", "debugging", Kind::BudgetDebug},
    {"'setmaxnreg' ignored", "minimum register", Kind::BudgetTooLow},
};

/// Reads "… at line 9", or "… at line 9 of path".
Location instantiationIn(StringRef line, const Location &warning, const PathContext &paths) {
  const auto [number, path] = line.rsplit(" at line ").second.split(" of ");
  Location location = path.empty() ? warning : paths.locate(path.trim('"'));
  return llvm::to_integer(number.trim(), location.line, 10) ? location : Location{};
}

} // namespace

std::vector<CompilerMessage> readPerformanceLosses(StringRef log) {
  constexpr StringRef mark = "Potential Performance Loss: ";
  std::vector<CompilerMessage> messages;
  std::set<StringRef> seen;
  for (size_t at = log.find(mark); at != StringRef::npos; at = log.find(mark, at + 1)) {
    const StringRef head = log.slice(log.rfind('\n', at) + 1, at);
    const StringRef whole = log.substr(at + mark.size()).split('\n').first.trim();
    if (!seen.insert(whole).second)
      continue;
    const auto [text, function] = whole.rsplit(" the function '");
    CompilerMessage message{.function = function.split('\'').first.str()};
    message.warning.code = head.split('(').second.split(')').first;
    message.warning.text = function.empty() ? whole.rtrim('.') : text.rsplit(' ').first;
    const auto *known = llvm::find_if(knownLosses, [&](const KnownLoss &row) {
      return whole.contains(row.subject) && whole.contains(row.reason);
    });
    message.warning.kind = known == std::end(knownLosses) ? Kind::Unknown : known->kind;
    messages.push_back(std::move(message));
  }
  return messages;
}

std::vector<CompilerMessage> readHostCalls(StringRef messages, const PathContext &paths) {
  std::map<Location, CompilerMessage> byLine;
  CompilerMessage *current = nullptr;
  for (const StringRef line : linesOf(messages)) {
    // path(5): warning #20013-D: calling a constexpr __host__ function("f") from a …
    const auto [place, text] = line.split("): warning");
    if (text.empty()) {
      if (current != nullptr && line.contains("instantiation of") && line.contains(" at line "))
        current->instantiatedAt.push_back(instantiationIn(line, current->warning.location, paths));
      continue;
    }
    current = nullptr;
    const auto [path, number] = place.rsplit('(');
    Location location = paths.locate(path);
    if (!text.contains("calling a ") || !text.contains("__host__ function") ||
        !text.contains("from a __host__ __device__ function") ||
        !llvm::to_integer(number, location.line, 10))
      continue;
    current = &byLine[location];
    // nvcc warns of one call several times, and at last spells out the callee.
    const StringRef callee =
        text.split("__host__ function(\"").second.split("\") from a").first.trim();
    current->warning = {
        .kind = Kind::HostCall,
        .code = text.split('#').second.take_while(llvm::isDigit).str(),
        .text = callee.size() > current->warning.text.size() ? callee.str() : current->warning.text,
        .location = location};
  }
  std::vector<CompilerMessage> calls;
  for (CompilerMessage &message : llvm::make_second_range(byLine))
    calls.push_back(std::move(message));
  return calls;
}

} // namespace cuspill
