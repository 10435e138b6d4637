#include "baseline/Edits.h"

namespace cuspill {
namespace {

/// The lines that the kernel has code from, and those between its declaration and its last line.
bool isPartOf(const Kernel &kernel, const TargetFacts &facts, const std::string &file,
              llvm::ArrayRef<unsigned> codeLines, unsigned line) {
  if (llvm::binary_search(codeLines, line))
    return true;
  if (file != kernel.location.file)
    return false;
  const Location &bounds = facts.bounds.location;
  const unsigned first = bounds.known() && bounds.file == file
                             ? std::min(bounds.line, kernel.location.line)
                             : kernel.location.line;
  return first <= line && line <= codeLines.back();
}

bool hasOtherArguments(const Kernel &kernel, const std::string &formerName) {
  return !formerName.empty() && unqualifiedName(formerName) == unqualifiedName(kernel.id.name) &&
         withoutLambdaDetails(formerName) != withoutLambdaDetails(kernel.id.name);
}

/// The lines that launch or instantiate the kernel.
std::vector<Location> usesOf(const Kernel &kernel) {
  std::vector<Location> lines{kernel.origin.boundsArgument, kernel.origin.call};
  for (const KernelLaunch &launch : kernel.launches)
    llvm::append_values(lines, launch.location, launch.caller, launch.statement);
  llvm::erase_if(lines, [](const Location &line) { return !line.known() || line.library; });
  return lines;
}

/// A definition with its file.
using Found = std::pair<const std::string *, const NamedDefinition *>;
using DefinitionsByName = std::map<StringRef, std::vector<Found>>;

/// What a word of the file may stand for. A local definition hides the others, unless the word is
/// qualified, as in `constexpr int size = Traits::size`.
std::vector<Found> lookUp(const SourceToken &word, bool isQualified, StringRef file,
                          const DefinitionsByName &byName) {
  const auto named = byName.find(word.text);
  if (named == byName.end())
    return {};
  std::vector<Found> local;
  std::vector<Found> global;
  for (const Found &found : named->second)
    if (const auto &scope = found.second->scope; !scope)
      global.push_back(found);
    else if (!isQualified && *found.first == file && scope->contains(word.line))
      local.push_back(found);
  return local.empty() ? global : local;
}

} // namespace

llvm::ArrayRef<unsigned> EditFinder::editedIn(const std::string &file) const {
  const auto found = reference.changedLines.find(file);
  if (found == reference.changedLines.end())
    return {};
  return found->second;
}

const FileDefinitions &EditFinder::definitionsOf(const std::string &file) {
  const auto [entry, added] = files.try_emplace(file);
  if (added)
    entry->second = definitionsIn(sources.textOf(file));
  return entry->second;
}

Strings EditFinder::filesOf(const Kernel &kernel) const {
  Strings found{kernel.id.source};
  const auto add = [&](const std::string &file) {
    if (!llvm::is_contained(found, file))
      found.push_back(file);
  };
  if (kernel.location.known() && !kernel.location.library)
    add(kernel.location.file);
  if (const auto read = reference.editedHeaders.find(kernel.id.source);
      read != reference.editedHeaders.end())
    llvm::for_each(read->second, add);
  return found;
}

/// The edited line that launches or instantiates the kernel. A baseline file does not tell what
/// was edited, so there it is the kernel's only launch.
Location EditFinder::instantiatingLineOf(const Kernel &kernel) const {
  if (reference.kind == BaselineKind::File)
    return kernel.launches.size() == 1 && !kernel.launcher.known()
               ? kernel.launches.front().location
               : Location();
  for (const Location &line : usesOf(kernel))
    if (llvm::binary_search(editedIn(line.file), line.line))
      return line;
  // An explicit instantiation is no launch, and a launch may have several lines.
  for (const std::string &file : {kernel.id.source, kernel.location.file})
    for (const unsigned number : editedIn(file)) {
      const StringRef text = sources.lineAt({file, number}).value_or("");
      if (const size_t at = text.find(unqualifiedName(kernel.id.name) + "<"); at != StringRef::npos)
        return {file, number, static_cast<unsigned>(at + 1)};
    }
  return {};
}

/// The kernel's launches, and the functions that it has code from. Of the function around a lambda
/// it takes only the lambda.
std::vector<EditFinder::Passage> EditFinder::passagesOf(const Kernel &kernel,
                                                        const TargetFacts &facts) {
  std::vector<Passage> passages;
  for (const Location &use : usesOf(kernel))
    passages.emplace_back(use.file, LineRange{use.line, use.line});
  if (passages.empty()) { // It is instantiated explicitly.
    const std::vector<SourceToken> &tokens = definitionsOf(kernel.id.source).tokens;
    for (const auto [name, next] : llvm::zip(tokens, llvm::drop_begin(tokens, !tokens.empty())))
      if (next.text == "<" && name.text == unqualifiedName(kernel.id.name))
        passages.emplace_back(kernel.id.source, LineRange{name.line, name.line});
  }
  const Callable &callable = kernel.origin.callable;
  for (const auto &[file, lines] : facts.measured->sourceLines)
    for (const LineRange &function :
         file.starts_with('/') ? std::vector<LineRange>() : definitionsOf(file).functions)
      if (file == callable.location.file && function.contains(callable.firstLine))
        passages.emplace_back(file, LineRange{callable.firstLine, callable.lastLine});
      else if (llvm::any_of(lines, [&](unsigned line) { return function.contains(line); }))
        passages.emplace_back(file, function);
  return passages;
}

/// Follows each word of the kernel's text to its definitions, and on from the words of those.
std::vector<EditedName> EditFinder::editedNamesOf(const Kernel &kernel, const TargetFacts &facts) {
  DefinitionsByName byName;
  const Strings searched = filesOf(kernel);
  for (const std::string &file : searched)
    for (const NamedDefinition &definition : definitionsOf(file).definitions)
      byName[definition.name.text].emplace_back(&file, &definition);

  std::vector<EditedName> edited;
  std::set<const NamedDefinition *> seen;
  std::vector<Passage> passages = passagesOf(kernel, facts);
  for (size_t at = 0; at < passages.size(); ++at) {
    const Passage passage = passages[at];
    StringRef previous;
    for (const SourceToken &word : definitionsOf(passage.first).tokensOn(passage.second))
      for (const auto &[file, definition] :
           lookUp(word, std::exchange(previous, word.text) == "::", passage.first, byName)) {
        if (!seen.insert(definition).second)
          continue;
        passages.emplace_back(*file, definition->lines);
        const SourceToken &name = definition->name;
        const auto lines = editedIn(*file);
        if (const auto *line = llvm::lower_bound(lines, definition->lines.first);
            line != lines.end() && definition->lines.contains(*line))
          edited.push_back({name.text.str(), {*file, *line, *line == name.line ? name.column : 0}});
      }
  }
  return edited;
}

void EditFinder::addTo(Comparison &comparison, const Kernel &kernel, const TargetFacts &facts) {
  constexpr size_t mostOthers = 6;
  for (const auto &[file, codeLines] : facts.measured->sourceLines)
    for (const unsigned line : editedIn(file))
      if (isPartOf(kernel, facts, file, codeLines, line))
        comparison.changedLines.push_back({.file = file, .line = line});
  if (hasOtherArguments(kernel, comparison.formerName))
    comparison.newArguments = instantiatingLineOf(kernel);
  if (reference.kind != BaselineKind::Revision)
    return;
  if (comparison.newArguments.known())
    comparison.changedLines.push_back(comparison.newArguments);
  comparison.editedNames = editedNamesOf(kernel, facts);
  llvm::erase_if(comparison.editedNames, [&](const EditedName &each) {
    return llvm::any_of(comparison.changedLines,
                        [&](const Location &own) { return own.sameLine(each.location); });
  });
  if (!comparison.changedLines.empty() || !comparison.editedNames.empty())
    return;
  for (const std::string &file : filesOf(kernel))
    for (const Hunk &hunk : reference.hunks)
      if (hunk.file == file && comparison.otherEdits.size() < mostOthers)
        comparison.otherEdits.push_back({file, hunk.line});
}

} // namespace cuspill
