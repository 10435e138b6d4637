// Serialises a report for the script in the HTML page.
#pragma once

#include "model/Report.h"

namespace cuspill {

/// The JSON that the HTML report's script reads. It is not a public format.
std::string htmlDataOf(const Report &report);

} // namespace cuspill
