#include "worker/Anchors.h"

#include "pressure/RegisterModel.h"
#include "support/Archive.h"
#include "worker/EstimateCache.h"

namespace cuspill {

namespace {

struct NamedAnchor {
  std::string name;
  Anchor anchor;
};
auto fields(NamedAnchor &v) { return std::tie(v.name, v.anchor); }
using Anchors = std::vector<NamedAnchor>;

std::string keyOf(const Job &job, const Installation &installation) {
  return digest(
      {"anchors", job.target.toolkit, estimateKeyOf(job, EstimateDetail::Summary, installation)});
}

/// A new lambda renumbers those after it. So one goes by its label, and by its position among those
/// with that label for as long as there are as many.
Strings namesOf(llvm::ArrayRef<Kernel> kernels) {
  Strings names;
  for (const Kernel &kernel : kernels)
    names.push_back(kernel.familyName() + withoutLambdaNumbers(kernel.id.signature));
  std::map<std::string, unsigned> counts;
  for (const std::string &name : names)
    ++counts[name];
  std::map<std::string, unsigned> positions;
  for (std::string &name : names)
    name = formatted("{0} {1} of {2}", name, ++positions[name], counts[name]);
  return names;
}

} // namespace

void storeAnchors(const Job &job, llvm::ArrayRef<Kernel> kernels, const Installation &installation,
                  const Cache &cache) {
  Anchors anchors;
  for (const auto [kernel, name] : llvm::zip(kernels, namesOf(kernels)))
    for (const TargetFacts &facts : kernel.targets)
      if (facts.target == job.target && facts.estimate && facts.verdict() != nullptr)
        anchors.push_back(
            {name, {facts.estimate->features, facts.measured->registers, facts.spillBytes() > 0}});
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
    last[each.name] = std::move(each.anchor);
  for (auto [kernel, name] : llvm::zip(kernels, namesOf(kernels)))
    for (TargetFacts &facts : kernel.targets)
      if (facts.target == job.target && facts.estimate && facts.verdict() == nullptr &&
          last.contains(name))
        facts.estimate = anchored(std::move(*facts.estimate), last.at(name));
  return kernels;
}

} // namespace cuspill
