#pragma once

#include "project/Planner.h"

namespace cuspill::bench {

/// A project, estimated and measured.
struct Analysed {
  std::string name;
  std::vector<Unit> units;
  std::vector<Kernel> kernels;
  /// How many files the compiler accepts, and how many of those have an estimate.
  std::pair<unsigned, unsigned> files;

  const Unit &unitOf(const Kernel &kernel) const;
};

/// The options with which to check a compile database, a build folder or a folder of sources.
RunOptions optionsFor(const std::string &path, RunOptions options);

/// Takes `[NAME=]PATH`. Of each template it keeps at most that many instantiations, evenly spread.
Expected<Analysed> analyseProject(StringRef operand, const RunOptions &given, size_t mostInstances);

/// The same for all instantiations of a template, and in every checkout.
std::string definitionOf(const Kernel &kernel);

} // namespace cuspill::bench
