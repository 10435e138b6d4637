#include "suggest/BoundsEditor.h"

#include <llvm/ADT/StringExtras.h>

namespace cuspill {
namespace {

/// A list of arguments as the source spells it, on one line.
struct Spelling {
  /// Up to the closing bracket.
  StringRef text;
  Strings arguments;
};

/// The text starts at the first argument.
std::optional<Spelling> argumentsIn(StringRef text, char closing) {
  Spelling spelling;
  int depth = 0;
  for (size_t at = 0, start = 0; at < text.size(); ++at) {
    const bool ends = depth == 0 && text[at] == closing;
    if (ends || (depth == 0 && text[at] == ','))
      spelling.arguments.push_back(text.slice(std::exchange(start, at + 1), at).trim().str());
    if (ends) {
      spelling.text = text.take_front(at);
      return spelling;
    }
    depth += (text[at] == '(' ? 1 : 0) - (text[at] == ')' ? 1 : 0);
  }
  return std::nullopt;
}

std::string attributeOf(const LaunchBounds &bounds) {
  if (bounds.maxRegisters != 0)
    return formatted("__maxnreg__({0})", bounds.maxRegisters);
  return bounds.maxThreads == 0 ? "" : bounds.spelling();
}

} // namespace

std::optional<Rewrite> BoundsEditor::checked(std::string title, Fix::Edit edit) const {
  Rewrite rewrite{.kind = Rewrite::Kind::Cap, .fix = {std::move(title), {std::move(edit)}}};
  return rewrite.fix.edits.front().location.known() && source.accepts(rewrite)
             ? std::optional(rewrite)
             : std::nullopt;
}

std::optional<Rewrite> BoundsEditor::to(const LaunchBounds &wanted) const {
  if (bounds.maxThreads == 0 && bounds.maxRegisters == 0) {
    const std::string attribute = attributeOf(wanted);
    return attribute.empty() ? std::nullopt
                             : checked("Add " + attribute, {places.name, 0, attribute + " "});
  }
  if (auto rewrite = inArgument(wanted))
    return rewrite;
  // The attribute of a generic kernel serves every loop that it runs.
  return kernel.launcher.known() && kernel.origin.boundsArgument.known() ? std::nullopt
                                                                         : inAttribute(wanted);
}

std::optional<Rewrite> BoundsEditor::forThisInstance(const LaunchBounds &wanted) const {
  if (places.instance.empty())
    return std::nullopt;
  const std::string attribute = formatted(
      "__launch_bounds__({0} ? {1} : 0{2})", places.instance, wanted.maxThreads,
      wanted.minBlocks == 0 ? "" : formatted(", {0} ? {1} : 0", places.instance, wanted.minBlocks));
  return checked("Add " + attribute, {places.name, 0, attribute + " "});
}

std::optional<Rewrite> BoundsEditor::inAttribute(const LaunchBounds &wanted) const {
  const StringRef line = source.textFrom(bounds.location);
  const auto [keyword, rest] = line.split('(');
  const auto old = argumentsIn(rest, ')');
  if (!old || !llvm::is_contained({"__launch_bounds__", "__maxnreg__"}, keyword.rtrim()))
    return std::nullopt;
  const StringRef was = line.take_front(keyword.size() + old->text.size() + 2);
  std::string text = attributeOf(wanted);
  if (wanted.maxThreads != 0 && bounds.maxThreads != 0) {
    Strings arguments = old->arguments;
    arguments.resize(std::max<size_t>(arguments.size(), 2));
    if (wanted.maxThreads != bounds.maxThreads)
      arguments[0] = std::to_string(wanted.maxThreads);
    arguments[1] = std::to_string(wanted.minBlocks);
    text = formatted("__launch_bounds__({0})", llvm::join(arguments, ", "));
  }
  const bool dropsBlank = text.empty() && line.substr(was.size()).starts_with(' ');
  if (was == text)
    return std::nullopt;
  return checked(text.empty() ? formatted("Drop {0}", was)
                              : formatted("Change {0} to {1}", was, text),
                 {bounds.location, static_cast<unsigned>(was.size() + (dropsBlank ? 1 : 0)), text});
}

std::optional<Rewrite> BoundsEditor::inArgument(const LaunchBounds &wanted) const {
  const Location &place = kernel.origin.boundsArgument;
  const auto old = argumentsIn(source.textFrom(place), '>');
  if (!old || bounds.maxThreads == 0 || wanted.maxThreads == 0)
    return std::nullopt;
  // The place is that of the threads, unless only the blocks are written there.
  Strings arguments = old->arguments;
  const std::string blocks = std::to_string(bounds.minBlocks);
  const bool hasThreads = arguments.front() != blocks;
  const auto rest = llvm::MutableArrayRef(arguments).drop_front(hasThreads ? 1 : 0);
  const bool hasBlocks =
      bounds.minBlocks != 0 && !rest.empty() &&
      (rest.front() == blocks || (rest.size() == 1 && !llvm::isDigit(rest.front()[0])));
  // The author's own template mostly launches the threads that it is given.
  if (wanted.maxThreads != bounds.maxThreads && (!hasThreads || !kernel.launcher.known()))
    return std::nullopt;
  if (!hasBlocks && wanted.minBlocks != std::max(bounds.minBlocks, 1U))
    return std::nullopt;
  if (wanted.maxThreads != bounds.maxThreads)
    arguments.front() = std::to_string(wanted.maxThreads);
  if (hasBlocks)
    rest.front() = std::to_string(wanted.minBlocks);
  if (arguments == old->arguments)
    return std::nullopt;
  const std::string text = llvm::join(arguments, ", ");
  auto rewrite = checked(
      formatted("Change the bounds <{0}> at line {1} to <{2}>", old->text, place.line, text),
      {place, static_cast<unsigned>(old->text.size()), text});
  if (rewrite)
    rewrite->require({Promise::Kind::NoOtherUse, "no result depends on those template arguments"});
  return rewrite;
}

} // namespace cuspill
