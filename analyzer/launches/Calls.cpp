#include "launches/ArchConditions.h"
#include "launches/HostInterpreter.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/Builtins.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Support/SaveAndRestore.h>

#include <utility>

namespace cuspill {
namespace {

using llvm::dyn_cast;
using llvm::dyn_cast_or_null;
using Kind = Term::Kind;

constexpr unsigned maxCallDepth = 40;
/// The steps for one run, for all the runs of a file, and for a call that leads to no launch.
constexpr uint64_t runSteps = 600'000;
constexpr uint64_t fileSteps = 4'000'000;
constexpr uint64_t otherCallSteps = 1500;

bool isNamed(const clang::NamedDecl *declaration, llvm::StringRef name) {
  return declaration != nullptr && declaration->getIdentifier() != nullptr &&
         declaration->getName() == name;
}

bool isStatus(clang::QualType type) { return isNamed(type->getAsEnumDecl(), "cudaError"); }

bool isReadOnly(clang::QualType type) {
  return (type->isPointerType() || type->isReferenceType()) &&
         type->getPointeeType().isConstQualified();
}

/// Whether a function that leads to no launch is worth following for what it computes.
bool mayComputeSize(const clang::FunctionDecl &function) {
  if (function.getReturnType()->isFloatingType())
    return false;
  if (!isInStandardLibrary(function))
    return true;
  const auto *method = dyn_cast<clang::CXXMethodDecl>(&function);
  return function.isConstexpr() && (!method || method->getParent()->hasTrivialDestructor());
}

/// A call's object and arguments, each with whether the callee can only read what it points to.
llvm::SmallVector<std::pair<const Term *, bool>>
operandsOf(const clang::FunctionDecl *callee, const Term *self,
           llvm::ArrayRef<const Term *> arguments) {
  const auto *method = dyn_cast_or_null<clang::CXXMethodDecl>(callee);
  llvm::SmallVector<std::pair<const Term *, bool>> operands;
  if (self != nullptr)
    operands.emplace_back(self, method != nullptr && method->isConst() &&
                                    !method->getParent()->hasMutableFields());
  for (const auto [at, argument] : llvm::enumerate(arguments))
    operands.emplace_back(argument, callee != nullptr && at < callee->getNumParams() &&
                                        isReadOnly(callee->getParamDecl(at)->getType()));
  return operands;
}

/// The call operator that a lambda's conversion to a function pointer leads to.
const clang::FunctionDecl *behindInvoker(const clang::FunctionDecl *function) {
  const auto *method = dyn_cast_or_null<clang::CXXMethodDecl>(function);
  return method && method->isLambdaStaticInvoker() && !method->getParent()->isGenericLambda()
             ? method->getParent()->getLambdaCallOperator()
             : function;
}

} // namespace

void HostInterpreter::run(const clang::Decl &entry) {
  Frame outermost(nullptr);
  const llvm::SaveAndRestore inside(frame, &outermost);
  state = HostState(pool);
  nextObject = 1;
  lent.clear();
  runEnds = std::min(steps + runSteps, fileSteps);
  detailEnds = steps + runSteps / 2;
  if (const auto *function = dyn_cast<clang::FunctionDecl>(&entry))
    escape(callWithUnknowns(*function, pool.unknown()), Escape::Stored);
  else if (const auto *global = dyn_cast<clang::VarDecl>(&entry))
    if (const clang::Expr *initializer = global->getAnyInitializer();
        initializer != nullptr && !initializer->isValueDependent() &&
        (global->isExternallyVisible() || !graph.isNeverChanged(*global) ||
         graph.leadsToLaunch(initializer)))
      escape(evaluate(initializer), Escape::Stored);
}

const Term *HostInterpreter::callWithUnknowns(const clang::FunctionDecl &function,
                                              const Term *self) {
  Call unknown{.callee = &function,
               .self = llvm::isa<clang::CXXMethodDecl>(function) ? self : nullptr};
  for (unsigned at = 0; at < function.getNumParams(); ++at)
    unknown.arguments.push_back(pool.unknown());
  return invoke(unknown);
}

const Term *HostInterpreter::call(const clang::CallExpr &expression) {
  Call call{.expression = &expression, .callee = expression.getDirectCallee()};
  if (call.callee != nullptr && (call.callee->isConstexpr() || call.callee->getBuiltinID() != 0))
    if (const Term *known = folded(expression))
      return known;
  llvm::ArrayRef<const clang::Expr *> operands(expression.getArgs(), expression.getNumArgs());
  const auto *method = dyn_cast_or_null<clang::CXXMethodDecl>(call.callee);
  const clang::Expr *object = nullptr;
  if (const auto *memberCall = dyn_cast<clang::CXXMemberCallExpr>(&expression))
    object = memberCall->getImplicitObjectArgument();
  else if (llvm::isa<clang::CXXOperatorCallExpr>(expression) && method != nullptr &&
           !method->isExplicitObjectMemberFunction())
    object = operands.consume_front();
  if (object != nullptr) {
    call.self = evaluate(object);
    if (object->isPRValue() && !object->getType()->isPointerType())
      call.self = temporary(*object, call.self);
  }
  const Term *pointer = call.callee == nullptr && !object ? value(expression.getCallee()) : nullptr;
  for (const clang::Expr *operand : operands)
    call.arguments.push_back(evaluate(operand));
  if (pointer != nullptr)
    return callPointer(pointer, std::move(call));
  if (method != nullptr && method->isVirtual() && object != nullptr) {
    call.callee = method->getDevirtualizedMethod(object, /*IsAppleKext=*/false);
    if (call.callee == nullptr) {
      call.callee = method;
      return callUnknown(call);
    }
  }
  if (call.callee == nullptr || !conditions.affectArguments(*expression.getCallee()))
    return invoke(call);
  // The host compiler may call another instantiation.
  return choose(
      pool.truth(pool.unknown(origin::otherReading)), [&] { return invoke(call); },
      [&] { return pool.unknown(); });
}

const Term *HostInterpreter::callPointer(const Term *pointer, Call call) {
  if (pointer->kind == Kind::Select && pointer->decidable && steps < runEnds)
    return choose(
        pointer->a, [&] { return callPointer(pointer->b, call); },
        [&] { return callPointer(pointer->c, call); });
  call.callee = behindInvoker(dyn_cast_or_null<clang::FunctionDecl>(pointer->declaration));
  return invoke(call);
}

void HostInterpreter::initialize(const Term *address, const clang::Expr *initializer) {
  const auto *construction = dyn_cast_or_null<clang::CXXConstructExpr>(initializer);
  state.store(address, construction != nullptr ? pool.unknown() : evaluate(initializer));
  if (construction != nullptr)
    construct(*construction, address);
}

void HostInterpreter::construct(const clang::CXXConstructExpr &expression, const Term *address) {
  const clang::CXXConstructorDecl &constructor = *expression.getConstructor();
  const clang::CXXRecordDecl &record = *constructor.getParent();
  const bool isBase =
      expression.getConstructionKind() == clang::CXXConstructionKind::NonVirtualBase ||
      expression.getConstructionKind() == clang::CXXConstructionKind::VirtualBase;
  const auto put = [&](const Term *contents) {
    state.store(address,
                isBase ? withFields(load(address), expression.getType(), contents) : contents);
  };
  if (expression.requiresZeroInitialization())
    put(pool.constant(0));
  if (expression.getType()->isArrayType())
    return;
  Call call{.expression = &expression, .callee = &constructor, .self = address};
  for (const clang::Expr *argument : expression.arguments())
    call.arguments.push_back(evaluate(argument));
  if (constructor.isCopyOrMoveConstructor() &&
      (constructor.isTrivial() || expression.isElidable() || record.isLambda())) {
    put(load(call.arguments.front()));
  } else if (isNamed(&record, "dim3") && call.arguments.size() == 3) {
    const Term *whole = pool.constant(0);
    for (const auto [field, size] : llvm::zip(record.fields(), call.arguments))
      whole = pool.update(whole, pool.declaration(field), size);
    put(whole);
  } else if (isNamed(&record, "vector") && isInStandardLibrary(record) && !call.arguments.empty() &&
             isNamed(expression.getArg(0)->getType()->getAsRecordDecl(), "initializer_list")) {
    put(call.arguments.front());
  } else if (!constructor.isTrivial()) {
    invoke(call);
  }
}

const Term *HostInterpreter::callVector(const Call &call) {
  const Term *length = pool.part(load(call.self), lengthKey());
  if (!length->constant())
    return nullptr;
  if (isNamed(call.callee, "size"))
    return length;
  const bool indexes =
      isNamed(call.callee, "at") || call.callee->getOverloadedOperator() == clang::OO_Subscript;
  return indexes ? pool.member(call.self, call.arguments.front()) : nullptr;
}

const Term *HostInterpreter::callLibrary(const Call &call) {
  const clang::FunctionDecl &callee = *call.callee;
  const auto &arguments = call.arguments;
  if (const auto *method = dyn_cast<clang::CXXMethodDecl>(&callee); method && call.self) {
    if (method->isTrivial() && callee.getOverloadedOperator() == clang::OO_Equal) {
      assign(call.self, withFields(load(call.self), method->getFunctionObjectParameterType(),
                                   load(arguments.front())));
      return call.self;
    }
    return isNamed(method->getParent(), "vector") && isInStandardLibrary(callee) ? callVector(call)
                                                                                 : nullptr;
  }
  // In __host__ __device__ code this parse finds the device's min and max, which are intrinsics.
  const bool isMin = isNamed(&callee, "min");
  if ((isMin || isNamed(&callee, "max")) && arguments.size() == 2 &&
      callee.hasAttr<clang::CUDADeviceAttr>() && !callee.hasAttr<clang::CUDAHostAttr>() &&
      callee.getReturnType()->isIntegerType() &&
      ast.getSourceManager().isInSystemHeader(callee.getLocation()))
    return pool.select(pool.binary(clang::BO_LT, arguments[1], arguments[0]), arguments[isMin],
                       arguments[!isMin]);
  switch (callee.getBuiltinID()) {
  case clang::Builtin::BImove:
  case clang::Builtin::BIforward:
  case clang::Builtin::BIaddressof:
  case clang::Builtin::BI__addressof:
  case clang::Builtin::BI__builtin_addressof:
  case clang::Builtin::BIas_const:
  case clang::Builtin::BI__builtin_expect:
    return arguments.front();
  default:
    return nullptr;
  }
}

/// Whether the value is or holds a kernel, or a function that leads to a launch.
bool HostInterpreter::bearsOnLaunch(const Term *contents, unsigned depth) {
  constexpr unsigned maxDepth = 4;
  if (depth > maxDepth)
    return false;
  switch (contents->kind) {
  case Kind::Declaration: {
    const auto *function = dyn_cast<clang::FunctionDecl>(contents->declaration);
    return function != nullptr &&
           (isKernel(function) || graph.leadsToLaunch(*behindInvoker(function)));
  }
  case Kind::Select:
    return bearsOnLaunch(contents->b, depth + 1) || bearsOnLaunch(contents->c, depth + 1);
  case Kind::Update:
    return bearsOnLaunch(contents->c, depth + 1) || bearsOnLaunch(contents->a, depth);
  default:
    return depth == 0 && HostState::isLocal(contents) && bearsOnLaunch(load(contents), 1);
  }
}

const Term *HostInterpreter::invoke(const Call &call) {
  if (!state.reachable)
    return pool.unknown();
  if (call.callee == nullptr || call.arguments.size() < call.callee->getNumParams())
    return callUnknown(call);
  if (const RuntimeFunction function = runtimeFunctionOf(*call.callee);
      function != RuntimeFunction::None)
    return callRuntime(function, call);
  if (const Term *result = callLibrary(call))
    return result;
  const clang::FunctionDecl *definition = nullptr;
  if (call.callee->isNoReturn() || isKernel(call.callee) || !call.callee->hasBody(definition) ||
      definition->isInvalidDecl())
    return callUnknown(call);
  const bool launches =
      graph.leadsToLaunch(*definition) ||
      (!isInStandardLibrary(*definition) &&
       llvm::any_of(call.arguments, [&](const Term *argument) { return bearsOnLaunch(argument); }));
  unsigned active = 0;
  for (const Frame *outer = frame; outer != nullptr; outer = outer->caller)
    active += outer->call.callee == definition;
  if (frame->depth < maxCallDepth && launches && active < 2)
    return enter(call, *definition);
  if (frame->depth < maxCallDepth && !launches && steps < detailEnds &&
      mayComputeSize(*definition)) {
    const llvm::SaveAndRestore detail(detailEnds, std::min(detailEnds, steps + otherCallSteps));
    return enter(call, *definition);
  }
  if (launches && active == 0)
    effects.skipped.insert(definition);
  return callUnknown(call);
}

const Term *HostInterpreter::enter(const Call &call, const clang::FunctionDecl &definition) {
  effects.executed.insert(&definition);
  const unsigned firstObject = nextObject;
  Frame own(frame);
  own.call = {call.expression ? call.expression->getBeginLoc() : clang::SourceLocation(),
              &definition};
  own.self = call.self;
  own.result = allocate(pool.unknown());
  const llvm::SaveAndRestore inside(frame, &own);
  const bool isLambda = clang::isLambdaCallOperator(&definition);
  if (call.self != nullptr && !isLambda)
    own.call.arguments.push_back(load(call.self));
  for (const auto [parameter, argument] : llvm::zip(definition.parameters(), call.arguments)) {
    const Term *address = own.variables[parameter] = allocate(argument);
    if (parameter->getType().isConstQualified())
      constants.insert(address);
    own.call.arguments.push_back(HostState::isLocal(argument) ? load(argument) : argument);
  }
  for (const Term *variadic : llvm::drop_begin(call.arguments, definition.getNumParams()))
    escape(variadic, Escape::Passed);
  if (isLambda && call.self != nullptr)
    bindCaptures(*llvm::cast<clang::CXXMethodDecl>(definition).getParent());
  if (const auto *constructor = dyn_cast<clang::CXXConstructorDecl>(&definition))
    initializeMembers(*constructor);
  execute(definition.getBody());
  rejoin(own.returns, 0);
  const Term *result = load(own.result);
  state.release(firstObject);
  llvm::erase_if(lent, [&](const Term *address) {
    return std::cmp_greater_equal(objectOf(address)->number, firstObject);
  });
  nextObject = firstObject;
  return result;
}

void HostInterpreter::bindCaptures(const clang::CXXRecordDecl &closure) {
  llvm::DenseMap<const clang::ValueDecl *, clang::FieldDecl *> fields;
  clang::FieldDecl *self = nullptr;
  closure.getCaptureFields(fields, self);
  const auto addressOf = [&](const clang::FieldDecl *field) {
    return pool.member(frame->self, pool.declaration(field));
  };
  // A variable's entry is the address of its object, which for a reference holds an address.
  for (const auto &[captured, field] : fields) {
    const bool byReference = field->getType()->isReferenceType();
    if (byReference == captured->getType()->isReferenceType())
      frame->variables[captured] = addressOf(field);
    else
      frame->variables[captured] =
          byReference ? load(addressOf(field)) : allocate(addressOf(field));
  }
  if (self != nullptr)
    frame->self = self->getType()->isPointerType() ? load(addressOf(self)) : addressOf(self);
}

void HostInterpreter::initializeMembers(const clang::CXXConstructorDecl &constructor) {
  for (const clang::CXXCtorInitializer *initializer : constructor.inits()) {
    const clang::Expr *given = initializer->getInit();
    if (const clang::FieldDecl *field = initializer->getMember()) {
      const Term *address = pool.member(frame->self, pool.declaration(field));
      initialize(address, given);
      if (!HostState::isLocal(address))
        escape(load(address), Escape::Stored);
    } else if (const auto *construction =
                   dyn_cast<clang::CXXConstructExpr>(given->IgnoreImplicit());
               construction != nullptr && !initializer->isAnyMemberInitializer()) {
      construct(*construction, frame->self);
    } else if (initializer->isBaseInitializer()) {
      state.store(frame->self, withFields(load(frame->self), given->getType(), evaluate(given)));
    } else {
      evaluate(given);
    }
  }
}

/// A library changes only what it is given, which may be memory that is not local.
void HostInterpreter::forgetPointees(const Call &call) {
  for (const auto [parameter, argument] : llvm::zip(call.callee->parameters(), call.arguments))
    if (const clang::QualType type = parameter->getType();
        (type->isPointerType() || type->isReferenceType()) && !isReadOnly(type) &&
        !HostState::isLocal(argument))
      state.store(argument, pool.unknown());
}

/// The project's other code may change any global, and whatever it was given now or earlier.
void HostInterpreter::forgetShared(llvm::ArrayRef<const Term *> given) {
  state.forgetNonLocals();
  for (const Term *address : lent)
    state.store(address, pool.unknown(load(address)->origins | origin::input));
  llvm::copy_if(given, std::back_inserter(lent), [&](const Term *address) {
    return HostState::isLocal(address) && !llvm::is_contained(lent, address);
  });
}

/// Two calls that can change nothing, and that have equal arguments, have one result.
const Term *HostInterpreter::callUnknown(const Call &call) {
  const clang::FunctionDecl *callee = call.callee;
  const auto operands = operandsOf(callee, call.self, call.arguments);
  const Term *result =
      callee != nullptr ? pool.declaration(callee->getCanonicalDecl()) : pool.unknown();
  Origins origins = origin::input;
  llvm::SmallVector<const Term *> written;
  for (const auto &[operand, readOnly] : operands) {
    const bool isAddress = operand->kind == Kind::Object || operand->kind == Kind::Member;
    const Term *contents = isAddress ? load(operand) : operand;
    // A function that is given a kernel may ask the runtime for its limits.
    origins |= contents->origins | (bearsOnLaunch(contents, 1) ? origin::kernelLimit : 0);
    result = pool.part(result, contents->is(0) ? lengthKey() : contents);
    escape(readOnly ? contents : operand, Escape::Passed);
    if (!readOnly && !constants.contains(operand) &&
        (isAddress || llvm::isa_and_present<clang::VarDecl>(operand->declaration)))
      written.push_back(operand);
  }
  for (const Term *address : written)
    state.store(address, pool.unknown(origins));
  if (callee != nullptr && ast.getSourceManager().isInSystemHeader(callee->getLocation()))
    forgetPointees(call);
  else
    forgetShared(written);
  if (callee != nullptr && callee->isNoReturn())
    state.reachable = false;
  if (callee != nullptr && isStatus(callee->getReturnType()))
    return pool.unknown(origin::status);
  return written.empty() && (origins & origin::kernelLimit) == 0 && !operands.empty()
             ? result
             : pool.unknown(origins);
}

} // namespace cuspill
