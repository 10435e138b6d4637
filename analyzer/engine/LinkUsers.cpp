#include "engine/LinkUsers.h"

#include "compile/Compile.h"
#include "engine/DeviceLink.h"
#include "support/Log.h"
#include "support/Parallel.h"

namespace cuspill {

namespace {

struct Symbols {
  std::set<std::string> exports;
  std::set<std::string> imports;
  bool callsIndirectly = false;
  /// It has device functions that are not kernels.
  bool hasCallees = false;
};

std::vector<Symbols> symbolsOf(const Context &context, llvm::ArrayRef<Unit> units) {
  std::vector<Symbols> all(units.size());
  forEachInParallel(units.size(), context.settings.jobs, [&](size_t at) {
    for (const Job &job : units[at].jobs) {
      const auto code = job.stage() != Stage::BeforeLink
                            ? std::nullopt
                            : valueOrLog(compile(job, context.cache),
                                         "cannot tell what links to " + describe(job));
      const PtxModule module = readPtx(code ? code->ptx : "", job.paths);
      all[at].exports.insert(module.exports.begin(), module.exports.end());
      all[at].imports.insert(module.imports.begin(), module.imports.end());
      for (const PtxFunction &function : llvm::make_second_range(module.functions)) {
        all[at].callsIndirectly |= function.callsIndirectly;
        all[at].hasCallees |= !function.kernel;
      }
    }
  });
  return all;
}

} // namespace

std::vector<Unit> linkUsersOf(const Context &context, llvm::ArrayRef<Unit> changed,
                              std::vector<Unit> others) {
  const PhaseTimer timer("finding the sources that link to the changed ones");
  std::set<std::string> offered;
  std::set<std::string> buildTargets;
  const auto offer = [&](const Unit &unit, const Symbols &symbols) {
    offered.insert(symbols.exports.begin(), symbols.exports.end());
    if (symbols.hasCallees)
      buildTargets.insert(buildTargetOf(unit.command()));
  };
  for (const auto [unit, symbols] : llvm::zip(changed, symbolsOf(context, changed)))
    offer(unit, symbols);
  std::vector<Unit> users;
  if (buildTargets.empty())
    return users;

  const std::vector<Symbols> needs = symbolsOf(context, others);
  std::vector<bool> taken(others.size());
  for (size_t known = SIZE_MAX; std::exchange(known, users.size()) != users.size();)
    for (const auto [at, unit, symbols] : llvm::enumerate(others, needs))
      if (!taken[at] &&
          (llvm::any_of(symbols.imports, [&](auto &symbol) { return offered.contains(symbol); }) ||
           (symbols.callsIndirectly && buildTargets.contains(buildTargetOf(unit.command()))))) {
        taken[at] = true;
        offer(unit, symbols);
        users.push_back(std::move(unit));
      }
  return users;
}

} // namespace cuspill
