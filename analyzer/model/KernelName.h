// Demangles, normalises, matches and shortens kernel names. Start at KernelName::ofSymbol().
#pragma once

#include "support/Text.h"

namespace cuspill {

/// A function's names, without the parts that depend on the checkout path, the architecture list
/// or the version of CUB, Thrust, libcu++ and the compiler.
struct KernelName {
  /// Qualified, with template arguments, without parameters: "ring<80>".
  std::string name;
  /// "void ring<80>(float*, int)".
  std::string signature;

  static KernelName ofSymbol(StringRef symbol);
  bool operator==(const KernelName &) const = default;
};

/// A quick test of a mangled name, which has false positives.
inline bool mayBeCallOperator(StringRef symbol) {
  return symbol.contains("clE") || symbol.contains("clI");
}

bool hasLambda(StringRef name);

/// The name with lambdas unnumbered. nvcc and Clang number them differently.
std::string withoutLambdaNumbers(StringRef name);

/// The name with lambdas unnumbered and without the parameters of the functions around them.
std::string withoutLambdaDetails(StringRef name);

/// "ns::ring<80>" gives "ring".
std::string unqualifiedName(StringRef name);

/// Whether a wildcard pattern matches the name, with or without its namespace and its template
/// arguments.
bool matchesName(StringRef pattern, const std::string &name);

/// The name with its innermost template arguments left out until it fits in a message.
std::string shortened(StringRef name, size_t width = 72);

} // namespace cuspill
