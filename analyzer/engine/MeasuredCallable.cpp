#include "engine/MeasuredCallable.h"

#include "model/KernelName.h"
#include "model/TemplateArguments.h"

namespace cuspill {
namespace {

StringRef outerNamespaceOf(StringRef name) {
  const StringRef head = name.take_until([](char c) { return c == '<' || c == '('; });
  return head.contains("::") ? head.split("::").first : "";
}

/// "void ns::step<3>(int)::'lambda'(int)" gives "step".
std::string functionOfLambda(StringRef type) {
  const std::string plain = withoutArguments(withPlainLambdas(type));
  return unqualifiedName(StringRef(plain).take_front(plain.find("::lambda")));
}

} // namespace

Callable measuredCallable(const MeasuredKernel &kernel, StringRef source) {
  const std::string name = KernelName::ofSymbol(kernel.symbol).name;
  Callable best;
  // A wrapper's type has the wrapped one among its arguments, so the wrapped one's is shorter.
  std::tuple<bool, bool, bool, ptrdiff_t> bestRank;
  for (const CallOperator &candidate : kernel.callOperators) {
    const std::string function = KernelName::ofSymbol(candidate.symbol).name;
    StringRef type = StringRef(function).rsplit("::operator()").first;
    if (type.size() == function.size())
      continue;
    const bool lambda = hasLambda(withoutArguments(type));
    // The demangler leaves out the return type of a lambda's function only in the kernel's name.
    if (!StringRef(name).contains(lambda ? type.substr(type.rfind("::'lambda")) : type))
      continue;
    const bool inSource = candidate.location.file == source;
    const bool foreign = outerNamespaceOf(type) != outerNamespaceOf(name);
    const std::tuple rank(inSource, foreign, lambda, -static_cast<ptrdiff_t>(type.size()));
    if ((best.known() && rank <= bestRank) ||
        (candidate.location.file.starts_with('/') && !inSource && !foreign))
      continue;
    bestRank = rank;
    best = {.location = {candidate.location.file, candidate.location.line},
            .function = lambda ? functionOfLambda(type) : "",
            .functor = lambda ? "" : unqualifiedName(type),
            .incidental = !lambda && !kernel.location.library &&
                          (!foreign || candidate.location.file == kernel.location.file)};
  }
  return best;
}

} // namespace cuspill
