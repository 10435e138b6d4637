// How code uses a local variable and its parts, and so whether anything else can refer to them.
// Start at useOf() and escapes().
#pragma once

#include "rewrite/SourceEditor.h"

namespace clang {
class Expr;
class VarDecl;
} // namespace clang

namespace cuspill {

/// The array or struct of which the expression is an element or a member; null for any other.
const clang::Expr *aggregateOf(const clang::Stmt *part);

/// Shortens a path to an lvalue so that it ends at the last member or element that is taken of it.
StatementPath toOutermostPart(StatementPath path);

struct ElementUse {
  enum class Kind : uint8_t {
    /// Its value is copied, and nothing refers to it afterwards.
    Load,
    /// It is assigned or incremented, and nothing refers to it afterwards.
    Update,
    /// Nothing is done with it, as in `sizeof`.
    None,
    /// A function gets it as a reference to const, or an overloaded operator updates it.
    LentLoad,
    LentUpdate,
    /// Its address is taken, or something else binds to it.
    Escape,
  };
  Kind kind = Kind::Escape;
  /// From the function's body to the expression that loads or updates it, or is given it.
  StatementPath user;

  bool isLent() const { return kind == Kind::LentLoad || kind == Kind::LentUpdate; }
};

/// The path must end at an lvalue.
ElementUse useOf(StatementPath path);

/// Whether a pointer or a reference to the variable, or to a part of it, may ever exist.
bool escapes(const clang::VarDecl &variable);

} // namespace cuspill
