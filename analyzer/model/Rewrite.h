// Candidate changes that `cuspill suggest` can try, and what each assumes of the program.
#pragma once

#include "model/Fix.h"

namespace cuspill {

/// What a change does to the program's results, the safest first.
enum class Effect : uint8_t { KeepsMeaning, ChangesNumerics, NeedsPromise };

/// Something that the author must know to be true before making a change.
struct Promise {
  enum class Kind : uint8_t {
    BlockSize,
    LoopBound,
    IndexRange,
    NoAliasing,
    Rounding,
    NoEscape,
    NoWrite,
    NoOtherUse,
    Residency,
    /// A compile that reads the changed text could not be checked.
    UncheckedCompile,
  };
  Kind kind = Kind::BlockSize;
  /// It completes "needs your promise that": "the pointers never overlap".
  std::string text;

  static Promise blockSize(unsigned mostThreads) {
    return {Kind::BlockSize, formatted("no block has more than {0} threads", mostThreads)};
  }
  static Promise rounding() { return {Kind::Rounding, "other rounding is acceptable"}; }
  bool operator==(const Promise &) const = default;
};
inline auto fields(Promise &v) { return std::tie(v.kind, v.text); }

/// A change that might lower a kernel's resources, and has not been tried yet.
struct Rewrite {
  enum class Kind : uint8_t {
    Cap,
    BudgetSplit,
    NoUnroll,
    UnrollLess,
    UnrollFully,
    Inline,
    OutOfLine,
    GridConstant,
    Selects,
    ConstantBound,
    FloatLiterals,
    FastIntrinsics,
    MathFlags,
    NarrowIndices,
    Restrict,
    SharedSpills,
    Combination,
  };
  Kind kind = Kind::Cap;
  /// In the edits' text, '\n' stands for the file's own line ending.
  Fix fix;
  Effect effect = Effect::KeepsMeaning;
  /// Empty unless the effect is NeedsPromise.
  std::vector<Promise> promises;
  /// The variable, loop or call that it is about, and the last line of a loop.
  Location about;
  unsigned lastLine = 0;
  /// nvcc flags to add, for a rewrite that has no edits.
  Strings flags;

  /// Makes the rewrite depend on the promise.
  void require(const Promise &promise) {
    if (std::exchange(effect, Effect::NeedsPromise) == Effect::ChangesNumerics)
      promises.push_back(Promise::rounding());
    if (!llvm::is_contained(promises, promise))
      promises.push_back(promise);
  }
  /// The promises as one phrase.
  std::string promiseText() const {
    Strings texts;
    for (const Promise &promise : promises)
      texts.push_back(promise.text);
    return listed(texts);
  }
  bool operator==(const Rewrite &) const = default;
};
inline auto fields(Rewrite &v) {
  return std::tie(v.kind, v.fix, v.effect, v.promises, v.about, v.lastLine, v.flags);
}

/// The possible changes to a kernel that were found in the AST. A location is unknown if it is
/// inside a macro expansion.
struct Rewrites {
  std::vector<Rewrite> inCode;
  Location name;
  /// Just after the opening brace.
  Location body;
  /// A condition that holds for this instantiation's template arguments, such as "N == 80". Empty
  /// if no argument is a number.
  std::string instance;
  bool operator==(const Rewrites &) const = default;
};
inline auto fields(Rewrites &v) { return std::tie(v.inCode, v.name, v.body, v.instance); }

} // namespace cuspill
