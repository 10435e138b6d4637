// Runs host code on symbolic values to find what it launches. Both sides of a run-time branch are
// taken and joined again, calls are followed, and a loop is unrolled while its condition is known.
// Whatever it does not model becomes unknown. Start at HostInterpreter::run().
#pragma once

#include "launches/HostEffects.h"
#include "launches/HostState.h"
#include "launches/LaunchGraph.h"
#include "launches/RuntimeApi.h"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <map>

namespace cuspill {

class ArchConditions;

class HostInterpreter {
public:
  HostInterpreter(const clang::ASTContext &ast, const LaunchGraph &graph,
                  const ArchConditions &conditions, TermPool &pool)
      : ast(ast), graph(graph), conditions(conditions), pool(pool), state(pool) {}

  /// Calls a function with unknown arguments, or initialises a global, and adds to `effects`.
  void run(const clang::Decl &entry);

  HostEffects effects;

private:
  struct Frame {
    explicit Frame(const Frame *caller) : caller(caller), depth(caller ? caller->depth + 1 : 0) {}

    const Frame *caller;
    unsigned depth;
    EnclosingCall call;
    const Term *self = nullptr;
    const Term *result = nullptr;
    /// The address of each variable's object, and of each expression's temporary.
    llvm::DenseMap<const clang::ValueDecl *, const Term *> variables;
    llvm::DenseMap<const clang::Expr *, const Term *> temporaries;
    /// The paths that have left by a jump, and wait to be merged where it leads.
    std::vector<HostState> returns;
    std::vector<HostState> breaks;
    std::vector<HostState> continues;
    std::vector<std::pair<const clang::LabelDecl *, HostState>> gotos;
  };
  struct Call {
    /// Null for a call that the source does not spell.
    const clang::Expr *expression = nullptr;
    /// Null if it is not known.
    const clang::FunctionDecl *callee = nullptr;
    const Term *self = nullptr;
    /// For a reference parameter, an address.
    llvm::SmallVector<const Term *> arguments;
  };
  struct Loop {
    const clang::Stmt *statement = nullptr;
    /// Null for the first test of a do loop.
    llvm::function_ref<const Term *(bool first)> test;
    llvm::function_ref<void()> body;
    const clang::Expr *increment = nullptr;
    /// It may end after a few iterations even though its condition is not known.
    bool mayBeBounded = false;
  };
  /// How a value leaves the code that is followed.
  enum class Escape : uint8_t { Passed, Stored };

  // Statements.cpp
  void execute(const clang::Stmt *statement);
  void executePlain(const clang::Stmt &statement);
  void executeBlock(const clang::CompoundStmt &block);
  void distrustSkipped(clang::SourceLocation from, clang::SourceLocation to);
  void declare(const clang::VarDecl &variable);
  void executeIf(const clang::IfStmt &branch);
  void executeSwitch(const clang::SwitchStmt &branch);
  void executeTry(const clang::CXXTryStmt &attempt);
  void executeLabel(const clang::LabelStmt &label);
  void leave(std::vector<HostState> &paths);
  void rejoin(std::vector<HostState> &paths, size_t first);
  /// Runs each side where it applies, and joins them.
  void branch(const Term *condition, llvm::function_ref<void()> then,
              llvm::function_ref<void()> otherwise);

  // Loops.cpp
  void executeLoop(const clang::Stmt &statement, const clang::Expr *condition,
                   const clang::Stmt *declaration, const clang::Stmt *body,
                   const clang::Expr *increment);
  void executeRangeFor(const clang::CXXForRangeStmt &statement);
  void runLoop(const Loop &loop);
  void iterate(const Loop &loop, const Term *condition);
  bool unrollBounded(const Loop &loop);
  void summarize(const Loop &loop);

