// GPU architectures (Arch), and the builds of a file for them (Target).
#pragma once

#include "support/Error.h"

#include <compare>
#include <string>
#include <tuple>

namespace cuspill {

/// A compute capability, such as 90, with the suffix 'a' or 'f' if it has one.
struct Arch {
  unsigned number = 0;
  char suffix = 0;

  /// Reads sm_90, SM_90, sm90, compute_90, 90, 9.0, sm_90a and sm_120f.
  static Expected<Arch> parse(StringRef text);
  /// Reads names separated by commas, semicolons or spaces.
  static Expected<std::vector<Arch>> parseList(StringRef text);

  std::string name() const;        // sm_90a
  std::string virtualName() const; // compute_90a
  auto operator<=>(const Arch &) const = default;
};
inline auto fields(Arch &v) { return std::tie(v.number, v.suffix); }

Strings namesOf(llvm::ArrayRef<Arch> archs);

/// One machine-code build of a file.
struct Target {
  Arch arch;
  /// The virtual architecture whose PTX is assembled.
  Arch ptx;
  /// Assembled by the driver at load time, not by the build.
  bool jit = false;
  /// The full version, such as 13.0.88.
  std::string toolkit;

  /// The toolkit's release, such as 13.0.
  std::string release() const;
  /// "sm_90", or "sm_120 (JIT from compute_80)".
  std::string label() const;
  bool sameCode(const Target &other) const {
    return arch == other.arch && ptx == other.ptx && jit == other.jit;
  }
  auto operator<=>(const Target &) const = default;
};
inline auto fields(Target &v) { return std::tie(v.arch, v.ptx, v.jit, v.toolkit); }

} // namespace cuspill
