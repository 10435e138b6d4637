// Reads each subscript and each kernel parameter of the project's code, in every instantiation that
// the file has, whether or not a kernel reaches it. Start at findReadings().
#pragma once

#include "model/Readings.h"

namespace cuspill {

class SourceEditor;

Readings findReadings(const SourceEditor &editor);

} // namespace cuspill
