// Finds the .cuspill.yaml that applies to each file of a project.
#pragma once

#include "model/Config.h"
#include "model/Remarks.h"
#include "model/Snapshot.h"
#include "project/Selection.h"

namespace cuspill {

/// It reads each folder's configuration once.
class ConfigTree {
public:
  /// A damaged file is reported to the remarks, which must outlive the tree.
  ConfigTree(std::string root, Snapshot snapshot, Strings checkNames, Remarks &remarks,
             ThresholdOverrides thresholds = {})
      : root(std::move(root)), snapshot(std::move(snapshot)), checkNames(std::move(checkNames)),
        remarks(remarks), thresholds(std::move(thresholds)) {}

  /// The nearest one above the file, or the defaults. Null if it is damaged. A relative path starts
  /// at the root.
  std::shared_ptr<const Config> configFor(StringRef file);
  /// Whether the configuration of a compiled source excludes the path.
  bool excludes(StringRef source, StringRef path);

private:
  std::shared_ptr<const Config> configIn(const std::string &folder);
  std::shared_ptr<const Config> load(const std::string &folder);

  std::string root;
  Snapshot snapshot;
  Strings checkNames;
  Remarks &remarks;
  ThresholdOverrides thresholds;
  std::map<std::string, std::shared_ptr<const Config>> byFolder;
};

} // namespace cuspill
