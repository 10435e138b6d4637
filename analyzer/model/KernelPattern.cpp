#include "model/KernelPattern.h"

#include "model/KernelLabels.h"
#include "model/TemplateArguments.h"
#include "support/Identifiers.h"

#include <llvm/ADT/StringExtras.h>

namespace cuspill {
namespace {

/// Shells and YAML strip quotes, so a pattern is read without them.
std::string squeezed(StringRef text) {
  std::string result = replaceAll(replaceAll(text, "...", "*"), "\u2026", "*");
  llvm::erase_if(result, [](char c) { return c == ' ' || c == '"'; });
  return result;
}

bool matchesText(StringRef pattern, StringRef text) {
  return !text.empty() && matchesWildcard(squeezed(pattern), squeezed(text));
}

bool isFile(StringRef named, StringRef file) {
  named.consume_front("./");
  if (named.starts_with("/") && !file.starts_with("/"))
    std::swap(named, file);
  return !named.empty() && file.consume_back(named) && (file.empty() || file.ends_with("/"));
}

/// "a.cu:12".
bool isAtLine(StringRef place, const Kernel &kernel) {
  const auto [file, number] = place.rsplit(':');
  unsigned line = 0;
  return llvm::to_integer(number, line, 10) && line == kernel.location.line &&
         isFile(file, kernel.location.file);
}

/// "a.cu:12", "a.cu", or "a.cu:12 in b.cu", each with an optional " #2".
bool isAt(StringRef place, const Kernel &kernel) {
  const auto [line, source] = place.split(" #").first.split(" in ");
  if (!source.empty())
    return isAtLine(line, kernel) && isFile(source, kernel.id.source);
  return isAtLine(line, kernel) || isFile(line, kernel.id.source);
}

/// The names, labels and parts of labels that have no template arguments.
Strings formsOf(const Kernel &kernel) {
  const std::string launcher = unqualifiedName(kernel.id.name);
  Strings forms{launcher, withoutArguments(kernel.id.name)};
  const Callable &callable = kernel.origin.callable;
  if (!callable.known())
    return forms;
  const std::string functor = withoutArguments(callable.functor);
  Callable unscoped = callable;
  unscoped.function = unqualifiedName(callable.function);
  llvm::append_values(forms, plainLabelOf(callable), plainLabelOf(unscoped),
                      formatted("{0} ({1})", plainLabelOf(callable), launcher),
                      withoutArguments(callable.function), unscoped.function, callable.loop,
                      functor, functor.substr(0, functor.find('/')));
  llvm::append_range(forms, callable.aliases);
  return forms;
}

/// Whether each argument that the pattern lists is one of the kernel's.
bool hasArguments(StringRef pattern, const Kernel &kernel) {
  const KernelOrigin &origin = kernel.origin;
  std::vector<NamedArgument> own;
  for (const StringRef name : {kernel.id.name, origin.callable.function, origin.callable.functor})
    llvm::append_range(own, argumentsIn(name, origin.names));
  return llvm::all_of(outerArgumentsOf(pattern), [&](StringRef wanted) {
    return squeezed(wanted) == "*" || wanted == noArgument ||
           llvm::any_of(own, [&](const NamedArgument &argument) {
             // A star at the end is a pointer's.
             const auto matches = [&](StringRef text) {
               return matchesText(wanted, text) &&
                      (!wanted.ends_with("*") || wanted.ends_with("=*") || text.ends_with("*"));
             };
             return matches(argument.spelling()) || matches(argument.value);
           });
  });
}

bool matchesLabel(StringRef pattern, const Kernel &kernel) {
  if (squeezed(pattern) == squeezed(kernel.id.shortLabel()) ||
      llvm::any_of(formsOf(kernel), [&](StringRef form) { return matchesText(pattern, form); }))
    return true;
  // A name's own list is exact, so "ring<8>" must not match "ring<8, 2>".
  const bool choosesArguments = kernel.origin.callable.known() || pattern.contains('=') ||
                                pattern.contains("...") || pattern.contains("\u2026");
  // The launcher is in parentheses, where its arguments would be taken for a function's parameters.
  const size_t launcher = pattern.ends_with(">)") ? pattern.rfind(" (") : StringRef::npos;
  const StringRef own = pattern.take_front(launcher);
  const StringRef ofLauncher = pattern.substr(launcher).ltrim(" (").rtrim(')');
  const std::string bare =
      withoutArguments(own) + (ofLauncher.empty() ? "" : " (" + withoutArguments(ofLauncher) + ")");
  return choosesArguments && bare != pattern && hasArguments(own, kernel) &&
         hasArguments(ofLauncher, kernel) &&
         llvm::any_of(formsOf(kernel), [&](StringRef form) { return matchesText(bare, form); });
}

} // namespace

bool matchesKernel(StringRef pattern, const Kernel &kernel) {
  if (matchesName(pattern, kernel.id.name) || isAtLine(pattern, kernel) ||
      matchesLabel(pattern, kernel))
    return true;
  auto [label, place] = pattern.rsplit(" [");
  return place.consume_back("]") && isAt(place, kernel) && matchesKernel(label, kernel);
}

std::string identifierIn(StringRef pattern) {
  const std::string name = unqualifiedName(pattern);
  return llvm::all_of(name, isIdentifierCharacter) ? name : "";
}

} // namespace cuspill
