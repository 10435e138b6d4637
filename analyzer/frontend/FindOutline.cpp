#include "frontend/FindOutline.h"

#include "frontend/OutlineVariables.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Basic/SourceManager.h>

#include <set>

namespace cuspill {
namespace {

/// The double-precision names of the functions whose precise forms need registers of their own.
constexpr StringRef mathFunctions[] = {
    "sin",   "cos",  "tan",   "sincos", "pow",   "exp",    "exp10",   "log",    "log2",
    "log10", "tanh", "sqrt",  "atan2",  "log1p", "expm1",  "asin",    "acos",   "atan",
    "sinh",  "cosh", "asinh", "acosh",  "atanh", "sinpi",  "cospi",   "cbrt",   "hypot",
    "fmod",  "erf",  "erfc",  "erfinv", "rsqrt", "lgamma", "normcdf", "tgamma", "sincospi"};

/// "sinf" for sinf(), and for the overload sin(float). Empty for another function.
std::string mathNameOf(const clang::FunctionDecl &callee) {
  StringRef name = callee.getIdentifier() ? callee.getName() : "";
  if (callee.getNumParams() == 0 ||
      (!llvm::is_contained(mathFunctions, name) &&
       !(name.consume_back("f") && llvm::is_contained(mathFunctions, name))))
    return "";
  const auto isFloat = [](clang::QualType type) {
    return type->isSpecificBuiltinType(clang::BuiltinType::Float);
  };
  const clang::QualType result = callee.getReturnType();
  return name.str() +
         (isFloat(result->isVoidType() ? callee.getParamDecl(0)->getType() : result) ? "f" : "");
}

/// Without the casts, copies and braces that compute nothing.
const clang::Expr *valueIn(const clang::Expr *expression) {
  while (true) {
    expression = expression->IgnoreImplicit()->IgnoreParenCasts();
    const auto *copy = llvm::dyn_cast<clang::CXXConstructExpr>(expression);
    const auto *list = llvm::dyn_cast<clang::InitListExpr>(expression);
    if (copy != nullptr && copy->getNumArgs() == 1 &&
        copy->getConstructor()->isCopyOrMoveConstructor())
      expression = copy->getArg(0);
    else if (list != nullptr && list->getNumInits() == 1 && list->getInit(0) != nullptr)
      expression = list->getInit(0);
    else
      return expression;
  }
}

Operation operationOf(clang::BinaryOperatorKind opcode) {
  if (clang::BinaryOperator::isCompoundAssignmentOp(opcode))
    opcode = clang::BinaryOperator::getOpForCompoundAssignment(opcode);
  if (clang::BinaryOperator::isAdditiveOp(opcode))
    return Operation::Add;
  if (opcode == clang::BO_Mul || opcode == clang::BO_Shl)
    return Operation::Multiply;
  return opcode == clang::BO_Div || opcode == clang::BO_Rem ? Operation::Divide : Operation::Other;
}

Operation operationOf(const clang::Expr *expression) {
  expression = valueIn(expression);
  if (const auto *binary = llvm::dyn_cast<clang::BinaryOperator>(expression))
    return binary->getOpcode() == clang::BO_Assign ? operationOf(binary->getRHS())
                                                   : operationOf(binary->getOpcode());
  if (const auto *list = llvm::dyn_cast<clang::InitListExpr>(expression))
    return llvm::all_of(list->inits(),
                        [](const clang::Expr *each) {
                          return each == nullptr || operationOf(each) == Operation::Constant;
                        })
               ? Operation::Constant
               : Operation::Other;
  if (llvm::isa<clang::IntegerLiteral, clang::FloatingLiteral, clang::ImplicitValueInitExpr>(
          expression))
    return Operation::Constant;
  return expression->isGLValue() && !llvm::isa<clang::ConditionalOperator>(expression)
             ? Operation::Load
             : Operation::Other;
}

template <class Value> void addOnce(std::vector<Value> &values, Value value) {
  if (!llvm::is_contained(values, value))
    values.push_back(std::move(value));
}

class OutlineReader {
public:
  OutlineReader(const clang::ASTContext &ast, const PathContext &paths)
      : ast(ast), variables(ast, paths, outline) {}

