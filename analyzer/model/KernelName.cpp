#include "model/KernelName.h"
#include "support/Identifiers.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/Regex.h>

#include <cstdlib>

namespace cuspill {
namespace {

std::string substituteAll(const llvm::Regex &pattern, StringRef text, StringRef replacement) {
  std::string result;
  llvm::SmallVector<StringRef, 4> match;
  while (pattern.match(text, &match)) {
    const size_t at = match[0].data() - text.data();
    result += text.take_front(at);
    result += replacement;
    text = text.drop_front(at + match[0].size());
  }
  return result + text.str();
}

/// Whether the name of an inline or internal namespace encodes a version, an architecture list or a
/// path hash.
bool isVolatileNamespace(StringRef name) {
  for (const StringRef prefix : {"CUB_", "THRUST_", "_V_", "_CUB_", "__"}) {
    StringRef rest = name;
    if (rest.consume_front(prefix) && !rest.empty() && llvm::isDigit(rest.front()))
      return true;
  }
  return name.starts_with("_INTERNAL_");
}

std::string withoutVolatileNamespaces(StringRef text) {
  std::string result;
  while (!text.empty()) {
    const StringRef word = text.take_while(isIdentifierCharacter);
    const size_t length = std::max<size_t>(word.size(), 1);
    if (isVolatileNamespace(word) && text.drop_front(length).starts_with("::")) {
      text = text.drop_front(length + 2);
      continue;
    }
    result += text.take_front(length);
    text = text.drop_front(length);
  }
  return result;
}

/// With -rdc nvcc prefixes a static function with __nv_static_<length>_<path hash>_, Clang appends
/// __intern__<hash> to a static kernel, and ptxas numbers the copies that it makes of a function
/// with $<n>.
StringRef withoutDecoration(StringRef symbol) {
  size_t length = 0;
  StringRef rest = symbol;
  if (rest.consume_front("__nv_static_") && !rest.consumeInteger(10, length) &&
      length + 2 < rest.size())
    symbol = rest.drop_front(length + 2);
  symbol = symbol.split("__intern__").first;
  const auto [original, copy] = symbol.rsplit('$');
  return !copy.empty() && llvm::all_of(copy, llvm::isDigit) ? original : symbol;
}

std::string adopt(char *text) {
  std::string result = text == nullptr ? "" : withoutVolatileNamespaces(text);
  std::free(text);
  return result;
}

/// Replaces the text that is nested more than `depthKept` brackets deep.
std::string elideBelow(StringRef name, unsigned depthKept, StringRef replacement,
                       StringRef brackets = "<>") {
  std::string result;
  unsigned depth = 0;
  for (const char c : name) {
    if (c == brackets.back() && depth > 0)
      --depth;
    if (depth <= depthKept)
      result += c;
    if (c == brackets.front() && depth++ == depthKept)
      result += replacement;
  }
  return result;
}

/// Removes parameter lists, and the casts that the demangler puts before enumerators.
std::string withoutParentheses(StringRef name) {
  return replaceAll(elideBelow(name, 0, "", "()"), "()", "");
}

} // namespace

KernelName KernelName::ofSymbol(StringRef symbol) {
  const std::string mangled = withoutDecoration(symbol).str();
  llvm::ItaniumPartialDemangler demangler;
  if (!mangled.starts_with("_Z") || demangler.partialDemangle(mangled.c_str()) ||
      !demangler.isFunction())
    return {mangled, mangled};
  return {adopt(demangler.getFunctionName(nullptr, nullptr)),
          adopt(demangler.finishDemangle(nullptr, nullptr))};
}

bool hasLambda(StringRef name) { return name.contains("'lambda") || name.contains("$_"); }

std::string withoutLambdaNumbers(StringRef name) {
  static const llvm::Regex lambda(R"('lambda[0-9]*'|\$_[0-9]+)");
  return hasLambda(name) ? substituteAll(lambda, name, "'lambda'") : name.str();
}

std::string withoutLambdaDetails(StringRef name) {
  return hasLambda(name) ? withoutParentheses(withoutLambdaNumbers(name)) : name.str();
}

std::string unqualifiedName(StringRef name) {
  const std::string bare = replaceAll(elideBelow(name, 0, ""), "<>", "");
  const size_t scope = bare.rfind("::");
  return scope == std::string::npos ? bare : bare.substr(scope + 2);
}

bool matchesName(StringRef pattern, const std::string &name) {
  const std::string qualified = name.substr(0, name.find('<'));
  const std::string unqualified = unqualifiedName(name);
  const std::string instance = unqualified + name.substr(qualified.size());
  return llvm::any_of(Strings{name, qualified, unqualified, instance}, [&](StringRef form) {
    return matchesWildcard(replaceAll(pattern, " ", ""), replaceAll(form, " ", ""));
  });
}

std::string shortened(StringRef name, size_t width) {
  if (name.size() <= width)
    return name.str();
  std::string result = withoutParentheses(replaceAll(name, "(anonymous namespace)::", ""));
  for (unsigned depth = 3; depth > 0 && result.size() > width; --depth)
    result = elideBelow(result, depth, "...");
  if (result.size() <= width)
    return result;
  // The leading arguments tell instantiations apart, so keep those that fit.
  const StringRef tail = ", ...>";
  const std::string bare = elideBelow(result, 0, "...");
  for (size_t comma = result.rfind(", ", width - tail.size());
       comma != std::string::npos && comma > 0; comma = result.rfind(", ", comma - 1)) {
    const StringRef head = StringRef(result).take_front(comma);
    if (head.count('<') == head.count('>') + 1 && head.count('(') == head.count(')'))
      return (head + tail).str();
  }
  return bare.size() <= width ? bare : "..." + bare.substr(bare.size() - width + 3);
}

} // namespace cuspill
