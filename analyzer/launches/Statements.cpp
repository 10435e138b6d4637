#include "launches/ArchConditions.h"
#include "launches/HostInterpreter.h"

namespace cuspill {
namespace {

using llvm::dyn_cast;

bool onlyChecksStatus(const Term *condition) {
  return (condition->origins & origin::status) != 0 &&
         (condition->origins & ~(origin::status | origin::sharedLimit)) == 0;
}

} // namespace

void HostInterpreter::execute(const clang::Stmt *statement) {
  if (statement == nullptr)
    return;
  if (const auto *label = dyn_cast<clang::LabelStmt>(statement)) {
    executeLabel(*label);
    return;
  }
  if (++steps > runEnds) {
    effects.incomplete = true;
    state.reachable = false;
  }
  if (!state.reachable)
    return;
  if (llvm::isa<clang::DeclStmt>(statement) || !conditions.contains(statement->getBeginLoc()))
    executePlain(*statement);
  else
    branch(
        pool.truth(pool.unknown(origin::otherReading)), [&] { executePlain(*statement); }, [] {});
}

void HostInterpreter::executePlain(const clang::Stmt &statement) {
  if (const auto *expression = dyn_cast<clang::Expr>(&statement)) {
    evaluate(expression);
  } else if (const auto *block = dyn_cast<clang::CompoundStmt>(&statement)) {
    executeBlock(*block);
  } else if (const auto *declarations = dyn_cast<clang::DeclStmt>(&statement)) {
    for (const clang::Decl *declaration : declarations->decls())
      if (const auto *declared = dyn_cast<clang::VarDecl>(declaration))
        declare(*declared);
  } else if (const auto *choice = dyn_cast<clang::IfStmt>(&statement)) {
    executeIf(*choice);
  } else if (const auto *dispatch = dyn_cast<clang::SwitchStmt>(&statement)) {
    executeSwitch(*dispatch);
  } else if (const auto *counted = dyn_cast<clang::ForStmt>(&statement)) {
    execute(counted->getInit());
    executeLoop(statement, counted->getCond(), counted->getConditionVariableDeclStmt(),
                counted->getBody(), counted->getInc());
  } else if (const auto *loop = dyn_cast<clang::WhileStmt>(&statement)) {
    executeLoop(statement, loop->getCond(), loop->getConditionVariableDeclStmt(), loop->getBody(),
                nullptr);
  } else if (const auto *repeated = dyn_cast<clang::DoStmt>(&statement)) {
    executeLoop(statement, repeated->getCond(), nullptr, repeated->getBody(), nullptr);
  } else if (const auto *range = dyn_cast<clang::CXXForRangeStmt>(&statement)) {
    executeRangeFor(*range);
  } else if (const auto *exit = dyn_cast<clang::ReturnStmt>(&statement)) {
    initialize(frame->result, exit->getRetValue());
    leave(frame->returns);
  } else if (llvm::isa<clang::BreakStmt>(statement)) {
    leave(frame->breaks);
  } else if (llvm::isa<clang::ContinueStmt>(statement)) {
    leave(frame->continues);
  } else if (const auto *jump = dyn_cast<clang::GotoStmt>(&statement)) {
    frame->gotos.emplace_back(jump->getLabel(), state);
    state.reachable = false;
  } else if (const auto *attempt = dyn_cast<clang::CXXTryStmt>(&statement)) {
    executeTry(*attempt);
  } else if (const auto *label = dyn_cast<clang::SwitchCase>(&statement)) {
    execute(label->getSubStmt());
  } else if (const auto *attributed = dyn_cast<clang::AttributedStmt>(&statement)) {
    execute(attributed->getSubStmt());
  } else if (const auto *assembly = dyn_cast<clang::AsmStmt>(&statement)) {
    for (const clang::Expr *output : assembly->outputs())
      state.store(evaluate(output), pool.unknown());
  }
}

void HostInterpreter::executeBlock(const clang::CompoundStmt &block) {
  clang::SourceLocation last = block.getLBracLoc();
  for (const clang::Stmt *statement : block.body()) {
    distrustSkipped(last, statement->getBeginLoc());
    execute(statement);
    last = statement->getEndLoc();
  }
  distrustSkipped(last, block.getRBracLoc());
}

/// The host compiler may see statements here that this parse has skipped.
void HostInterpreter::distrustSkipped(clang::SourceLocation from, clang::SourceLocation to) {
  const llvm::StringSet<> words = conditions.wordsSkipped(from, to);
  if (words.empty() || !state.reachable)
    return;
  for (const auto &[declaration, address] : frame->variables)
    if (declaration->getIdentifier() != nullptr && words.contains(declaration->getName()))
      state.store(declaration->getType()->isReferenceType() ? load(address) : address,
                  pool.unknown(origin::otherReading));
  if (llvm::any_of(std::array{"return", "break", "continue", "goto", "throw", "exit", "abort"},
                   [&](const char *word) { return words.contains(word); })) {
    frame->returns.push_back(state.fork(pool.truth(pool.unknown(origin::otherReading))));
    frame->returns.back().store(frame->result, pool.unknown(origin::otherReading));
  }
}

void HostInterpreter::declare(const clang::VarDecl &variable) {
  if (variable.hasGlobalStorage()) {
    // What initialises a static may opt a kernel in.
    if (graph.leadsToLaunch(variable.getInit()))
      escape(evaluate(variable.getInit()), Escape::Stored);
    return;
  }
  const Term *address = frame->variables.lookup(&variable);
  if (address == nullptr)
    frame->variables[&variable] = address = allocate(nullptr);
  initialize(address, variable.getInit());
  if (conditions.contains(variable.getLocation()))
    state.store(address, pool.unknown(origin::otherReading));
  // Destructors are not run, so one may write through any pointer that its object holds.
  if (const clang::CXXRecordDecl *record = variable.getType()->getAsCXXRecordDecl();
      record != nullptr && record->hasDefinition() && record->hasUserDeclaredDestructor() &&
      !record->hasTrivialDestructor() && !isInStandardLibrary(*record))
    for (const clang::FieldDecl *field : record->fields())
      if (const Term *held = pool.part(load(address), pool.declaration(field));
          HostState::isLocal(held))
        escape(held, Escape::Stored);
  if (variable.getType().isConstant(ast))
    constants.insert(address);
  if (const auto *decomposition = dyn_cast<clang::DecompositionDecl>(&variable))
    for (const clang::BindingDecl *binding : decomposition->bindings())
      if (const clang::VarDecl *holder = binding->getHoldingVar())
        declare(*holder);
}

void HostInterpreter::branch(const Term *condition, llvm::function_ref<void()> then,
                             llvm::function_ref<void()> otherwise) {
  if (condition->constant()) {
    (condition->is(0) ? otherwise : then)();
    return;
  }
  const size_t guarded = state.guard.size();
  const size_t launches = effects.launches.size();
  HostState other = state.fork(pool.negation(condition));
  if (state.reachable)
    then();
  std::swap(state, other);
  if (state.reachable)
    otherwise();
  const bool oneSideLeft = state.reachable != other.reachable;
  state.merge(other);
  // To give up after a failed call is error handling, and not a choice between launches.
  if (oneSideLeft && onlyChecksStatus(condition) && launches == effects.launches.size() &&
      guarded < state.guard.size())
    state.guard.erase(state.guard.begin() + static_cast<ptrdiff_t>(guarded));
}

void HostInterpreter::executeIf(const clang::IfStmt &branch) {
  execute(branch.getInit());
  execute(branch.getConditionVariableDeclStmt());
  const Term *condition =
      branch.isConsteval() ? pool.constant(branch.isNegatedConsteval()) : test(branch.getCond());
  this->branch(condition, [&] { execute(branch.getThen()); }, [&] { execute(branch.getElse()); });
}

void HostInterpreter::leave(std::vector<HostState> &paths) {
  if (state.reachable)
    paths.push_back(state);
  state.reachable = false;
}

void HostInterpreter::rejoin(std::vector<HostState> &paths, size_t first) {
  for (; paths.size() > first; paths.pop_back())
    state.merge(paths.back());
}

void HostInterpreter::executeSwitch(const clang::SwitchStmt &branch) {
  execute(branch.getInit());
  execute(branch.getConditionVariableDeclStmt());
  const Term *selector = value(branch.getCond());
  const auto matches = [&](const clang::CaseStmt &label) {
    const Term *low = value(label.getLHS());
    return label.getRHS() == nullptr
               ? pool.binary(clang::BO_EQ, selector, low)
               : pool.both(pool.binary(clang::BO_GE, selector, low),
                           pool.binary(clang::BO_LE, selector, value(label.getRHS())));
  };
  // Clang lists the labels from the last to the first.
  llvm::SmallVector<const clang::CaseStmt *> labels;
  bool hasDefault = false;
  for (const clang::SwitchCase *label = branch.getSwitchCaseList(); label != nullptr;
       label = label->getNextSwitchCase())
    if (const auto *numbered = dyn_cast<clang::CaseStmt>(label))
      labels.push_back(numbered);
    else
      hasDefault = true;
  std::map<const clang::SwitchCase *, HostState> entries;
  for (const clang::CaseStmt *label : llvm::reverse(labels))
    entries.emplace(label, state.fork(matches(*label)));
  const HostState unmatched = state;
  state.reachable = false;

  const size_t breaks = frame->breaks.size();
  const auto step = [&](const clang::Stmt *statement) {
    while (const auto *label = dyn_cast<clang::SwitchCase>(statement)) {
      state.merge(llvm::isa<clang::DefaultStmt>(label) ? unmatched : entries.at(label));
      statement = label->getSubStmt();
    }
    execute(statement);
  };
  if (const auto *block = dyn_cast<clang::CompoundStmt>(branch.getBody()))
    llvm::for_each(block->body(), step);
  else
    step(branch.getBody());
  if (!hasDefault)
    state.merge(unmatched);
  rejoin(frame->breaks, breaks);
}

/// A handler starts from the state before the attempt, since it is not known how far that got.
void HostInterpreter::executeTry(const clang::CXXTryStmt &attempt) {
  const auto handle = [&] {
    for (unsigned at = 0; at < attempt.getNumHandlers(); ++at)
      branch(
          pool.truth(pool.unknown(origin::status)),
          [&] { execute(attempt.getHandler(at)->getHandlerBlock()); }, [] {});
  };
  handle();
  execute(attempt.getTryBlock());
}

void HostInterpreter::executeLabel(const clang::LabelStmt &label) {
  bool jumpedTo = false;
  for (auto &[target, path] : llvm::reverse(frame->gotos))
    if (target == label.getDecl()) {
      state.merge(path);
      path.reachable = false;
      jumpedTo = true;
    }
  // The jump may still come from below, with any values.
  if (!jumpedTo)
    for (const auto &[declaration, address] : frame->variables)
      if (!constants.contains(address))
        state.store(address, pool.unknown());
  execute(label.getSubStmt());
}

} // namespace cuspill
