#include "model/KernelLabels.h"

#include "model/KernelName.h"
#include "model/TemplateArguments.h"

#include <map>

namespace cuspill {
namespace {

/// A name that is no longer than this is its own label.
constexpr size_t labelWidth = 56;
constexpr size_t argumentsWidth = 48;

using Members = std::vector<size_t>;

std::string joined(const std::string &function, const Callable &callable,
                   const std::string &functor) {
  const std::string own = callable.loop.empty() ? functor : '"' + callable.loop + '"';
  if (own.empty())
    return function.empty() ? "lambda" : function;
  return function.empty() ? own : function + ": " + own;
}

class Labeller {
public:
  explicit Labeller(llvm::ArrayRef<LabelSource> kernels)
      : kernels(kernels), labels(kernels.size()) {}

  Strings run() {
    std::map<std::string, Members> templates;
    std::map<std::pair<Location, std::string>, Members> callables;
    for (const auto [at, kernel] : llvm::enumerate(kernels))
      if (kernel.origin != nullptr && callableOf(at).known())
        callables[{callableOf(at).location, plainLabelOf(callableOf(at))}].push_back(at);
      else
        templates[withoutArguments(kernel.name)].push_back(at);
    for (const Members &family : llvm::make_second_range(templates))
      labelByName(family);
    for (const Members &family : llvm::make_second_range(callables))
      labelByCallable(family);
    return std::move(labels);
  }

private:
  const Callable &callableOf(size_t at) const { return kernels[at].origin->callable; }

  Strings differences(const Members &family, const auto &nameOf) const {
    std::set<TemplateNames::Template> templates;
    std::set<TemplateNames::Enumerator> enumerators;
    Strings names;
    for (const size_t at : family) {
      names.emplace_back(nameOf(at));
      if (const KernelOrigin *origin = kernels[at].origin; origin != nullptr && family.size() > 1) {
        templates.insert(origin->names.templates.begin(), origin->names.templates.end());
        enumerators.insert(origin->names.enumerators.begin(), origin->names.enumerators.end());
      }
    }
    return differingArguments(
        names, {{templates.begin(), templates.end()}, {enumerators.begin(), enumerators.end()}},
        argumentsWidth);
  }

  Strings nameDifferences(const Members &family) const {
    return differences(family, [&](size_t at) { return kernels[at].name; });
  }

  void labelByName(const Members &family) {
    const bool fit =
        llvm::all_of(family, [&](size_t at) { return kernels[at].name.size() <= labelWidth; });
    for (const auto [at, arguments] :
         llvm::zip(family, fit ? Strings(family.size()) : nameDifferences(family)))
      labels[at] = arguments.empty() ? shortened(withPlainLambdas(kernels[at].name), labelWidth)
                                     : unqualifiedName(kernels[at].name) + arguments;
  }

  void labelByCallable(const Members &family) {
    const Strings ofFunction =
        differences(family, [&](size_t at) { return callableOf(at).function; });
    std::map<std::string, Members> byFunction;
    for (const auto [at, arguments] : llvm::zip(family, ofFunction))
      byFunction[withoutArguments(callableOf(at).function) + arguments].push_back(at);
    std::map<std::string, Members> alike;
    for (const auto &[function, members] : byFunction)
      for (const auto [at, arguments] : llvm::zip(
               members, differences(members, [&](size_t at) { return callableOf(at).functor; }))) {
        const std::string functor = withoutArguments(callableOf(at).functor);
        const size_t tag = std::min(functor.find('/'), functor.size());
        labels[at] = joined(function, callableOf(at),
                            functor.substr(0, tag) + arguments + functor.substr(tag));
        // A long string often repeats its function's name.
        if (labels[at].size() > labelWidth && StringRef(callableOf(at).loop).starts_with(function))
          labels[at] = joined("", callableOf(at), "");
        alike[labels[at]].push_back(at);
      }
    for (const Members &members : llvm::make_second_range(alike))
      addLaunchers(members);
  }

  /// One callable may run in several kernels, or in several instantiations of one.
  void addLaunchers(const Members &members) {
    std::map<std::string, Members> byLauncher;
    for (const size_t at : members)
      byLauncher[unqualifiedName(kernels[at].name)].push_back(at);
    for (const auto &[launcher, family] : byLauncher)
      for (const auto [at, arguments] : llvm::zip(family, nameDifferences(family)))
        if (byLauncher.size() > 1)
          labels[at] += formatted(" ({0}{1})", launcher, arguments);
        else if (!arguments.empty())
          labels[at] += " " + arguments;
  }

  llvm::ArrayRef<LabelSource> kernels;
  Strings labels;
};

} // namespace

std::string plainLabelOf(const Callable &callable) {
  return joined(withoutArguments(callable.function), callable, withoutArguments(callable.functor));
}

std::string writtenNameOf(StringRef name, StringRef plainLabel) {
  const auto [function, own] = plainLabel.split(": ");
  const StringRef functor = own.starts_with("\"") ? "" : own.split('/').first;
  if (!functor.empty())
    return functor.str();
  return unqualifiedName(plainLabel.empty() ? name : function.split('/').first);
}

Strings labelsOf(llvm::ArrayRef<LabelSource> kernels) { return Labeller(kernels).run(); }

} // namespace cuspill
