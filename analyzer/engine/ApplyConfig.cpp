#include "engine/ApplyConfig.h"

#include "gpu/Occupancy.h"
#include "support/Files.h"

namespace cuspill {

std::vector<Kernel> configured(std::vector<Kernel> kernels, const Config &config,
                               Results &results) {
  llvm::erase_if(kernels, [&](const Kernel &kernel) {
    if (!config.excludes(joinPath(results.root, kernel.location.file)))
      return false;
    results.omissions.insert({Omission::Reason::Excluded, kernel.id.source, kernel.id.name});
    return true;
  });
  for (Kernel &kernel : kernels) {
    for (const unsigned threads : config.blockSizesFor(kernel))
      if (std::ranges::count(kernel.launches, threads, &KernelLaunch::threads) == 0)
        kernel.launches.push_back({.threads = threads, .sharedUnknown = true});
    if (config.policyFor(kernel).budget.occupancy &&
        knownLaunches(kernel, kernel.targets.front()).empty())
      results.remarks.addNotice(
          formatted("the occupancy budget of '{0}' is not checked, because no block size is known; "
                    "give it a 'block-size' in {1}",
                    kernel.familyName(), configFileName));
    if (kernel.launcher.known() && !config.kernels.empty() && !kernel.isEstimated())
      results.remarks.addNotice(
          formatted("the names of the loops in {0} are not known without an estimate, so the "
                    "entries of {1} that use one do not apply",
                    kernel.id.source, configFileName));
  }
  return kernels;
}

} // namespace cuspill
