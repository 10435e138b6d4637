#pragma once

#include "estimate/Estimator.h"

#include <llvm/IR/Module.h>

namespace cuspill {

struct ParsedFile {
  /// The device code, not yet optimised, with debug information.
  std::unique_ptr<llvm::Module> module;
  /// With all that the AST tells; their estimates are still empty.
  std::vector<EstimatedKernel> kernels;
  std::vector<Lookup> lookups;
};

/// The error holds Clang's first complaints.
Expected<ParsedFile> parse(const EstimateRequest &request, llvm::LLVMContext &context);

} // namespace cuspill
