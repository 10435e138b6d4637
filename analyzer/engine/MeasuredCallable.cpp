#include "engine/MeasuredCallable.h"

#include "model/KernelName.h"
#include "model/TemplateArguments.h"

namespace cuspill {
namespace {

StringRef outerNamespaceOf(StringRef name) {
  const StringRef head = name.take_until([](char c) { return c == '<' || c == '('; });
  return head.contains("::") ? head.split("::").first : "";
}

/// "void ns::step<3>(int)::'lambda'(int)" gives "step<3>".
std::string functionOfLambda(StringRef type) {
  const std::string plain = withPlainLambdas(type);
  return withoutScope(StringRef(plain).take_front(plain.rfind("::lambda")));
}

/// The class of an operator(), if the kernel's name has it.
std::string typeOf(const CallOperator &candidate, StringRef kernel) {
  const std::string function = KernelName::ofSymbol(candidate.symbol).name;
  const StringRef type = StringRef(function).rsplit("::operator()").first;
  // The demangler gives a lambda's function its return type only in the kernel's name.
  const bool named = kernel.contains(
      hasLambda(withoutArguments(type)) ? type.substr(type.rfind("::'lambda")) : type);
  return named && type.size() < function.size() ? type.str() : "";
}

} // namespace

Callable measuredCallable(const MeasuredKernel &kernel, StringRef source) {
  const std::string name = KernelName::ofSymbol(kernel.symbol).name;
  Callable best;
  Strings types;
  for (const CallOperator &candidate : kernel.callOperators)
    types.push_back(typeOf(candidate, name));
  std::array<bool, 4> bestRank{};
  for (const auto [candidate, type] : llvm::zip(kernel.callOperators, types)) {
    if (type.empty())
      continue;
    const bool lambda = hasLambda(withoutArguments(type));
    const bool wraps = lambda && llvm::any_of(types, [&](StringRef other) {
                         return !other.empty() && other != type && StringRef(type).contains(other);
                       });
    const bool inSource = candidate.location.file == source;
    const bool foreign = outerNamespaceOf(type) != outerNamespaceOf(name);
    const std::array rank{inSource, foreign, !wraps, lambda};
    if ((best.known() && rank <= bestRank) ||
        (candidate.location.file.starts_with('/') && !inSource && !foreign))
      continue;
    bestRank = rank;
    best = {.location = {candidate.location.file, candidate.location.line},
            .function = lambda ? functionOfLambda(type) : "",
            .functor = lambda ? "" : withoutScope(type),
            .incidental = !lambda && !kernel.location.library &&
                          (!foreign || candidate.location.file == kernel.location.file)};
  }
  return best;
}

} // namespace cuspill
