// Prints what `cuspill bisect` has found, as text and as JSON.
#pragma once

#include "model/Bisection.h"

namespace cuspill {

std::string bisectionText(const Bisection &found);
std::string bisectionJson(const Bisection &found);

} // namespace cuspill
