#include "engine/OutlineIndex.h"

#include "binary/PtxInstruction.h"

namespace cuspill {
namespace {

bool contains(const OutlineFunction &function, const Location &at) {
  const std::pair place(at.line, at.column);
  return std::pair(function.location.line, function.location.column) <= place &&
         place <= std::pair(function.lastLine, function.lastColumn);
}

} // namespace

OutlineIndex::OutlineIndex(Outline outline, std::set<std::string> authorsFiles)
    : outline(std::move(outline)), authorsFiles(std::move(authorsFiles)) {
  for (const auto [at, function] : llvm::enumerate(this->outline.functions))
    functionsByFile.emplace(function.location.file, at);
}

const OutlineIndex::Frame &OutlineIndex::at(const Location &line) const {
  const auto [entry, added] = frames.try_emplace(line, Frame{line});
  Frame &frame = entry->second;
  if (!added)
    return frame;
  // nvcc counts columns after preprocessing, so they only choose among the functions on a line. Of
  // nested functions, the one that starts last is the innermost.
  const auto rank = [&](unsigned candidate) {
    const OutlineFunction &function = outline.functions[candidate];
    return std::pair(contains(function, line), function.location);
  };
  for (const unsigned candidate :
       llvm::make_second_range(llvm::make_range(functionsByFile.equal_range(line.file))))
    if (const OutlineFunction &function = outline.functions[candidate];
        function.location.line <= line.line && line.line <= function.lastLine &&
        (!frame.function || rank(candidate) > rank(*frame.function)))
      frame.function = candidate;
  if (!frame.function)
    return frame;
  const OutlineFunction &function = outline.functions[*frame.function];
  for (const OutlineStatement &statement : function.statements)
    if (statement.firstLine <= line.line && line.line <= statement.lastLine)
      frame.statements.push_back(&statement);
  for (const OutlineLoop &loop : function.loops)
    if (loop.location.line <= line.line && line.line <= loop.lastLine)
      frame.loops.push_back(&loop);
  std::ranges::stable_sort(frame.loops, std::greater(), &OutlineLoop::location);
  return frame;
}

std::set<unsigned> OutlineIndex::reachedFrom(unsigned function) const {
  std::set<unsigned> reached{function};
  for (std::vector<unsigned> pending{function}; !pending.empty();) {
    const OutlineFunction &caller = outline.functions[pending.back()];
    pending.pop_back();
    for (const OutlineStatement &statement : caller.statements)
      for (const OutlineCall &call : statement.calls)
        if (reached.insert(call.callee).second)
          pending.push_back(call.callee);
  }
  return reached;
}

Location OutlineIndex::authorsLine(llvm::ArrayRef<Location> chain, const Location &loop) const {
  const std::optional<unsigned> home = loop.known() ? at(loop).function : std::nullopt;
  for (const Location &line : chain)
    if (authorsFiles.contains(line.file) || (home && at(line).function == home))
      return line;
  return innermostInProject(chain.vec());
}

const OutlineLoop *OutlineIndex::loopClosedAt(const Location &line) const {
  const std::vector<const OutlineLoop *> &loops = at(line).loops;
  const auto best = std::ranges::max_element(loops, {}, [&](const OutlineLoop *loop) {
    return std::pair(loop->location.line == line.line, !loop->unrolled);
  });
  return best == loops.end() ? nullptr : *best;
}

} // namespace cuspill
