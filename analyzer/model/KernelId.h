// The identity of a kernel, by which findings, suggestions and changes refer to it.
#pragma once

#include "support/Text.h"

#include <compare>
#include <tuple>

namespace cuspill {

/// Unique within a run, and across the shards of one run. It is not stable between runs:
/// baseline/Identity.h matches kernels across them.
struct KernelId {
  /// The file that was compiled, as the report names it.
  std::string source;
  /// As in KernelName.
  std::string name;
  std::string signature;
  /// Which of the source's compile commands built it, from 0.
  unsigned unit = 0;
  /// Its position among that command's kernels. Two of them can have one signature.
  unsigned index = 0;

  /// As model/KernelLabels.h gives it. It and the members after it are no part of the identity.
  std::string label;
  /// What tells it from a kernel of the same label in its report, such as "a.cu:12". Mostly empty.
  std::string place;
  /// As Kernel::familyName() gives it. Only a report has it.
  std::string family;
  /// It is one of the variants of a Triton kernel.
  bool isVariant = false;

  /// The label for a message, whose location tells namesakes apart.
  std::string shortLabel() const;
  /// The label for a list or a table: "step [a.cu:12]".
  std::string uniqueLabel() const;

  auto key() const { return std::tie(source, name, signature, unit, index); }
  auto operator<=>(const KernelId &other) const { return key() <=> other.key(); }
  bool operator==(const KernelId &other) const { return key() == other.key(); }
};

/// The kernels' names in order, each once.
Strings distinctNames(llvm::ArrayRef<KernelId> kernels);
/// The unique labels of the kernels that distinctNames() lists.
Strings distinctLabels(llvm::ArrayRef<KernelId> kernels);

} // namespace cuspill
