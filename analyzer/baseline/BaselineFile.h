// Reads and writes the baseline's YAML file: readBaseline() and printBaseline().
#pragma once

#include "model/Record.h"
#include "model/Snapshot.h"

namespace cuspill {

/// The YAML that docs/baselines.md describes.
std::string printBaseline(const Baseline &baseline);

/// A file that is missing, damaged, cut off or from a later release is an error.
Expected<Baseline> readBaseline(const std::string &path);

/// The two steps of readBaseline(). The path in parseBaseline() is only for its messages.
Expected<std::string> readBaselineText(const std::string &path, const Snapshot &snapshot);
Expected<Baseline> parseBaseline(const std::string &text, const std::string &path);

/// Whether the file can be read as a baseline. It rejects a large file of another kind quickly.
bool isBaseline(const std::string &path);

} // namespace cuspill
