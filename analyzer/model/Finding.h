// A diagnostic as a check returns it, with its level, notes and fix.
#pragma once

#include "model/Kernel.h"

namespace cuspill {

/// In rising order.
enum class Level : uint8_t { Off, Note, Warning, Error };

StringRef nameOf(Level level);
StringRef nameOf(Evidence evidence);

struct Note {
  std::string message;
  Location location;

  bool operator==(const Note &) const = default;
};

struct Finding {
  std::string check;
  /// A rule sets the highest level that the finding may have. The check's configured level can only
  /// lower it.
  Level level = Level::Error;
  Evidence evidence = Evidence::Measured;
  std::string message;
  Location location;
  /// The worst first.
  std::vector<KernelId> kernels;
  std::vector<Target> targets;
  std::vector<Note> notes;
  Fix fix;

  /// The finding also applies to the baseline, so it is reported only with --show-known.
  bool known = false;
  /// Distinguishes different findings of one check at one location, so that they are not grouped.
  std::string topic;
  /// Severity relative to other findings of the same check. A group shows the message of the
  /// finding with the highest weight.
  unsigned weight = 0;
  /// It names a cause of its kernel's spill, such as an array or a target, and nothing else.
  bool explainsSpill = false;

  /// The names of the targets' architectures, each once.
  Strings archs() const;
};

using Findings = std::vector<Finding>;

} // namespace cuspill