  void read(const clang::FunctionDecl *declaration) {
    const auto index = variables.indexOf(declaration);
    if (!index)
      return;
    function = *index;
    variables.current = declaration = declaration->getDefinition();
    for (const clang::ParmVarDecl *parameter : declaration->parameters())
      variables.operandFor(*parameter);
    if (const auto *constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(declaration))
      for (const clang::CXXCtorInitializer *initializer : constructor->inits())
        if (initializer->isWritten()) {
          begin(initializer->getSourceRange());
          initialise(variables.thisObject(), initializer->getInit());
          end();
        }
    readStatement(declaration->getBody(), /*unrolled=*/false);
  }

  Outline outline;

private:
  unsigned lastLineOf(clang::SourceLocation place) {
    return variables.locate(ast.getSourceManager().getExpansionRange(place).getEnd()).line;
  }

  void begin(clang::SourceRange range) {
    statement = {.firstLine = variables.locate(range.getBegin()).line,
                 .lastLine = lastLineOf(range.getEnd())};
  }

  /// Statements with the same lines are one, since nvcc's line information cannot tell them apart.
  /// That also merges the instantiations of a template.
  void end() {
    std::vector<OutlineStatement> &all = outline.functions[function].statements;
    const auto [entry, added] =
        positions.try_emplace({function, statement.firstLine, statement.lastLine}, all.size());
    if (added) {
      all.push_back(std::move(statement));
      return;
    }
    OutlineStatement &same = all[entry->second];
    for (const OutlineWrite &write : statement.writes)
      addOnce(same.writes, write);
    for (const OutlineOperand &access : statement.accesses)
      addOnce(same.accesses, access);
    for (OutlineCall &call : statement.calls)
      addOnce(same.calls, std::move(call));
    if (same.math.empty())
      std::tie(same.math, same.mathAt) = std::tie(statement.math, statement.mathAt);
    same.widens |= statement.widens;
  }

  void readLeaf(const clang::Stmt *node, clang::SourceRange range) {
    begin(range);
    readPart(node);
    end();
  }

  void readStatement(const clang::Stmt *node, bool unrolled) {
    if (node == nullptr)
      return;
    if (const auto *attributed = llvm::dyn_cast<clang::AttributedStmt>(node)) {
      readStatement(attributed->getSubStmt(), asksForUnrolling(*attributed));
      return;
    }
    if (llvm::isa<clang::Expr, clang::DeclStmt, clang::ReturnStmt, clang::GCCAsmStmt>(node)) {
      readLeaf(node, node->getSourceRange());
      return;
    }
    if (llvm::isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt, clang::CXXForRangeStmt>(node))
      addOnce(outline.functions[function].loops,
              {variables.locate(node->getBeginLoc()), lastLineOf(node->getEndLoc()), unrolled});
    const auto *loop = llvm::dyn_cast<clang::ForStmt>(node);
    for (const clang::Stmt *child : node->children())
      if (loop != nullptr && child != nullptr && child == loop->getInc())
        readStep(*loop);
      else
        readStatement(child, /*unrolled=*/false);
  }

  void readStep(const clang::ForStmt &loop) {
    begin({loop.getBeginLoc(), loop.getRParenLoc()});
    readPart(loop.getInc());
    for (const OutlineWrite &write : statement.writes)
      outline.variables[write.target.variable].counter = true;
    end();
  }

  bool asksForUnrolling(const clang::AttributedStmt &attributed) const {
    return llvm::any_of(attributed.getAttrs(), [&](const clang::Attr *attribute) {
      const auto *hint = llvm::dyn_cast<clang::LoopHintAttr>(attribute);
      clang::Expr::EvalResult count;
      return hint != nullptr && hint->getState() != clang::LoopHintAttr::Disable &&
             (hint->getValue() == nullptr || hint->getValue()->isValueDependent() ||
              !hint->getValue()->EvaluateAsInt(count, ast) || count.Val.getInt() != 1);
    });
  }

  /// A store to memory computes no variable, unless a caller may have passed its own local.
  void addWrite(OutlineOperand target, Operation operation) {
    if (target.known() && (!target.memory || outline.variables[target.variable].parameter != 0))
      addOnce(statement.writes, {target, operation});
  }

