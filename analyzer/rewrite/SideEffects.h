// What evaluating some code may do besides giving a value. Each answer errs towards "it may".
#pragma once

namespace clang {
class ASTContext;
class Stmt;
} // namespace clang

namespace cuspill {

/// Whether it may write to anything, or read something volatile.
bool mayHaveEffects(const clang::Stmt *code, const clang::ASTContext &ast);

/// Whether it, or a function that it calls, may end the thread, as a trap or a failed assertion
/// does.
bool mayEndThread(const clang::Stmt *code);

/// Whether it, or a function that it calls, may write to an object that it is given as const.
bool mayCastAwayConst(const clang::Stmt *code, const clang::ASTContext &ast);

} // namespace cuspill