  // Expressions.cpp
  /// The address of a glvalue, or the value of a prvalue.
  const Term *evaluate(const clang::Expr *expression);
  const Term *evaluatePlain(const clang::Expr &expression);
  const Term *evaluateUnmodelled(const clang::Expr &expression);
  const Term *value(const clang::Expr *expression);
  const Term *test(const clang::Expr *expression) { return pool.truth(value(expression)); }
  /// Null unless Clang can evaluate it.
  const Term *folded(const clang::Expr &expression);
  /// Null for anything but a string or a floating-point literal.
  const Term *literal(const clang::Expr &expression);
  const Term *converted(const Term *number, clang::QualType type);
  const Term *variable(const clang::ValueDecl &declaration, const clang::Expr &use);
  const Term *initialValue(const clang::VarDecl &variable);
  const Term *member(const clang::MemberExpr &access);
  const Term *cast(const clang::CastExpr &conversion);
  const Term *unary(const clang::UnaryOperator &operation);
  const Term *binary(const clang::BinaryOperator &operation);
  const Term *arithmetic(clang::BinaryOperatorKind operation, const Term *left, const Term *right,
                         clang::QualType type);
  const Term *choose(const Term *condition, llvm::function_ref<const Term *()> then,
                     llvm::function_ref<const Term *()> otherwise);
  const Term *aggregate(clang::QualType type, llvm::ArrayRef<clang::Expr *> parts,
                        const clang::Expr *filler, const clang::FieldDecl *ofUnion);
  const Term *closure(const clang::LambdaExpr &lambda);

  // Memory.cpp
  const Term *allocate(const Term *contents);
  const Term *temporary(const clang::Expr &expression, const Term *contents);
  const Term *load(const Term *address);
  void assign(const Term *address, const Term *contents);
  /// `whole` with the fields that the type has, those of its bases too, taken from `source`.
  const Term *withFields(const Term *whole, clang::QualType type, const Term *source);
  const Term *offset(const Term *pointer, const Term *index);
  /// The key under which a list keeps its length.
  const Term *lengthKey() { return pool.declaration(ast.getTranslationUnitDecl()); }
  void escape(const Term *contents, Escape how, unsigned depth = 0);
  void escapeFunction(const clang::Decl &declaration, const Term *object, Escape how);

  // Calls.cpp
  const Term *call(const clang::CallExpr &expression);
  const Term *callPointer(const Term *pointer, Call call);
  void construct(const clang::CXXConstructExpr &expression, const Term *address);
  void initialize(const Term *address, const clang::Expr *initializer);
  const Term *invoke(const Call &call);
  /// Null unless the call is of a library function that is modelled.
  const Term *callLibrary(const Call &call);
  const Term *callVector(const Call &call);
  bool bearsOnLaunch(const Term *contents, unsigned depth = 0);
  const Term *enter(const Call &call, const clang::FunctionDecl &definition);
  void bindCaptures(const clang::CXXRecordDecl &closure);
  void initializeMembers(const clang::CXXConstructorDecl &constructor);
  void forgetPointees(const Call &call);
  void forgetShared(llvm::ArrayRef<const Term *> given);
  const Term *callUnknown(const Call &call);
  const Term *callWithUnknowns(const clang::FunctionDecl &function, const Term *self);

  // RuntimeApi.cpp
  const Term *launch(const clang::CUDAKernelCallExpr &call);
  const Term *callRuntime(RuntimeFunction function, const Call &call);
  HostLaunch configuredLaunch(const Call &call);
  const Term *setKernelAttribute(const Call &call);
  void addLaunch(HostLaunch launch, const clang::Expr &call);
  /// By the name of a field of cudaDeviceProp or of an attribute. Null if it bears on no launch.
  const Term *deviceProperty(llvm::StringRef name);

  const clang::ASTContext &ast;
  const LaunchGraph &graph;
  const ArchConditions &conditions;
  TermPool &pool;

  HostState state;
  Frame *frame = nullptr;
  unsigned nextObject = 1;
  /// The objects that never change, and those that an escaped lambda may change at any time.
  llvm::DenseSet<const Term *> constants;
  llvm::DenseSet<const Term *> volatiles;
  /// The addresses of locals that a function with no body was given, and may have kept.
  std::vector<const Term *> lent;
  /// One unknown for each string and floating-point literal, so that equal tests have one outcome.
  std::map<std::string, const Term *> literals;
  /// Null for a variable that may change.
  llvm::DenseMap<const clang::VarDecl *, const Term *> initialValues;

  /// The statements and expressions that have run. After `detailEnds`, no loop is unrolled and only
  /// calls that lead to a launch are followed. After `runEnds` the run is given up.
  uint64_t steps = 0;
  uint64_t detailEnds = 0;
  uint64_t runEnds = 0;
};

} // namespace cuspill