  void noteCopy(const clang::Expr *to, const clang::Expr *from) {
    const OutlineOperand source = variables.objectOf(valueIn(from));
    const OutlineOperand target = variables.objectOf(to);
    if (!source.known() || source.memory || !target.known() || source.variable == target.variable)
      return;
    OutlineVariable &staging = outline.variables[source.variable];
    const OutlineVariable &kept = outline.variables[target.variable];
    if (staging.parameter != 0 || staging.counter || staging.elements > largestStaging ||
        (target.memory && kept.parameter == 0) ||
        (kept.parameter == 0 && kept.location > staging.location))
      return;
    if (staging.copiedTo.known() && staging.copiedTo != target)
      copiedToSeveral.insert(source.variable);
    staging.copiedTo = copiedToSeveral.contains(source.variable) ? OutlineOperand{} : target;
  }

  void addAccess(OutlineOperand operand) {
    if (operand.known() && (operand.memory || outline.variables[operand.variable].reference))
      addOnce(statement.accesses, operand);
  }

  void initialise(OutlineOperand target, const clang::Expr *initial) {
    addWrite(target, operationOf(initial));
    if (const auto *construct = llvm::dyn_cast<clang::CXXConstructExpr>(valueIn(initial)))
      constructed[construct] = target;
    readPart(initial);
  }

  void readDeclaration(const clang::DeclStmt &declaration) {
    for (const clang::Decl *each : declaration.decls()) {
      const auto *variable = llvm::dyn_cast<clang::VarDecl>(each);
      if (variable == nullptr || !variable->hasInit() || variable->isConstexpr())
        continue;
      const auto *construct = llvm::dyn_cast<clang::CXXConstructExpr>(variable->getInit());
      if (variable->getType()->isReferenceType() && valueIn(variable->getInit())->isGLValue())
        readPart(variable->getInit());
      else if (construct == nullptr || construct->getNumArgs() > 0 ||
               !construct->getConstructor()->isTrivial())
        initialise(variables.operandFor(*variable), variable->getInit());
    }
  }

  void readReturn(const clang::Expr *value) {
    addOnce(statement.writes, {{}, operationOf(value)});
    if (const OutlineOperand local = variables.objectOf(valueIn(value));
        local.known() && !local.memory && llvm::isa<clang::DeclRefExpr>(valueIn(value)))
      outline.variables[local.variable].returned = true;
  }

  void readPart(const clang::Stmt *node) {
    // A lambda's body is a function of its own, and these others compute nothing at run time.
    if (node == nullptr || llvm::isa<clang::LambdaExpr, clang::UnaryExprOrTypeTraitExpr,
                                     clang::ConstantExpr, clang::PseudoObjectExpr>(node))
      return;
    if (const auto *declaration = llvm::dyn_cast<clang::DeclStmt>(node)) {
      readDeclaration(*declaration);
      return;
    }
    if (const auto *result = llvm::dyn_cast<clang::ReturnStmt>(node);
        result && result->getRetValue())
      readReturn(result->getRetValue());
    else if (const auto *assembly = llvm::dyn_cast<clang::GCCAsmStmt>(node))
      for (const clang::Expr *output : assembly->outputs())
        addWrite(variables.objectOf(output), Operation::Other);
    else if (const auto *expression = llvm::dyn_cast<clang::Expr>(node))
      readExpression(*expression);
    for (const clang::Stmt *child : node->children())
      readPart(child);
  }

  void readExpression(const clang::Expr &expression) {
    if (const auto *binary = llvm::dyn_cast<clang::BinaryOperator>(&expression)) {
      if (binary->isAssignmentOp())
        addWrite(variables.objectOf(binary->getLHS()), operationOf(binary));
      if (binary->getOpcode() == clang::BO_Assign)
        noteCopy(binary->getLHS(), binary->getRHS());
    } else if (const auto *unary = llvm::dyn_cast<clang::UnaryOperator>(&expression)) {
      if (unary->isIncrementDecrementOp())
        addWrite(variables.objectOf(unary->getSubExpr()), Operation::Add);
      else if (unary->getOpcode() == clang::UO_Deref)
        addAccess(variables.objectOf(unary));
    } else if (const auto *cast = llvm::dyn_cast<clang::ImplicitCastExpr>(&expression)) {
      statement.widens |= cast->getCastKind() == clang::CK_FloatingCast &&
                          !cast->isPartOfExplicitCast() &&
                          cast->getType()->isSpecificBuiltinType(clang::BuiltinType::Double) &&
                          operationOf(cast) != Operation::Constant;
    } else if (llvm::isa<clang::ArraySubscriptExpr, clang::MemberExpr>(expression)) {
      addAccess(variables.objectOf(&expression));
    } else if (const auto *call = llvm::dyn_cast<clang::CallExpr>(&expression)) {
      readCall(*call);
    } else if (const auto *construct = llvm::dyn_cast<clang::CXXConstructExpr>(&expression)) {
      addCall(*construct->getConstructor(), expression, constructed.lookup(construct),
              {construct->getArgs(), construct->getNumArgs()});
    }
  }

