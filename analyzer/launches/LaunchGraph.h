// Which host functions lead to a launch or to a call that bears on one, and where a run through
// them can start. Start at LaunchGraph.
#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>

#include <vector>

namespace clang {
class ASTContext;
class CXXRecordDecl;
class Decl;
class FunctionDecl;
class Stmt;
class VarDecl;
} // namespace clang

namespace cuspill {

bool isKernel(const clang::Decl *declaration);
bool runsOnHost(const clang::Decl &declaration);

/// Whether it belongs to the C++ library, CUB or Thrust. Their launches are not followed: they
/// choose among block sizes by the PTX version that they find at run time.
bool isInStandardLibrary(const clang::Decl &declaration);

/// A lambda's call operator, or each instantiation of it if the lambda is generic.
std::vector<const clang::FunctionDecl *> callOperatorsOf(const clang::CXXRecordDecl &closure);

class LaunchGraph {
public:
  explicit LaunchGraph(clang::ASTContext &ast);

  /// A function's definition or a global's, which leads to a launch.
  struct Entry {
    const clang::Decl *declaration = nullptr;
    /// Other code of this file names it.
    bool used = false;
    /// It is virtual, or its address is taken.
    bool calledIndirectly = false;
    /// Another file may call this very definition.
    bool exported = false;
  };
  std::vector<Entry> entries() const;

  bool leadsToLaunch(const clang::FunctionDecl &function) const;
  /// A call through a pointer counts as one that does.
  bool leadsToLaunch(const clang::Stmt *statement) const;

  bool isAddressTaken(const clang::FunctionDecl &function) const;
  /// Whether a global or static variable always has its initial value.
  bool isNeverChanged(const clang::VarDecl &variable) const;

private:
  struct Node {
    /// The functions and globals whose code names it.
    llvm::SmallVector<const clang::Decl *, 2> users;
    bool scanned = false;
    bool addressTaken = false;
    bool leadsToLaunch = false;
  };
  class Scanner;
  void mark(const clang::Decl *declaration);

  /// The keys are canonical declarations.
  llvm::MapVector<const clang::Decl *, Node> nodes;
  mutable llvm::DenseMap<const clang::Stmt *, bool> statements;
  bool definesMain = false;
};

} // namespace cuspill
