#include "engine/SourceSketch.h"
#include "support/Identifiers.h"

#include <llvm/ADT/StringExtras.h>

#include <set>

namespace cuspill {

namespace {

/// Every number counts as the same word, so that a change of size leaves the sketch alone.
void addLine(StringRef line, Sketch &sketch, std::set<StringRef> &identifiers) {
  std::string previous;
  for (line = line.split("//").first.ltrim(); !line.empty(); line = line.ltrim()) {
    StringRef token =
        line.take_front(std::max<size_t>(line.take_while(isIdentifierCharacter).size(), 1));
    line = line.drop_front(token.size());
    if (llvm::isDigit(token.front())) {
      token = "0";
    } else if (isIdentifierCharacter(token.front())) {
      identifiers.insert(token);
      sketch.add(token);
    }
    sketch.add(std::exchange(previous, token.str()) + " " + token.str());
  }
}

/// The lambdas of a project share their launcher and their helpers, which would make them all
/// alike.
bool isOwnLine(const Kernel &kernel, StringRef file, unsigned line) {
  const Callable &callable = kernel.origin.callable;
  return callable.lastLine == 0 || (file == callable.location.file && callable.firstLine <= line &&
                                    line <= callable.lastLine);
}

} // namespace

std::vector<Kernel> withWording(std::vector<Kernel> kernels, const Sources &sources) {
  std::map<std::string, std::vector<StringRef>> texts;
  for (Kernel &kernel : kernels) {
    std::map<std::string, std::set<unsigned>> lines;
    for (const TargetFacts &facts : kernel.targets)
      if (facts.measured)
        for (const auto &[file, numbers] : facts.measured->sourceLines)
          lines[file].insert(numbers.begin(), numbers.end());
    std::set<StringRef> identifiers;
    Sketch shared;
    for (const auto &[file, numbers] : lines) {
      const auto [text, added] = texts.try_emplace(file);
      if (added)
        text->second = linesOf(sources.textOf(file));
      for (const unsigned number : numbers)
        if (number <= text->second.size())
          addLine(text->second[number - 1],
                  isOwnLine(kernel, file, number) ? kernel.wording : shared, identifiers);
    }
    if (llvm::any_of(kernel.targets,
                     [](const TargetFacts &facts) { return !facts.inMemory.empty(); }))
      kernel.identifiers = {identifiers.begin(), identifiers.end()};
  }
  return kernels;
}

} // namespace cuspill
