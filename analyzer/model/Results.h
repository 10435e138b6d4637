// What the analysis found out about each kernel. No later stage changes it.
#pragma once

#include "model/BinaryContents.h"
#include "model/Kernel.h"
#include "model/Omission.h"
#include "model/Remarks.h"
#include "model/Sources.h"

namespace cuspill {

struct Results {
  /// What relative paths start from.
  std::string root;
  /// The text that was analysed.
  Sources sources;
  /// The sources that have a result for every target: a measurement, or an estimate if the run
  /// does not measure.
  std::set<std::string> analysedSources;
  std::vector<Kernel> kernels;
  Remarks remarks;
  /// The sources and kernels that were selected, but have no measurement here.
  std::set<Omission> omissions;
  /// A run at a slower Pace would check or improve some estimates.
  bool provisional = false;
  /// The compiled files that were read and have kernels.
  std::vector<BinaryContents> binaries;
};

} // namespace cuspill
