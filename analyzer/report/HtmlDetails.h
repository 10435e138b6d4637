// What the HTML page shows of one kernel on one target, besides its figures. Start at detailsOf().
#pragma once

#include "report/HtmlPools.h"

namespace cuspill {

class HtmlDetails {
public:
  HtmlDetails(const Report &report, ShownSources &sources);

  /// The number of the kernel's entry in the table of details.
  size_t detailsOf(const Kernel &kernel, const TargetFacts &facts);
  /// The number of an entry in the table of curves: the occupancy at each step of registers.
  size_t curveOf(const TargetFacts &facts, const KernelLaunch &launch);
  void print(llvm::json::OStream &json) const;

private:
  llvm::json::Array curvesOf(const Kernel &kernel, const TargetFacts &facts);
  void addEdits(const Comparison &comparison, llvm::json::Object &entry);
  void addMachineCode(const Kernel &kernel, const TargetFacts &facts, llvm::json::Object &entry);

  const Report &report;
  ShownSources &sources;
  /// Those whose machine code the page has room for.
  std::set<const TargetFacts *> listed;
  ValuePool details;
  ValuePool curves;
  ValuePool listings;
};

} // namespace cuspill
