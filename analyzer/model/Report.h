// The complete result of a run, which is the input to every output format.
#pragma once

#include "model/BinaryContents.h"
#include "model/CodeTree.h"
#include "model/Diff.h"
#include "model/Finding.h"
#include "model/Sources.h"
#include "model/Suggestion.h"

namespace cuspill {

/// What one part of a run hands to `cuspill merge`, besides its problems, notices and changes.
struct Shard {
  /// From 1.
  unsigned index = 1;
  unsigned count = 1;
  /// The same in all the parts of one run.
  std::string run;
  bool showKnown = false;
  /// Before repeats are dropped and findings are grouped.
  std::vector<Kernel> kernels;
  Findings findings;
  /// The movedKey of each kernel that has moved into this shard from another source.
  Strings movedHere;
  /// Empty if an earlier release wrote the shard.
  CodeTree tree;
};

/// How a shard file names a kernel of the baseline.
inline std::string movedKey(const KernelId &kernel) { return kernel.source + " " + kernel.name; }

struct Report {
  /// What relative paths start from.
  std::string root;
  Sources sources;
  /// How many files were analysed.
  unsigned files = 0;
  /// A header's kernel that several sources compile to the same figures is here once.
  std::vector<Kernel> kernels;
  Findings findings;
  std::vector<Problem> problems;
  /// Choices that cuspill made for the user, and limitations of the results.
  Strings notices;
  /// Absent if nothing was compared.
  std::optional<Diff> baseline;
  /// How many findings are left out because the baseline has them too.
  unsigned knownFindings = 0;
  std::optional<Shard> shard;
  /// Absent unless they were searched for.
  std::optional<std::vector<Suggestion>> suggestions;
  /// How many trial compiles of that search failed.
  unsigned failedTrials = 0;
  std::vector<Tried> tried;
  std::vector<Sweep> sweeps;
  /// Each finding's fix has been confirmed as a suggestion is, and the others have been dropped.
  bool fixesConfirmed = false;
  /// These two are as in Results.
  bool provisional = false;
  std::vector<BinaryContents> binaries;
  /// The findings before they were grouped, each about one kernel, with those that the baseline
  /// has.
  Findings ofEachKernel;

  /// Null if the kernel was not compared on that target.
  const Comparison *comparisonOf(const Kernel &kernel, const TargetFacts &facts) const {
    return baseline ? baseline->find(kernel.id, facts.target) : nullptr;
  }
};

} // namespace cuspill