  OutlineOperand passedAs(const clang::Expr *argument) {
    return argument->getType()->isPointerType() && !argument->isGLValue()
               ? variables.targetOf(argument)
               : variables.objectOf(argument);
  }

  void readCall(const clang::CallExpr &call) {
    const clang::FunctionDecl *callee = call.getDirectCallee();
    if (callee == nullptr)
      return;
    llvm::ArrayRef<const clang::Expr *> arguments(call.getArgs(), call.getNumArgs());
    const auto *method = llvm::dyn_cast<clang::CXXMethodDecl>(callee);
    const auto *member = llvm::dyn_cast<clang::CXXMemberCallExpr>(&call);
    const auto *overloaded = llvm::dyn_cast<clang::CXXOperatorCallExpr>(&call);
    if (overloaded != nullptr && overloaded->isAssignmentOp())
      addWrite(variables.objectOf(call.getArg(0)), overloaded->getOperator() == clang::OO_Equal
                                                       ? operationOf(call.getArg(1))
                                                       : Operation::Other);
    if (overloaded != nullptr && overloaded->getOperator() == clang::OO_Equal)
      noteCopy(call.getArg(0), call.getArg(1));
    const clang::Expr *object = member ? member->getImplicitObjectArgument() : nullptr;
    if (overloaded != nullptr && method != nullptr)
      object = arguments.consume_front();
    const OutlineOperand self = object ? passedAs(object) : OutlineOperand{};
    if (addCall(*callee, call, self, arguments))
      return;
    // What a library's function does is not known, so it may write whatever it is lent.
    if (method != nullptr && !method->isConst() && callee->getReturnType()->isVoidType())
      addWrite(self, Operation::Other);
    for (const auto [parameter, argument] : llvm::zip(callee->parameters(), arguments))
      if (const clang::QualType target = parameter->getType()->getPointeeType();
          !target.isNull() && !target.isConstQualified() && !call.isGLValue())
        addWrite(passedAs(argument), Operation::Other);
    if (const std::string math = mathNameOf(*callee); !math.empty() && statement.math.empty()) {
      statement.math = math;
      statement.mathAt = variables.locate(call.getExprLoc());
      statement.widens |= !math.ends_with('f') && llvm::any_of(arguments, [](auto *argument) {
        return argument->getType()->isSpecificBuiltinType(clang::BuiltinType::Float);
      });
    }
  }

  /// Returns whether the callee is in the outline.
  bool addCall(const clang::FunctionDecl &callee, const clang::Expr &call, OutlineOperand object,
               llvm::ArrayRef<const clang::Expr *> arguments) {
    OutlineCall described{.object = object};
    for (const clang::Expr *argument : arguments) {
      described.arguments.push_back(passedAs(argument));
      if (argument->getType()->isPointerType())
        addAccess(described.arguments.back());
    }
    const auto index = variables.indexOf(&callee);
    if (!index)
      return false;
    described.callee = *index;
    described.location = variables.locate(call.getExprLoc());
    addOnce(statement.calls, std::move(described));
    return true;
  }

  /// A longer array is a tile in its own right, even if it is copied to another.
  static constexpr unsigned largestStaging = 4;

  const clang::ASTContext &ast;
  OutlineVariables variables;
  std::set<unsigned> copiedToSeveral;
  unsigned function = 0;
  OutlineStatement statement;
  /// From a function and a statement's lines to its place among that function's statements.
  std::map<std::array<unsigned, 3>, size_t> positions;
  llvm::DenseMap<const clang::CXXConstructExpr *, OutlineOperand> constructed;
};

} // namespace

Outline findOutline(llvm::ArrayRef<const clang::FunctionDecl *> functions,
                    const clang::ASTContext &ast, const PathContext &paths) {
  OutlineReader reader(ast, paths);
  for (const clang::FunctionDecl *function : functions)
    reader.read(function);
  return std::move(reader.outline);
}

} // namespace cuspill
