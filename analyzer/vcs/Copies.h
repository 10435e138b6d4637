// Makes a patched copy of the work tree.
#pragma once

#include "model/Snapshot.h"

namespace cuspill {

/// The work tree with other texts for some files. The keys are absolute paths without links.
Expected<Snapshot> snapshotWith(std::map<std::string, std::string> texts);

} // namespace cuspill
