#pragma once

#include "worker/Estimator.h"

#include <llvm/IR/Module.h>

#include <map>

namespace cuspill {

struct ParsedFile {
  /// The device code, not yet optimised, with debug information.
  std::unique_ptr<llvm::Module> module;
  /// With all that the AST tells; their estimates are still empty.
  std::vector<EstimatedKernel> kernels;
  /// By a kernel's symbol and a parameter's position.
  std::map<std::pair<std::string, unsigned>, Fix> parameterFixes;
  /// By a function's name.
  std::map<std::string, Fix> inliningFixes;
  /// By a kernel's symbol, if the request is detailed.
  std::map<std::string, Rewrites> rewrites;
  std::vector<Lookup> lookups;
};

/// The error holds Clang's first complaints.
Expected<ParsedFile> parse(const EstimateRequest &request, llvm::LLVMContext &context, Pause pause);

} // namespace cuspill
