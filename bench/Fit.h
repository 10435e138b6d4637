// Fits the estimator's model to samples, and prints its coefficients. Start at fit().
#pragma once

#include "bench/Samples.h"
#include "pressure/RegisterModel.h"

namespace cuspill::bench {

/// Gradient-boosted trees. The same samples give the same model.
Model fit(llvm::ArrayRef<Sample> samples);

/// Prints the model in the format of analyzer/pressure/Coefficients.inc.
std::string printModel(const Model &model);

} // namespace cuspill::bench
