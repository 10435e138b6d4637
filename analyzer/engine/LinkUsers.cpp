#include "engine/LinkUsers.h"

#include "compile/Compile.h"
#include "engine/DeviceLink.h"
#include "project/IncludeScan.h"
#include "support/Log.h"
#include "support/Parallel.h"

#include <llvm/ADT/StringExtras.h>

#include <list>

namespace cuspill {

namespace {

struct Symbols {
  std::set<std::string> imports;
  /// The device functions that are not kernels.
  std::vector<PtxFunction> callees;
  /// Those of its functions and imports that a pointer may lead to.
  std::set<std::string> addressed;
  bool callsIndirectly = false;
};

/// An address is taken by a `mov`, or in a variable's initialiser such as a vtable.
void addAddressed(StringRef ptx, const PtxModule &module, std::set<std::string> &addressed) {
  for (const StringRef line : linesOf(ptx)) {
    if (!line.ltrim().starts_with("mov.") && !line.contains(" = "))
      continue;
    llvm::SmallVector<StringRef> words;
    llvm::SplitString(line, words, " \t,;(){}=+");
    for (const StringRef word : words)
      if (!llvm::isDigit(word.front()) &&
          (module.functions.contains(word.str()) || module.imports.contains(word.str())))
        addressed.insert(word.str());
  }
}

std::vector<Symbols> symbolsOf(const Context &context, llvm::ArrayRef<Unit> units) {
  std::vector<Symbols> all(units.size());
  forEachInParallel(units.size(), context.settings.jobs, [&](size_t at) {
    for (const Job &job : units[at].jobs) {
      const auto code = job.stage() != Stage::BeforeLink
                            ? std::nullopt
                            : valueOrLog(compile(job, context.cache),
                                         "cannot tell what links to " + describe(job));
      if (!code)
        continue;
      const PtxModule module = readPtx(code->ptx, code->paths);
      all[at].imports.insert(module.imports.begin(), module.imports.end());
      all[at].callsIndirectly |= callsIndirectly(module);
      addAddressed(code->ptx, module, all[at].addressed);
      for (const PtxFunction &function : llvm::make_second_range(module.functions))
        if (!function.kernel)
          all[at].callees.push_back(function);
    }
  });
  return all;
}

/// What the changed units, and the users found so far, let other units call.
class Offer {
public:
  explicit Offer(const Plan &plan) : plan(plan) {}

  void add(const Unit &unit, const Symbols &symbols) {
    for (const PtxFunction &function : symbols.callees) {
      functions.insert(function.symbol);
      if (function.exported)
        declarations.emplace(identifierOf(function.symbol),
                             function.weak && function.location.known()
                                 ? resolvePath(plan.inputs.absolute(function.location.file))
                                 : "");
    }
    if (llvm::any_of(symbols.addressed, [&](auto &symbol) { return functions.contains(symbol); }))
      pointerTargets.insert(buildTargetOf(unit.command()));
  }

  bool empty() const { return declarations.empty() && pointerTargets.empty(); }

  /// Decided from the text, so that a build's other sources need not all be compiled. An inline
  /// function does not count for a unit that includes its definition: if that file had changed, the
  /// unit would be selected already.
  bool mayBeTakenBy(const Unit &unit) {
    if (pointerTargets.contains(buildTargetOf(unit.command())))
      return true;
    IncludeScan scan(unit.command(), resolver, {}, [](auto, auto) { return false; });
    scan.add(unit.entry.file);
    const Strings files = scan.files();
    if (!declarations.empty() &&
        (scan.hasComputed() || llvm::any_of(files, [&](const std::string &file) {
           return llvm::is_contained(plan.selection.unstaged, file) && differsInSnapshot(file);
         })))
      return true;
    return llvm::any_of(declarations, [&](const auto &declaration) {
      return !llvm::is_contained(files, declaration.second) &&
             llvm::any_of(files, [&](const std::string &file) {
               return mentionsIdentifier(textOf(file), declaration.first);
             });
    });
  }

  bool isTakenBy(const Unit &unit, const Symbols &symbols) const {
    return llvm::any_of(symbols.imports,
                        [&](auto &symbol) { return functions.contains(symbol); }) ||
           (symbols.callsIndirectly && pointerTargets.contains(buildTargetOf(unit.command())));
  }

private:
  StringRef textOf(const std::string &file) {
    const auto [entry, added] = texts.try_emplace(file);
    if (added)
      entry->second = readIfPresent(file).value_or("");
    return entry->second;
  }
  bool differsInSnapshot(const std::string &file) {
    return plan.snapshot.read(file).value_or("") != textOf(file);
  }

  const Plan &plan;
  std::set<std::string> functions;
  /// The identifier of each exported function, and for an inline one the file that defines it.
  std::set<std::pair<std::string, std::string>> declarations;
  /// The build targets in which a function pointer may lead to one of the functions.
  std::set<std::string> pointerTargets;
  PathResolver resolver;
  std::map<std::string, std::string> texts;
};

} // namespace

std::vector<Unit> linkUsersOf(const Context &context, const Plan &plan) {
  const PhaseTimer timer("finding the sources that link to the changed ones");
  std::vector<Unit> users;
  if (plan.inputs.database().size() < 2)
    return users;
  Offer offer(plan);
  for (const auto [unit, symbols] : llvm::zip(plan.units, symbolsOf(context, plan.units)))
    offer.add(unit, symbols);

  std::set<std::pair<std::string, Strings>> compiled;
  std::list<std::pair<Unit, Symbols>> candidates;
  for (size_t known = SIZE_MAX;
       !offer.empty() && std::exchange(known, users.size()) != users.size();) {
    std::vector<Unit> more = plan.linkCandidates(plan, [&](const Unit &unit) {
      const std::pair key(unit.entry.file, unit.entry.arguments);
      return !compiled.contains(key) && offer.mayBeTakenBy(unit) && compiled.insert(key).second;
    });
    for (auto [unit, symbols] : llvm::zip(more, symbolsOf(context, more)))
      candidates.emplace_back(std::move(unit), std::move(symbols));
    candidates.remove_if([&](std::pair<Unit, Symbols> &candidate) {
      if (!offer.isTakenBy(candidate.first, candidate.second))
        return false;
      offer.add(candidate.first, candidate.second);
      users.push_back(std::move(candidate.first));
      return true;
    });
  }
  return users;
}

} // namespace cuspill
