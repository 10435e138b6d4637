#include "project/IncludeScan.h"

#include "project/Toolchain.h"

namespace cuspill {

IncludeScan::IncludeScan(const CompileCommand &command, PathResolver &resolver,
                         llvm::ArrayRef<Buffer> buffers, Observer observer)
    : resolver(resolver), buffers(buffers), observer(std::move(observer)),
      workingFolder(command.folder) {
  for (const PathOption &option : command.paths)
    if (option.flag == "-include")
      forcedIncludes.push_back(option.spelling);
    else if (!isToolkitHeaderFolder(option.path))
      searchPath.push_back(option.spelling);
}

size_t IncludeScan::add(const std::string &source) {
  const size_t node = nodeFor(source);
  for (const std::string &name : forcedIncludes)
    follow(node, workingFolder, name, Directive::Include);
  finish();
  return node;
}

size_t IncludeScan::nodeFor(StringRef path) {
  const auto [entry, added] = numbers.try_emplace(resolver.inResolvedFolder(path), nodes.size());
  if (added)
    nodes.push_back({entry->first().str()});
  return entry->second;
}

void IncludeScan::finish() {
  while (scanned < nodes.size())
    scan(scanned++);
}

void IncludeScan::scan(size_t node) {
  const std::string folder = parentOf(nodes[node].path);
  const Buffer *buffer = findBuffer(buffers, nodes[node].path);
  const auto summary = buffer ? std::make_shared<const SourceSummary>(
                                    SourceSummary{.includes = includeLinesIn(buffer->text)})
                              : summaryOfSource(nodes[node].path);
  if (!summary)
    return;
  for (const IncludeLine &include : summary->includes)
    follow(node, include.quoted ? StringRef(folder) : "", include.name, Directive::Include);
  for (const std::string &name : summary->probed)
    follow(node, folder, name, Directive::HasInclude);
}

void IncludeScan::follow(size_t node, StringRef folder, StringRef name, Directive directive) {
  if (name.empty()) {
    nodes[node].computed = true;
    return;
  }
  const auto [entry, added] = lookups.try_emplace(
      (folder + (directive == Directive::Include ? "\n" : "\n\n") + name).str());
  Found &found = entry->second;
  if (added) {
    std::vector<Candidate> candidates;
    if (!folder.empty() || name.starts_with('/'))
      candidates.push_back({folder, joinPath(folder, name)});
    for (const std::string &searched : searchPath)
      if (!name.starts_with('/'))
        candidates.push_back({searched, joinPath(searched, name)});
    found.marks = observer(candidates, directive);
    for (const Candidate &candidate : candidates)
      if (directive == Directive::Include &&
          (resolver.resolve(candidate.path).kind == PathResolver::Kind::File ||
           findBuffer(buffers, candidate.path) != nullptr))
        found.nodes.push_back(nodeFor(candidate.path));
  }
  nodes[node].marked |= found.marks;
  for (const size_t included : found.nodes)
    nodes[included].includers.push_back(node);
}

std::vector<unsigned> IncludeScan::distancesTo(bool Node::*flag) const {
  std::vector<unsigned> distances(nodes.size());
  std::vector<size_t> queue;
  for (const auto [at, node] : llvm::enumerate(nodes))
    if (node.*flag) {
      distances[at] = 1;
      queue.push_back(at);
    }
  for (size_t next = 0; next < queue.size(); ++next)
    for (const size_t includer : nodes[queue[next]].includers)
      if (distances[includer] == 0) {
        distances[includer] = distances[queue[next]] + 1;
        queue.push_back(includer);
      }
  return distances;
}

bool IncludeScan::hasComputed() const { return llvm::any_of(nodes, std::mem_fn(&Node::computed)); }

Strings IncludeScan::files() const {
  const auto paths = llvm::map_range(nodes, std::mem_fn(&Node::path));
  return {paths.begin(), paths.end()};
}

} // namespace cuspill
