// Analyses a whole project for the accuracy and cause benchmarks.
#pragma once

#include "commands/Request.h"
#include "engine/Plan.h"

namespace cuspill::bench {

/// A project, estimated and measured.
struct Analysed {
  std::string name;
  Plan plan;
  std::vector<Kernel> kernels;
  /// How many files the compiler accepts, and how many of those have an estimate.
  std::pair<unsigned, unsigned> files;

  const Job &jobOf(const Kernel &kernel, const Target &target) const {
    return *plan.unitOf(kernel.id).jobFor(target);
  }
};

/// The selection of a compile database, a build folder or a folder of sources.
Selection selectionFor(const std::string &path, Selection selection);

/// Takes `[NAME=]PATH`. Of each template it keeps at most that many instantiations, evenly spread.
Expected<Analysed> analyseProject(const Context &context, StringRef operand,
                                  const CheckRequest &request, size_t mostInstances);

/// The same for all instantiations of a template, and in every checkout.
std::string definitionOf(const Kernel &kernel);

} // namespace cuspill::bench
