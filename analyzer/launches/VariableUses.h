// Tells whether code can change a variable. Start at isOnlyRead().
#pragma once

namespace clang {
class Stmt;
class VarDecl;
} // namespace clang

namespace cuspill {

/// Whether every use under the statement loads the variable, or a part of it, or views it as const.
bool isOnlyRead(const clang::VarDecl &variable, const clang::Stmt *statement);

} // namespace cuspill
