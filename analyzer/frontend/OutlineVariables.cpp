#include "frontend/OutlineVariables.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>

namespace cuspill {
namespace {

using Holds = OutlineVariable::Holds;

bool containsPointer(clang::QualType type, const clang::ASTContext &ast) {
  type = ast.getBaseElementType(type);
  const clang::CXXRecordDecl *record = type->getAsCXXRecordDecl();
  if (record == nullptr || !record->hasDefinition())
    return type->isPointerType() || type->isReferenceType();
  return llvm::any_of(record->fields(),
                      [&](auto *field) { return containsPointer(field->getType(), ast); }) ||
         llvm::any_of(record->bases(),
                      [&](auto &base) { return containsPointer(base.getType(), ast); });
}

Holds holdsOf(clang::QualType element, const clang::ASTContext &ast) {
  if (element->isPointerType())
    return Holds::Pointer;
  if (element->isRecordType())
    return containsPointer(element, ast) ? Holds::StructWithPointer : Holds::Struct;
  return element->isFloatingType() ? Holds::Float : Holds::Integer;
}

const clang::Expr *withoutCasts(const clang::Expr *expression) {
  while (true) {
    expression = expression->IgnoreParens();
    const auto *cast = llvm::dyn_cast<clang::CastExpr>(expression);
    if (const auto *full = llvm::dyn_cast<clang::FullExpr>(expression))
      expression = full->getSubExpr();
    else if (cast != nullptr && cast->getCastKind() != clang::CK_ArrayToPointerDecay)
      expression = cast->getSubExpr();
    else
      return expression;
  }
}

OutlineOperand inMemory(OutlineOperand operand) { return {operand.variable, operand.known()}; }

} // namespace

Location OutlineVariables::locate(clang::SourceLocation place) {
  const clang::SourceManager &sources = ast.getSourceManager();
  const clang::PresumedLoc presumed = sources.getPresumedLoc(sources.getExpansionLoc(place));
  if (presumed.isInvalid())
    return {};
  const auto [file, added] = files.try_emplace(presumed.getFilename());
  if (added)
    file->second = paths.locate(presumed.getFilename());
  Location location = file->second;
  location.line = presumed.getLine();
  location.column = presumed.getColumn();
  return location;
}

std::optional<unsigned> OutlineVariables::indexOf(const clang::FunctionDecl *function) {
  if (function == nullptr || !function->hasBody(function) || function->isDefaulted())
    return std::nullopt;
  const clang::FunctionDecl *pattern = function->getTemplateInstantiationPattern();
  const clang::SourceLocation name = (pattern ? pattern : function)->getLocation();
  if (const auto known = functions.find(name); known != functions.end())
    return known->second;
  const Location location = locate(name);
  if (!location.known() || location.library)
    return std::nullopt;
  const Location end =
      locate(ast.getSourceManager().getExpansionRange(function->getBody()->getEndLoc()).getEnd());
  outline.functions.push_back({function->getNameAsString(), location, end.line, end.column});
  return functions[name] = outline.functions.size() - 1;
}

unsigned OutlineVariables::add(OutlineVariable variable, clang::QualType type) {
  const clang::QualType element = ast.getBaseElementType(type);
  variable.holds = holdsOf(element, ast);
  variable.aggregate = type->isArrayType() || type->isRecordType();
  if (const clang::ConstantArrayType *array = ast.getAsConstantArrayType(type)) {
    variable.elements = ast.getConstantArrayElementCount(array);
    variable.elementBytes = ast.getTypeSizeInChars(element).getQuantity();
  }
  const auto [entry, added] = written.try_emplace(
      {variable.location, variable.name, variable.parameter}, outline.variables.size());
  if (added) {
    outline.variables.push_back(std::move(variable));
    return entry->second;
  }
  OutlineVariable &first = outline.variables[entry->second];
  first.elements = first.elements == variable.elements ? first.elements : 0;
  first.elementBytes = first.elementBytes == variable.elementBytes ? first.elementBytes : 0;
  first.aggregate |= variable.aggregate;
  if (first.holds != variable.holds) // These two rule out the least.
    first.holds = first.holds == Holds::Pointer || variable.holds == Holds::Pointer ||
                          first.holds == Holds::StructWithPointer
                      ? Holds::StructWithPointer
                      : Holds::Struct;
  return entry->second;
}

OutlineOperand OutlineVariables::operandFor(const clang::VarDecl &variable) {
  // The empty entry also ends the search for a reference that is initialised with itself.
  if (const auto [known, added] = declared.try_emplace(&variable); !added)
    return known->second;
  const auto *parameter = llvm::dyn_cast<clang::ParmVarDecl>(&variable);
  const clang::QualType type = variable.getType();
  const clang::Expr *initial = parameter ? nullptr : variable.getInit();
  if (initial != nullptr && type->isReferenceType())
    if (const OutlineOperand bound = objectOf(initial); bound.known())
      return declared[&variable] = bound;
  if (variable.getIdentifier() == nullptr || variable.isImplicit())
    return {};

  OutlineVariable described{.name = variable.getName().str(),
                            .location = locate(variable.getLocation()),
                            .parameter = parameter ? parameter->getFunctionScopeIndex() + 1 : 0,
                            .reference = parameter != nullptr && type->isReferenceType()};
  described.function =
      indexOf(llvm::dyn_cast_or_null<clang::FunctionDecl>(variable.getParentFunctionOrMethod()))
          .value_or(OutlineOperand::none);
  if (const OutlineOperand source =
          initial != nullptr && type->isPointerType() ? targetOf(initial) : OutlineOperand{};
      source.known()) {
    const OutlineVariable &from = outline.variables[source.variable];
    described.derivedFrom = from.parameter != 0 ? from.parameter : from.derivedFrom;
  }
  const bool unbound = initial != nullptr && type->isLValueReferenceType();
  const unsigned index = add(std::move(described), type.getNonReferenceType());
  return declared[&variable] = {index, !variable.hasLocalStorage() || unbound ||
                                           variable.hasAttr<clang::CUDASharedAttr>()};
}

OutlineOperand OutlineVariables::thisObject() {
  const clang::DeclContext *owner = current;
  while (owner != nullptr &&
         (!llvm::isa<clang::FunctionDecl>(owner) || clang::isLambdaCallOperator(owner)))
    owner = owner->getParent();
  const auto *method = llvm::dyn_cast_or_null<clang::CXXMethodDecl>(owner);
  const auto index = indexOf(method);
  if (!index || !method->isImplicitObjectMemberFunction())
    return {};
  return {add({.location = outline.functions[*index].location,
               .function = *index,
               .parameter = OutlineVariable::object,
               .reference = true},
              method->getFunctionObjectParameterType())};
}

/// What a call returns is taken to lead into its object, or else into its first argument. Of
/// methods that holds only for operators and accessors, since an allocator's may return anything.
OutlineOperand OutlineVariables::resultOf(const clang::CallExpr &call) {
  const clang::FunctionDecl *callee = call.getDirectCallee();
  if (callee == nullptr ||
      (llvm::isa<clang::CXXMemberCallExpr>(call) && callee->getIdentifier() != nullptr &&
       !llvm::is_contained({"at", "back", "begin", "data", "front", "get"}, callee->getName())))
    return {};
  const auto *member = llvm::dyn_cast<clang::CXXMemberCallExpr>(&call);
  if (member == nullptr && call.getNumArgs() == 0)
    return {};
  const clang::Expr *source = member ? member->getImplicitObjectArgument() : call.getArg(0);
  if (source == nullptr)
    return {};
  return source->getType()->isPointerType() ? targetOf(source) : objectOf(source);
}

OutlineOperand OutlineVariables::objectOf(const clang::Expr *lvalue) {
  lvalue = withoutCasts(lvalue);
  if (const auto *name = llvm::dyn_cast<clang::DeclRefExpr>(lvalue)) {
    const auto *variable = llvm::dyn_cast<clang::VarDecl>(name->getDecl());
    return variable && !name->isNonOdrUse() ? operandFor(*variable) : OutlineOperand{};
  }
  if (const auto *member = llvm::dyn_cast<clang::MemberExpr>(lvalue))
    return member->isArrow() ? targetOf(member->getBase()) : objectOf(member->getBase());
  if (const auto *element = llvm::dyn_cast<clang::ArraySubscriptExpr>(lvalue))
    return targetOf(element->getBase());
  if (const auto *unary = llvm::dyn_cast<clang::UnaryOperator>(lvalue))
    return unary->getOpcode() == clang::UO_Deref ? targetOf(unary->getSubExpr()) : OutlineOperand{};
  if (const auto *call = llvm::dyn_cast<clang::CallExpr>(lvalue); call && call->isGLValue())
    return resultOf(*call);
  return {};
}

OutlineOperand OutlineVariables::targetOf(const clang::Expr *pointer) {
  pointer = withoutCasts(pointer);
  if (const auto *decay = llvm::dyn_cast<clang::CastExpr>(pointer))
    return objectOf(decay->getSubExpr());
  if (llvm::isa<clang::CXXThisExpr>(pointer))
    return thisObject();
  if (const auto *unary = llvm::dyn_cast<clang::UnaryOperator>(pointer)) {
    if (unary->getOpcode() == clang::UO_AddrOf)
      return objectOf(unary->getSubExpr());
    if (unary->isIncrementDecrementOp())
      return targetOf(unary->getSubExpr());
  }
  if (const auto *sum = llvm::dyn_cast<clang::BinaryOperator>(pointer); sum && sum->isAdditiveOp())
    return targetOf(sum->getRHS()->getType()->isPointerType() ? sum->getRHS() : sum->getLHS());
  if (const auto *call = llvm::dyn_cast<clang::CallExpr>(pointer); call && !call->isGLValue())
    return resultOf(*call);
  // A local pointer into a local array is another name for it.
  const auto *name = llvm::dyn_cast<clang::DeclRefExpr>(pointer);
  const auto *variable = name ? llvm::dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
  if (variable != nullptr && variable->isLocalVarDecl() && variable->hasInit() &&
      !variable->getInit()->getSourceRange().fullyContains(name->getSourceRange()))
    if (const OutlineOperand target = targetOf(variable->getInit());
        target.known() && !target.memory)
      return target;
  return inMemory(objectOf(pointer));
}

} // namespace cuspill
