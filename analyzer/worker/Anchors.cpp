#include "worker/Anchors.h"

#include "pressure/RegisterModel.h"
#include "support/Archive.h"
#include "worker/EstimateCache.h"

namespace cuspill {
namespace {

struct NamedAnchor {
  std::string kernel;
  Anchor anchor;
};
auto fields(NamedAnchor &v) { return std::tie(v.kernel, v.anchor); }

void useOn(const Target &target, std::vector<Kernel> &kernels, bool anchoring,
           const std::string &key, const Cache &cache) {
  const std::string stored = cache.get(key).value_or("");
  std::map<std::string, Anchor> last;
  for (NamedAnchor &each :
       anchoring ? unpack<std::vector<NamedAnchor>>(stored).value_or(std::vector<NamedAnchor>())
                 : std::vector<NamedAnchor>())
    last[each.kernel] = std::move(each.anchor);
  std::vector<NamedAnchor> measured;
  for (Kernel &kernel : kernels) {
    const auto facts = std::ranges::find(kernel.targets, target, &TargetFacts::target);
    if (facts == kernel.targets.end() || !facts->estimate)
      continue;
    if (facts->verdict() != nullptr)
      measured.push_back(
          {kernel.id.signature,
           {facts->estimate->features, facts->measured->registers, facts->spillBytes() > 0}});
    else if (const auto anchor = last.find(kernel.id.signature); anchor != last.end())
      facts->estimate = anchored(std::move(*facts->estimate), anchor->second);
  }
  if (!measured.empty() && pack(measured) != stored)
    cache.put(key, pack(measured));
}

} // namespace

void useAnchors(const Unit &unit, std::vector<Kernel> &kernels, RunOptions options,
                const Cache &cache) {
  options.detailed = false;
  for (const Job &job : unit.jobs)
    useOn(job.target, kernels, options.anchored,
          digest({"anchors", job.target.toolkit, estimateKeyOf(job, options)}), cache);
}

} // namespace cuspill
