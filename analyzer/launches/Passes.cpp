#include "launches/Passes.h"

#include <llvm/ADT/SmallVectorExtras.h>

namespace cuspill {
namespace {

std::vector<clang::SourceLocation> pathOf(const HostLaunch &launch) {
  std::vector<clang::SourceLocation> path{launch.location};
  for (const EnclosingCall &call : launch.calls)
    path.push_back(call.location);
  return path;
}

auto testsOfInput(const HostLaunch &launch) {
  return llvm::filter_to_vector(launch.guard, [](const Term *condition) {
    return (condition->origins & origin::input) != 0;
  });
}

} // namespace

Passes::Passes(llvm::ArrayRef<HostLaunch> launches) {
  for (const HostLaunch &launch : launches)
    passes[pathOf(launch)].push_back(&launch);
}

void Passes::markWhatIsChosen(const HostLaunch &launch, KernelLaunch::Varies &varies) const {
  constexpr size_t mostCompared = 64;
  const auto tests = testsOfInput(launch);
  if (tests.empty())
    return;
  for (const HostLaunch *other : llvm::ArrayRef(passes.at(pathOf(launch))).take_front(mostCompared))
    if (testsOfInput(*other) != tests) {
      varies.block |= other->block != launch.block;
      varies.grid |= other->grid != launch.grid;
      varies.cluster |= other->cluster != launch.cluster;
      varies.sharedBytes |= other->sharedBytes != launch.sharedBytes;
    }
}

} // namespace cuspill
