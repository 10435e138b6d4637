// Edits in memory that make Clang accept what nvcc does. Every line and column stays where it is.
#pragma once

#include <cstdint>
#include <string>

namespace cuspill {

/// A construct that nvcc accepts and Clang rejects, and that an edit in memory can get around.
enum class Cure : uint8_t {
  /// A __shared__ variable with a constructor, such as cuda::barrier.
  SharedInitialiser,
  /// An unroll pragma before something that is no loop, or with a count that is not positive.
  UnrollPragma,
  /// A missing header or an #error in the branch for other compilers than nvcc. Its macro is not
  /// defined from the start, since libraries would then use what only nvcc has.
  NvccMacro,
  /// A deduction guide that is __host__ or __device__ and not both.
  DeductionGuide,
  /// A special register with one percent sign, such as %laneid, in an asm that has operands.
  AssemblyRegister,
  /// No comma between two operands of an asm.
  AssemblyComma,
};

/// Mends what shows in the text alone: launch brackets that are spelt with spaces, and the names of
/// registers in asm statements.
void mendOnSight(std::string &text);

/// Applies the cure near the byte of Clang's error; false if there is nothing to mend there.
bool mendAt(Cure cure, std::string &text, size_t offset);

} // namespace cuspill
