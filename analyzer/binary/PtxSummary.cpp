#include "binary/PtxSummary.h"

#include "support/Cache.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>

namespace cuspill {

namespace {

bool isWordCharacter(char c) { return llvm::isAlnum(c) || StringRef("_$%.").contains(c); }

struct Function {
  bool kernel = false;
  /// How many braces are open within its body.
  int depth = 0;
  /// Its instructions, with each symbol and label numbered in the order of its first use.
  std::string code;
  llvm::StringMap<unsigned> symbols;
  std::vector<StringRef> symbolsInOrder;
  llvm::StringSet<> operations;

  void add(StringRef line);
};

/// Integer arithmetic is left out because its constants are mostly offsets and trip counts.
bool isTellingConstant(StringRef opcode, StringRef literal) {
  return literal.starts_with("0f") || literal.starts_with("0d") || opcode.starts_with("mov.") ||
         opcode.starts_with("st.") || opcode.starts_with("selp.");
}

void Function::add(StringRef line) {
  StringRef opcode;
  bool inAddress = false;
  const bool isInstruction = line.ends_with(";") && line.find_first_of(" \t") != StringRef::npos;
  for (line = line.ltrim(); !line.empty(); line = line.ltrim()) {
    const StringRef word =
        line.take_front(std::max<size_t>(line.take_while(isWordCharacter).size(), 1));
    line = line.drop_front(word.size());
    inAddress = word == "[" || (inAddress && word != "]");
    const bool isName = llvm::isAlpha(word.front()) || word.front() == '_' || word.front() == '$';
    if (isName && opcode.empty() && (isInstruction || word.contains('.'))) {
      operations.insert(opcode = word);
    } else if (isName && !word.contains('.')) {
      const auto [symbol, added] = symbols.try_emplace(word, symbols.size());
      if (added)
        symbolsInOrder.push_back(word);
      (code += '#') += std::to_string(symbol->second);
      continue;
    } else if (llvm::isDigit(word.front()) && !inAddress && isTellingConstant(opcode, word)) {
      operations.insert(word);
    }
    (code += word) += ' ';
  }
}

StringRef symbolIn(StringRef header) {
  header = header.split(header.contains(".entry ") ? ".entry " : ".func ").second.ltrim();
  if (header.starts_with("("))
    header = header.split(')').second.ltrim();
  return header.take_while(isWordCharacter);
}

llvm::StringMap<Function> functionsIn(StringRef ptx) {
  llvm::StringMap<Function> functions;
  StringRef header;
  Function *open = nullptr;
  for (const StringRef whole : linesOf(ptx)) {
    const StringRef line = whole.substr(0, whole.find("//")).trim();
    if (open == nullptr && (line.contains(".entry ") || line.contains(".func "))) {
      header = line;
    } else if (open == nullptr && line == "{" && !header.empty()) {
      open = &functions[symbolIn(header)];
      open->kernel = std::exchange(header, "").contains(".entry ");
    } else if (open != nullptr && line == "}" && open->depth == 0) {
      open = nullptr;
    } else if (open != nullptr) {
      open->depth += static_cast<int>(line.count('{')) - static_cast<int>(line.count('}'));
      if (!line.starts_with(".") && !line.starts_with("$L__tmp") && !line.starts_with("$L__func_"))
        open->add(line);
    }
  }
  return functions;
}

} // namespace

std::map<std::string, CodeSummary> summariseKernels(StringRef ptx) {
  constexpr size_t fingerprintLength = 16;
  const llvm::StringMap<Function> functions = functionsIn(ptx);
  std::map<std::string, CodeSummary> summaries;
  for (const auto &[symbol, kernel] : functions) {
    if (!kernel.kernel)
      continue;
    CodeSummary &summary = summaries[symbol.str()];
    Strings codes;
    llvm::SetVector<const Function *> reached;
    reached.insert(&kernel);
    for (size_t at = 0; at < reached.size(); ++at) {
      const Function &function = *reached[at];
      codes.push_back(function.code);
      for (const StringRef operation : function.operations.keys())
        summary.operations.add(operation);
      for (const StringRef name : function.symbolsInOrder)
        if (const auto callee = functions.find(name);
            callee != functions.end() && !callee->second.kernel)
          reached.insert(&callee->second);
    }
    summary.fingerprint = digest(codes).substr(0, fingerprintLength);
  }
  return summaries;
}

} // namespace cuspill
