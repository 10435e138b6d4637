// Symbolic values of host code. A term is a constant, an unknown, or an expression over other
// terms, and equal terms are one object. Start at TermPool.
#pragma once

#include <clang/AST/OperationKinds.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <deque>
#include <optional>

namespace clang {
class Decl;
} // namespace clang

namespace cuspill {

/// What the unknown parts of a term come from, as a set of the bits below.
using Origins = uint8_t;
namespace origin {
/// An argument, a file, or a function whose body is not at hand.
constexpr Origins input = 1;
/// The cudaError that a call returned.
constexpr Origins status = 2;
/// The runtime's answer to what a kernel can be launched with.
constexpr Origins kernelLimit = 4;
/// The GPU's shared memory, or whether it accepted an opt-in to more.
constexpr Origins sharedLimit = 8;
/// The GPU's compute capability.
constexpr Origins capability = 16;
/// Code that the host compiler may read in another way than this parse did.
constexpr Origins otherReading = 32;
} // namespace origin

struct Term {
  enum class Kind : uint8_t {
    Constant,
    Unknown,
    /// A function, the address of a global, or a field as a key.
    Declaration,
    /// The address of local object `number`.
    Object,
    /// The address of part `b` of what `a` points to.
    Member,
    /// Part `b` of the unknown aggregate `a`.
    Part,
    /// The aggregate `a` with `c` as its part `b`.
    Update,
    /// `a ? b : c`. Negation, conjunction and disjunction are written in this way too.
    Select,
    /// `a` and `b` under the operator `number`. The only comparisons are < and ==.
    Binary,
  };
  Kind kind = Kind::Constant;
  int64_t number = 0;
  const clang::Decl *declaration = nullptr;
  const Term *a = nullptr;
  const Term *b = nullptr;
  const Term *c = nullptr;

  Origins origins = 0;
  unsigned depth = 0;
  /// Some outcome of its conditions makes it a constant, a function or a multiple of the SM count.
  bool decidable = false;

  std::optional<int64_t> constant() const {
    return kind == Kind::Constant ? std::optional(number) : std::nullopt;
  }
  bool is(int64_t value) const { return kind == Kind::Constant && number == value; }
  bool is(clang::BinaryOperatorKind operation) const {
    return kind == Kind::Binary && number == operation;
  }
  bool isComparison() const { return is(clang::BO_LT) || is(clang::BO_EQ); }
  /// The aggregate under all its updates.
  const Term *base() const { return kind == Kind::Update ? a->base() : this; }
};

/// Makes terms, folds what it can, and owns them.
class TermPool {
public:
  TermPool();

  /// As an aggregate, zero has only zeroes as its parts.
  const Term *constant(int64_t value);
  /// A value that equals no other.
  const Term *unknown(Origins origins = origin::input);
  const Term *declaration(const clang::Decl *declaration);
  const Term *object(unsigned index);
  const Term *member(const Term *address, const Term *key);

  const Term *part(const Term *aggregate, const Term *key);
  const Term *update(const Term *aggregate, const Term *key, const Term *value);

  const Term *binary(clang::BinaryOperatorKind operation, const Term *left, const Term *right);
  /// The condition must be 0 or 1.
  const Term *select(const Term *condition, const Term *then, const Term *otherwise);
  const Term *truth(const Term *value) { return binary(clang::BO_NE, value, constant(0)); }
  const Term *negation(const Term *a) { return select(a, constant(0), constant(1)); }
  const Term *both(const Term *a, const Term *b) { return select(a, b, constant(0)); }
  const Term *either(const Term *a, const Term *b) { return select(a, constant(1), b); }

  /// Joins two aggregates of one base part by part.
  const Term *zip(const Term *first, const Term *second,
                  llvm::function_ref<const Term *(const Term *, const Term *)> join);

  /// The number that the next unknown will have.
  int64_t nextUnknown() const { return unknowns; }

  /// The properties of the GPU that launches are judged against.
  const Term *smCount = nullptr;
  const Term *major = nullptr;
  const Term *minor = nullptr;

private:
  const Term *intern(Term term);
  const Term *without(const Term *aggregate, const Term *key);

  std::deque<Term> terms;
  llvm::DenseMap<std::tuple<unsigned, int64_t, const void *, const Term *, const Term *>,
                 const Term *>
      interned;
  llvm::DenseMap<std::pair<const Term *, const Term *>, const Term *> partsOfSelects;
  int64_t unknowns = 0;
};

} // namespace cuspill
