#include "launches/ArchConditions.h"
#include "launches/HostInterpreter.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Support/SaveAndRestore.h>

namespace cuspill {
namespace {

using llvm::dyn_cast;

/// A longer list is data, and not a choice of sizes or kernels.
constexpr size_t maxElements = 48;

/// The operand of an expression that only wraps it, or null.
const clang::Expr *wrappedBy(const clang::Expr &expression) {
  if (const auto *parentheses = dyn_cast<clang::ParenExpr>(&expression))
    return parentheses->getSubExpr();
  if (const auto *full = dyn_cast<clang::FullExpr>(&expression))
    return full->getSubExpr();
  if (const auto *bound = dyn_cast<clang::CXXBindTemporaryExpr>(&expression))
    return bound->getSubExpr();
  if (const auto *argument = dyn_cast<clang::CXXDefaultArgExpr>(&expression))
    return argument->getExpr();
  if (const auto *initializer = dyn_cast<clang::CXXDefaultInitExpr>(&expression))
    return initializer->getExpr();
  if (const auto *parameter = dyn_cast<clang::SubstNonTypeTemplateParmExpr>(&expression))
    return parameter->getReplacement();
  if (const auto *rewritten = dyn_cast<clang::CXXRewrittenBinaryOperator>(&expression))
    return rewritten->getSemanticForm();
  const auto *list = dyn_cast<clang::InitListExpr>(&expression);
  const bool isScalar =
      !expression.getType()->isRecordType() && !expression.getType()->isArrayType();
  return list != nullptr && list->getNumInits() == 1 && (isScalar || list->isTransparent())
             ? list->getInit(0)
             : nullptr;
}

bool isFieldOf(const clang::FieldDecl &field, llvm::StringRef record) {
  return field.getParent()->getIdentifier() != nullptr && field.getParent()->getName() == record;
}

} // namespace

const Term *HostInterpreter::value(const clang::Expr *expression) {
  const Term *result = evaluate(expression);
  return expression->isGLValue() && !expression->getType()->isFunctionType() ? load(result)
                                                                             : result;
}

const Term *HostInterpreter::evaluate(const clang::Expr *expression) {
  ++steps;
  if (expression == nullptr || expression->getType().isNull() || !state.reachable)
    return pool.unknown();
  if (expression->containsErrors() && llvm::isa<clang::RecoveryExpr>(expression))
    return evaluateUnmodelled(*expression);
  if (const clang::Expr *inner = wrappedBy(*expression))
    return evaluate(inner);
  return evaluatePlain(*expression);
}

const Term *HostInterpreter::evaluatePlain(const clang::Expr &expression) {
  if (const auto *conversion = dyn_cast<clang::CastExpr>(&expression))
    return cast(*conversion);
  if (const auto *reference = dyn_cast<clang::DeclRefExpr>(&expression))
    return variable(*reference->getDecl(), expression);
  if (const auto *access = dyn_cast<clang::MemberExpr>(&expression))
    return member(*access);
  if (const auto *operation = dyn_cast<clang::BinaryOperator>(&expression))
    return binary(*operation);
  if (const auto *operation = dyn_cast<clang::UnaryOperator>(&expression))
    return unary(*operation);
  if (const auto *kernelCall = dyn_cast<clang::CUDAKernelCallExpr>(&expression))
    return launch(*kernelCall);
  if (const auto *functionCall = dyn_cast<clang::CallExpr>(&expression))
    return call(*functionCall);
  if (const auto *construction = dyn_cast<clang::CXXConstructExpr>(&expression)) {
    const Term *address = temporary(expression, pool.unknown());
    construct(*construction, address);
    return load(address);
  }
  if (const auto *materialized = dyn_cast<clang::MaterializeTemporaryExpr>(&expression))
    return temporary(expression, value(materialized->getSubExpr()));
  if (const auto *element = dyn_cast<clang::ArraySubscriptExpr>(&expression)) {
    const Term *pointer = evaluate(element->getBase());
    return offset(pointer, value(element->getIdx()));
  }
  if (const auto *choice = dyn_cast<clang::ConditionalOperator>(&expression))
    return choose(
        test(choice->getCond()), [&] { return evaluate(choice->getTrueExpr()); },
        [&] { return evaluate(choice->getFalseExpr()); });
  if (const auto *list = dyn_cast<clang::InitListExpr>(&expression))
    return aggregate(list->getType(), list->inits(), list->getArrayFiller(),
                     list->getInitializedFieldInUnion());
  if (const auto *list = dyn_cast<clang::CXXStdInitializerListExpr>(&expression)) {
    const auto *array = ast.getAsConstantArrayType(list->getSubExpr()->getType());
    return pool.update(value(list->getSubExpr()), lengthKey(),
                       array != nullptr ? pool.constant(array->getSExtSize()) : pool.unknown());
  }
  if (const auto *lambda = dyn_cast<clang::LambdaExpr>(&expression))
    return closure(*lambda);
  if (llvm::isa<clang::CXXThisExpr>(expression) && frame->self != nullptr)
    return frame->self;
  if (llvm::isa<clang::ImplicitValueInitExpr, clang::CXXScalarValueInitExpr,
                clang::CXXNullPtrLiteralExpr, clang::GNUNullExpr>(expression))
    return pool.constant(0);
  const Term *known = folded(expression);
  known = known != nullptr ? known : literal(expression);
  return known != nullptr ? known : evaluateUnmodelled(expression);
}

const Term *HostInterpreter::literal(const clang::Expr &expression) {
  std::string spelling;
  if (const auto *text = dyn_cast<clang::StringLiteral>(&expression))
    spelling = '"' + text->getBytes().str();
  else if (const auto *number = dyn_cast<clang::FloatingLiteral>(&expression))
    spelling = std::to_string(number->getValue().bitcastToAPInt().getLimitedValue());
  else
    return nullptr;
  const Term *&term = literals[spelling];
  return term = term != nullptr ? term : pool.unknown();
}

/// Runs the operands, and lets go of whatever they give access to.
const Term *HostInterpreter::evaluateUnmodelled(const clang::Expr &expression) {
  Origins origins = origin::input;
  if (const auto *compound = dyn_cast<clang::StmtExpr>(&expression)) {
    execute(compound->getSubStmt());
    return pool.unknown();
  }
  if (!llvm::isa<clang::UnaryExprOrTypeTraitExpr, clang::CXXTypeidExpr, clang::CXXThrowExpr>(
          expression))
    for (const clang::Stmt *child : expression.children())
      if (const auto *operand = llvm::dyn_cast_or_null<clang::Expr>(child)) {
        const Term *result = evaluate(operand);
        origins |= result->origins;
        escape(result, Escape::Passed);
      }
  state.reachable &= !llvm::isa<clang::CXXThrowExpr>(expression);
  return pool.unknown(origins);
}

const Term *HostInterpreter::folded(const clang::Expr &expression) {
  clang::Expr::EvalResult result;
  if (!expression.isPRValue() || expression.isValueDependent() ||
      !expression.getType()->isIntegralOrEnumerationType() ||
      !expression.EvaluateAsInt(result, ast))
    return nullptr;
  if (conditions.affect(&expression))
    return pool.unknown(origin::otherReading);
  const auto number = result.Val.getInt().tryExtValue();
  return number ? pool.constant(*number) : pool.unknown();
}

/// Only a constant wraps around. An unknown is taken to fit.
const Term *HostInterpreter::converted(const Term *number, clang::QualType type) {
  if (!number->constant() || !type->isIntegralOrEnumerationType())
    return number;
  const auto wrapped = llvm::APSInt::get(number->number).extOrTrunc(ast.getIntWidth(type));
  const auto fitted =
      llvm::APSInt(wrapped, type->isUnsignedIntegerOrEnumerationType()).tryExtValue();
  return fitted ? pool.constant(*fitted) : pool.unknown();
}

const Term *HostInterpreter::variable(const clang::ValueDecl &declaration, const clang::Expr &use) {
  if (llvm::isa<clang::FunctionDecl>(declaration))
    return pool.declaration(declaration.getCanonicalDecl());
  const Term *address = frame->variables.lookup(&declaration);
  if (const auto *binding = dyn_cast<clang::BindingDecl>(&declaration); binding && !address)
    return evaluate(binding->getBinding());
  const auto *global = dyn_cast<clang::VarDecl>(&declaration);
  if (address == nullptr && global == nullptr) {
    const Term *enumerator = folded(use);
    return enumerator != nullptr ? enumerator : pool.unknown();
  }
  if (address == nullptr) {
    const Term *initial = initialValue(*global);
    if (initial != nullptr && conditions.affect(&use))
      initial = pool.unknown(origin::otherReading);
    address =
        initial != nullptr ? temporary(use, initial) : pool.declaration(global->getCanonicalDecl());
  }
  return declaration.getType()->isReferenceType() ? load(address) : address;
}

const Term *HostInterpreter::initialValue(const clang::VarDecl &variable) {
  const clang::VarDecl *definition = nullptr;
  const clang::Expr *initializer = variable.getAnyInitializer(definition);
  if (initializer == nullptr || initializer->isValueDependent() ||
      llvm::isa<clang::ParmVarDecl>(variable))
    return nullptr;
  // The entry is null meanwhile, which ends the recursion of `const int n = n;`.
  if (const auto [known, isNew] = initialValues.try_emplace(definition); !isNew)
    return known->second;
  // A kernel can write to a managed variable.
  if (!graph.isNeverChanged(*definition) ||
      (definition->hasAttr<clang::CUDADeviceAttr>() && !definition->getType().isConstQualified()))
    return nullptr;
  const Term *initial = folded(*initializer);
  if (initial == nullptr) {
    Frame own(frame);
    const llvm::SaveAndRestore inside(frame, &own);
    const llvm::SaveAndRestore apart(state, HostState(pool));
    initial = evaluate(initializer);
  }
  return initialValues[definition] = initial;
}

const Term *HostInterpreter::member(const clang::MemberExpr &access) {
  const Term *base = evaluate(access.getBase());
  const auto *field = dyn_cast<clang::FieldDecl>(access.getMemberDecl());
  if (field == nullptr)
    return variable(*access.getMemberDecl(), access);
  const Term *key = pool.declaration(field);
  if (access.isPRValue())
    return pool.part(base, key);
  // What these two hold is known by its name, wherever the structure was filled.
  if (const Term *known =
          isFieldOf(*field, "cudaDeviceProp") ? deviceProperty(field->getName()) : nullptr)
    return temporary(access, known);
  if (isFieldOf(*field, "cudaFuncAttributes"))
    return temporary(access, pool.unknown(origin::kernelLimit));
  // Its members overlap. The runtime's own unions are read only as they were written.
  if (field->getParent()->isUnion() &&
      !ast.getSourceManager().isInSystemHeader(field->getLocation()))
    return temporary(access, pool.unknown());
  const Term *address = pool.member(base, key);
  return field->getType()->isReferenceType() ? load(address) : address;
}

const Term *HostInterpreter::cast(const clang::CastExpr &conversion) {
  const clang::Expr *operand = conversion.getSubExpr();
  switch (conversion.getCastKind()) {
  case clang::CK_LValueToRValue:
    return value(operand);
  case clang::CK_IntegralCast:
    return converted(value(operand), conversion.getType());
  case clang::CK_IntegralToBoolean:
  case clang::CK_PointerToBoolean:
    return test(operand);
  case clang::CK_ArrayToPointerDecay:
    return pool.member(evaluate(operand), pool.constant(0));
  // A class has the fields of its bases as its own.
  case clang::CK_DerivedToBase:
  case clang::CK_UncheckedDerivedToBase:
  case clang::CK_BaseToDerived:
  case clang::CK_NoOp:
  case clang::CK_FloatingCast:
  case clang::CK_BitCast:
  case clang::CK_ToVoid:
  case clang::CK_NullToPointer:
  case clang::CK_FunctionToPointerDecay:
  case clang::CK_BuiltinFnToFnPtr:
  case clang::CK_ConstructorConversion:
  case clang::CK_UserDefinedConversion:
    return evaluate(operand);
  default:
    const Term *known = folded(conversion);
    return known != nullptr ? known : evaluateUnmodelled(conversion);
  }
}

const Term *HostInterpreter::arithmetic(clang::BinaryOperatorKind operation, const Term *left,
                                        const Term *right, clang::QualType type) {
  if (type->isPointerType() && (operation == clang::BO_Add || operation == clang::BO_Sub))
    return offset(left, operation == clang::BO_Add
                            ? right
                            : pool.binary(clang::BO_Sub, pool.constant(0), right));
  return type->isIntegralOrEnumerationType() ? converted(pool.binary(operation, left, right), type)
                                             : pool.unknown(left->origins | right->origins);
}

const Term *HostInterpreter::unary(const clang::UnaryOperator &operation) {
  const Term *operand = evaluate(operation.getSubExpr());
  const clang::QualType type = operation.getType();
  if (operation.isIncrementDecrementOp()) {
    const Term *old = load(operand);
    state.store(operand, arithmetic(operation.isIncrementOp() ? clang::BO_Add : clang::BO_Sub, old,
                                    pool.constant(1), type));
    return operation.isPrefix() ? operand : old;
  }
  switch (operation.getOpcode()) {
  case clang::UO_AddrOf:
  case clang::UO_Deref:
  case clang::UO_Plus:
  case clang::UO_Extension:
    return operand;
  case clang::UO_LNot:
    return pool.negation(pool.truth(operand));
  case clang::UO_Minus:
    return arithmetic(clang::BO_Sub, pool.constant(0), operand, type);
  case clang::UO_Not:
    return arithmetic(clang::BO_Sub, pool.constant(-1), operand, type);
  default:
    return pool.unknown(operand->origins);
  }
}

const Term *HostInterpreter::choose(const Term *condition, llvm::function_ref<const Term *()> then,
                                    llvm::function_ref<const Term *()> otherwise) {
  // A side that is not reached, or that does not come back, has no value.
  const Term *first = nullptr;
  const Term *second = nullptr;
  const auto take = [&](llvm::function_ref<const Term *()> side, const Term *&result) {
    const Term *given = side();
    result = state.reachable ? given : nullptr;
  };
  branch(condition, [&] { take(then, first); }, [&] { take(otherwise, second); });
  if (first != nullptr && second != nullptr)
    return pool.select(condition, first, second);
  first = first != nullptr ? first : second;
  return first != nullptr ? first : pool.unknown();
}

const Term *HostInterpreter::binary(const clang::BinaryOperator &operation) {
  const clang::BinaryOperatorKind kind = operation.getOpcode();
  if (operation.isLogicalOp()) {
    const bool isOr = kind == clang::BO_LOr;
    const Term *first = test(operation.getLHS());
    return choose(
        isOr ? pool.negation(first) : first, [&] { return test(operation.getRHS()); },
        [&] { return pool.constant(isOr); });
  }
  if (operation.isAssignmentOp()) {
    const Term *given = value(operation.getRHS());
    const Term *address = evaluate(operation.getLHS());
    if (operation.isCompoundAssignmentOp())
      given = arithmetic(clang::BinaryOperator::getOpForCompoundAssignment(kind), load(address),
                         given, operation.getType());
    if (!operation.getType()->isFloatingType())
      assign(address, given);
    else if (address->kind == Term::Kind::Object)
      state.store(address, given);
    return address;
  }
  const Term *left = evaluate(operation.getLHS());
  const Term *right = evaluate(operation.getRHS());
  if (kind == clang::BO_Comma)
    return right;
  if (operation.isPtrMemOp()) {
    escape(left, Escape::Passed);
    return pool.unknown();
  }
  if (operation.getRHS()->getType()->isPointerType() && kind == clang::BO_Add)
    std::swap(left, right);
  return arithmetic(kind, left, right, operation.getType());
}

const Term *HostInterpreter::aggregate(clang::QualType type, llvm::ArrayRef<clang::Expr *> parts,
                                       const clang::Expr *filler, const clang::FieldDecl *ofUnion) {
  const bool restIsZero = filler == nullptr || llvm::isa<clang::ImplicitValueInitExpr>(filler);
  const clang::CXXRecordDecl *record = type->getAsCXXRecordDecl();
  if (record == nullptr) {
    if (parts.size() > maxElements)
      return pool.unknown();
    // An index beyond a full list must not look like one more element, of zero.
    const Term *list = parts.empty() && restIsZero ? pool.constant(0) : pool.unknown();
    for (const auto [at, element] : llvm::enumerate(parts))
      list = pool.update(list, pool.constant(static_cast<int64_t>(at)), evaluate(element));
    return list;
  }
  const Term *whole = pool.constant(0);
  if (ofUnion != nullptr)
    return parts.empty() ? whole
                         : pool.update(whole, pool.declaration(ofUnion), evaluate(parts[0]));
  for (const clang::CXXBaseSpecifier &base : record->bases())
    if (!parts.empty())
      whole = withFields(whole, base.getType(), evaluate(parts.consume_front()));
  for (const clang::FieldDecl *field : record->fields()) {
    if (parts.empty() || field->isUnnamedBitField())
      continue;
    const clang::Expr *part = parts.consume_front();
    // In a default member initialiser, `this` is the object that is being built.
    const llvm::SaveAndRestore self(frame->self,
                                    llvm::isa_and_present<clang::CXXDefaultInitExpr>(part)
                                        ? temporary(*part, whole)
                                        : frame->self);
    whole = pool.update(whole, pool.declaration(field), evaluate(part));
  }
  return whole;
}

/// A closure is an aggregate whose base is its class.
const Term *HostInterpreter::closure(const clang::LambdaExpr &lambda) {
  const Term *whole = pool.declaration(lambda.getLambdaClass());
  for (const auto [field, initializer] :
       llvm::zip(lambda.getLambdaClass()->fields(), lambda.capture_inits())) {
    const auto *copy = llvm::dyn_cast_or_null<clang::ArrayInitLoopExpr>(initializer);
    whole = pool.update(whole, pool.declaration(field),
                        copy != nullptr ? value(copy->getCommonExpr()->getSourceExpr())
                                        : evaluate(initializer));
  }
  return whole;
}

} // namespace cuspill
