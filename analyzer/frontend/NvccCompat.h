// Fixups: edits to a file's text in memory that make Clang accept what nvcc accepts. Every line and
// column stays where it is. Start at applyUnconditionalFixups() and applyFixup().
#pragma once

#include "frontend/Impersonation.h"

#include <string>

namespace cuspill {

/// A construct that nvcc accepts and Clang rejects. It is fixed up after Clang has reported it.
enum class FixupKind : uint8_t {
  /// A __shared__ variable with a constructor, such as cuda::barrier.
  SharedInitialiser,
  /// An unroll pragma before a statement that is not a loop, or with a count that is not positive.
  UnrollPragma,
  /// A missing header or an #error in the branch for compilers other than nvcc, in a file to which
  /// impersonate() was not applied.
  NvccMacro,
  /// A deduction guide that is __host__ or __device__ and not both.
  DeductionGuide,
  /// A special register with one percent sign, such as %laneid, in an asm that has operands.
  AssemblyRegister,
  /// A missing comma between two operands of an asm.
  AssemblyComma,
  /// An asm that names an operand that it does not have. nvcc objects only if the code is used.
  AssemblyOperand,
  /// A default argument as in `size_t n = n`, where nvcc takes the outer `n`.
  ShadowedDefault,
};

/// Fixes up what can be found without parsing: launch brackets that are spelt with spaces, `class`
/// for `typename`, and the register names and missing operands in asm statements.
void applyUnconditionalFixups(std::string &text);

/// The fixups hide the percent sign of a register's name in an asm. This gives it back to the PTX.
std::string restoreRegisterNames(std::string ptx);

bool readsNvccMacro(const std::string &text);
/// The most that impersonate() could change in the text.
Impersonation impersonationThatAffects(const std::string &text);
/// Replaces the compilers' macros in the text. They are not simply defined and undefined, since the
/// toolkit's headers would then use builtins that only nvcc has.
void impersonate(Impersonation level, std::string &text);

/// Applies the fixup near the byte offset of Clang's error. Returns false if it does not apply
/// there.
bool applyFixup(FixupKind kind, std::string &text, size_t offset);

} // namespace cuspill
