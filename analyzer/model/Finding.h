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
  /// As a rule returns it, the highest level that the finding deserves; the check's level applies
  /// below that.
  Level level = Level::Error;
  Evidence evidence = Evidence::Measured;
  std::string message;
  Location location;
  /// The worst first.
  std::vector<KernelId> kernels;
  std::vector<Target> targets;
  std::vector<Note> notes;
  Fix fix;

  /// The baseline has it too. Such a finding is reported only with --show-known.
  bool known = false;
  /// Tells apart the things that one check can say at one place, so that they are not grouped.
  std::string topic;
  /// How bad it is beside other findings of the same check; the worst one speaks for a group.
  unsigned weight = 0;

  /// The names of the targets' architectures, each once.
  Strings archs() const;
};

using Findings = std::vector<Finding>;

} // namespace cuspill
