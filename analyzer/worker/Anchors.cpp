#include "worker/Anchors.h"

#include "pressure/RegisterModel.h"
#include "support/Archive.h"
#include "worker/EstimateCache.h"

namespace cuspill {

namespace {

struct NamedAnchor {
  std::string signature;
  Anchor anchor;
};
auto fields(NamedAnchor &v) { return std::tie(v.signature, v.anchor); }
using Anchors = std::vector<NamedAnchor>;

std::string keyOf(const Job &job, const Installation &installation) {
  return digest(
      {"anchors", job.target.toolkit, estimateKeyOf(job, EstimateDetail::Summary, installation)});
}

} // namespace

void storeAnchors(const Job &job, llvm::ArrayRef<Kernel> kernels, const Installation &installation,
                  const Cache &cache) {
  Anchors anchors;
  for (const Kernel &kernel : kernels)
    for (const TargetFacts &facts : kernel.targets)
      if (facts.target == job.target && facts.estimate && facts.verdict() != nullptr)
        anchors.push_back(
            {kernel.id.signature,
             {facts.estimate->features, facts.measured->registers, facts.spillBytes() > 0}});
  if (anchors.empty())
    return;
  const std::string key = keyOf(job, installation);
  if (const std::string packed = pack(std::move(anchors)); cache.get(key) != packed)
    cache.put(key, packed);
}

std::vector<Kernel> withAnchors(const Job &job, std::vector<Kernel> kernels,
                                const Installation &installation, const Cache &cache) {
  std::map<std::string, Anchor> last;
  for (NamedAnchor &each :
       unpack<Anchors>(cache.get(keyOf(job, installation)).value_or("")).value_or(Anchors()))
    last[each.signature] = std::move(each.anchor);
  for (Kernel &kernel : kernels)
    for (TargetFacts &facts : kernel.targets)
      if (facts.target == job.target && facts.estimate && facts.verdict() == nullptr &&
          last.contains(kernel.id.signature))
        facts.estimate = anchored(std::move(*facts.estimate), last.at(kernel.id.signature));
  return kernels;
}

} // namespace cuspill
