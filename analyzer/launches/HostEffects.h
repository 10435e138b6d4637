// HostEffects: the launches and kernel attributes that a run through host code met, as terms.
#pragma once

#include "launches/Terms.h"

#include <clang/Basic/SourceLocation.h>
#include <llvm/ADT/DenseSet.h>

#include <array>
#include <vector>

namespace clang {
class FunctionDecl;
} // namespace clang

namespace cuspill {

using TermExtent = std::array<const Term *, 3>;

struct EnclosingCall {
  clang::SourceLocation location;
  const clang::FunctionDecl *callee = nullptr;
  /// For a reference or a pointer to a local object, the object's value.
  llvm::SmallVector<const Term *> arguments;
};

struct HostLaunch {
  const Term *kernel = nullptr;
  TermExtent grid{};
  TermExtent block{};
  /// All zeroes if the launch gives none.
  TermExtent cluster{};
  const Term *sharedBytes = nullptr;
  const Term *cooperative = nullptr;

  clang::SourceLocation location;
  std::vector<const Term *> guard;
  /// The calls that led here, the innermost first.
  std::vector<EnclosingCall> calls;
};

/// A call of cudaFuncSetAttribute.
struct KernelSetting {
  enum class Kind : uint8_t { SharedBytes, Cluster };
  Kind kind = Kind::SharedBytes;
  const Term *kernel = nullptr;
  const Term *value = nullptr;
  std::vector<const Term *> guard;
};

struct HostEffects {
  std::vector<HostLaunch> launches;
  std::vector<KernelSetting> settings;
  /// The kernels that were given to a function whose body is not at hand.
  llvm::DenseSet<const clang::Decl *> passedOn;
  /// The kernels whose address was stored where another file may read it.
  llvm::DenseSet<const clang::Decl *> published;
  /// The definitions that ran, and those that lead to a launch and were too deep or long to run.
  llvm::DenseSet<const clang::FunctionDecl *> executed;
  llvm::DenseSet<const clang::FunctionDecl *> skipped;
  /// A run was given up, so settings may be missing.
  bool incomplete = false;
};

} // namespace cuspill
