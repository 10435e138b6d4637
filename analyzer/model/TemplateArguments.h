// Reads the template arguments of demangled names, and finds those that tell instantiations apart.
#pragma once

#include "model/KernelOrigin.h"

namespace cuspill {

struct NamedArgument {
  /// Empty if Clang has not given it.
  std::string parameter;
  /// Without namespaces, and with an enumerator's name in place of its number.
  std::string value;

  /// "HasZ=true".
  std::string spelling() const { return parameter.empty() ? value : parameter + "=" + value; }
};

/// What a list has in place of an argument that only other instantiations have.
constexpr StringRef noArgument = "none";

/// "Solver<float>::step<3>" gives "Solver::step".
std::string withoutArguments(StringRef name);

/// "Solver<float>::step<3>" gives "step<3>".
std::string withoutScope(StringRef name);

/// "Solver<float>::step<3, A<1>>" gives "float", "3" and "A<1>".
std::vector<StringRef> outerArgumentsOf(StringRef name);

/// The name with each lambda's type cut down to its function's name and its own parameters, as in
/// "step<3>::lambda(int)". What is left out is long, and the compilers spell it differently.
std::string withPlainLambdas(StringRef name);

/// Every argument in the name, at any depth, in each spelling that a label may give it.
std::vector<NamedArgument> argumentsIn(StringRef name, const TemplateNames &known);

/// For each of the names, the list of the arguments in which it differs from the others, as in
/// "<HasZ=true, ...>". If some list would be wider than `width`, each has only as many as it needs
/// to be unique. The lists are empty if the names are all the same.
Strings differingArguments(llvm::ArrayRef<std::string> fullNames, const TemplateNames &known,
                           size_t width);

} // namespace cuspill
