#include "launches/HostInterpreter.h"

namespace cuspill {
namespace {

using Kind = Term::Kind;

/// How far pointers and nested aggregates are followed from a value that escapes.
constexpr unsigned maxEscapeDepth = 6;

} // namespace

const Term *HostInterpreter::allocate(const Term *contents) {
  const Term *address = pool.object(nextObject++);
  constants.erase(address);
  volatiles.erase(address);
  state.store(address, contents);
  return address;
}

const Term *HostInterpreter::temporary(const clang::Expr &expression, const Term *contents) {
  const Term *&address = frame->temporaries[&expression];
  address = address != nullptr ? address : allocate(nullptr);
  state.store(address, contents);
  return address;
}

const Term *HostInterpreter::load(const Term *address) {
  return volatiles.contains(objectOf(address)) ? pool.unknown() : state.load(address);
}

void HostInterpreter::assign(const Term *address, const Term *contents) {
  state.store(address, contents);
  if (!HostState::isLocal(address))
    escape(contents, Escape::Stored);
}

const Term *HostInterpreter::withFields(const Term *whole, clang::QualType type,
                                        const Term *source) {
  const clang::CXXRecordDecl *record = type->getAsCXXRecordDecl();
  if (record == nullptr || !record->hasDefinition())
    return whole;
  for (const clang::CXXBaseSpecifier &base : record->bases())
    whole = withFields(whole, base.getType(), source);
  for (const clang::FieldDecl *field : record->fields())
    whole = pool.update(whole, pool.declaration(field), pool.part(source, pool.declaration(field)));
  return whole;
}

const Term *HostInterpreter::offset(const Term *pointer, const Term *index) {
  if (index->is(0))
    return pointer;
  if (pointer->kind == Kind::Member && pointer->b->kind != Kind::Declaration)
    return pool.member(pointer->a, pool.binary(clang::BO_Add, pointer->b, index));
  return pool.member(pointer, index);
}

void HostInterpreter::escape(const Term *contents, Escape how, unsigned depth) {
  if (depth > maxEscapeDepth)
    return;
  switch (contents->kind) {
  case Kind::Declaration:
    escapeFunction(*contents->declaration, contents, how);
    break;
  case Kind::Select:
    escape(contents->b, how, depth + 1);
    escape(contents->c, how, depth + 1);
    break;
  case Kind::Update: {
    const Term *base = contents->base();
    const bool isClosure = base->kind == Kind::Declaration;
    for (const Term *chain = contents; chain != base; chain = chain->a)
      escape(chain->c, isClosure ? Escape::Stored : how, depth + 1);
    if (isClosure)
      escapeFunction(*base->declaration, contents, how);
    break;
  }
  case Kind::Object:
  case Kind::Member: {
    // A pointer to an element gives access to the whole array.
    const bool isElement = contents->kind == Kind::Member && contents->b->kind != Kind::Declaration;
    const Term *address = isElement ? contents->a : contents;
    const Term *object = objectOf(address);
    const Term *old = load(address);
    if (!constants.contains(object)) {
      state.store(address, pool.unknown(old->origins | origin::input));
      if (how == Escape::Stored && object->kind == Kind::Object)
        volatiles.insert(object);
    }
    escape(old, how, depth + 1);
    break;
  }
  default:
    break;
  }
}

/// Whoever gets a host function or a lambda may call it, with any arguments.
void HostInterpreter::escapeFunction(const clang::Decl &declaration, const Term *object,
                                     Escape how) {
  if (isKernel(&declaration)) {
    (how == Escape::Passed ? effects.passedOn : effects.published).insert(&declaration);
    return;
  }
  const auto *closure = llvm::dyn_cast<clang::CXXRecordDecl>(&declaration);
  const auto *function = llvm::dyn_cast<clang::FunctionDecl>(&declaration);
  std::vector<const clang::FunctionDecl *> callees;
  if (closure != nullptr)
    callees = callOperatorsOf(*closure);
  else if (function != nullptr)
    callees = {function};
  for (const clang::FunctionDecl *callee : callees)
    if (graph.leadsToLaunch(*callee) && callee->hasBody() &&
        runtimeFunctionOf(*callee) == RuntimeFunction::None)
      branch(
          pool.truth(pool.unknown()), [&] { callWithUnknowns(*callee, allocate(object)); }, [] {});
}

} // namespace cuspill
