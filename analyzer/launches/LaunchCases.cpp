#include "launches/LaunchCases.h"

#include "launches/Cases.h"
#include "launches/LaunchGraph.h"

#include <clang/AST/Decl.h>

namespace cuspill {
namespace {

constexpr int64_t mostThreads = 1024;

Origins originsOf(llvm::ArrayRef<const Term *> terms) {
  Origins origins = 0;
  for (const Term *term : terms)
    origins |= term->origins;
  return origins;
}

/// How many times the SM count the term is; zero if it is no such multiple.
int64_t perSm(const Term *term, const TermPool &pool) {
  if (term->kind != Term::Kind::Binary)
    return term == pool.smCount;
  const int64_t left = perSm(term->a, pool);
  const int64_t right = term->b->constant().value_or(0);
  if (term->is(clang::BO_Add))
    return left != 0 && perSm(term->b, pool) != 0 ? left + perSm(term->b, pool) : 0;
  if (right <= 0 || right > UINT16_MAX || left > UINT16_MAX)
    return 0;
  if (term->is(clang::BO_Mul))
    return left * right;
  if (term->is(clang::BO_Shl))
    return right < 16 ? left << right : 0;
  return term->is(clang::BO_Div) && left % right == 0 ? left / right : 0;
}

/// All but the grid, whose cases are told apart last.
llvm::SmallVector<const Term *> valuesOf(const HostLaunch &launch) {
  llvm::SmallVector<const Term *> values{launch.kernel, launch.sharedBytes, launch.cooperative};
  llvm::append_range(values, launch.block);
  llvm::append_range(values, launch.cluster);
  return values;
}

std::vector<const Term *> relevantGuardOf(const HostLaunch &launch) {
  llvm::SmallVector<const Term *> values = valuesOf(launch);
  llvm::append_range(values, launch.grid);
  return relevantTo(values, launch.guard);
}

class CaseReader {
public:
  CaseReader(const HostLaunch &launch, Solver &solver)
      : launch(launch), solver(solver), pool(solver.pool), guarded(originsOf(launch.guard)) {}

  std::vector<LaunchCase> read() {
    const llvm::SmallVector<const Term *> values = valuesOf(launch);
    solver.renew();
    Assumptions reached(solver, relevantGuardOf(launch));
    for (const Assumptions &assumed : reached.split(values))
      addGrids(assumed, false);
    // `if (n <= 1024)` is a way to write min(n, 1024).
    const Term *width = reached.resolve(launch.block[0]);
    if (const auto most = reached.statedMaximum(width);
        most && *most <= mostThreads && !width->constant()) {
      reached.assume(pool.binary(clang::BO_EQ, width, pool.constant(*most)));
      for (const Assumptions &assumed : reached.split(values))
        addGrids(assumed, true);
    }
    markWhatVaries();
    // Conditions that were not all tried may keep the launch from failing.
    for (LaunchCase &each : cases)
      each.launch.checksKernel |= solver.exhausted();
    return std::move(cases);
  }

private:
  /// The runtime takes each size as 32 bits.
  int64_t sizeOf(const Term *term, const Assumptions &assumed) const {
    const auto value = assumed.resolve(term)->constant();
    return value && ((term->origins | guarded) & origin::otherReading) == 0
               ? static_cast<uint32_t>(*value)
               : Extent::unknown;
  }

  Extent extentOf(const TermExtent &terms, const Assumptions &assumed) const {
    return {sizeOf(terms[0], assumed), sizeOf(terms[1], assumed), sizeOf(terms[2], assumed)};
  }

  std::vector<unsigned> excludedArchs(const Assumptions &assumed) const {
    constexpr unsigned firstArch = 50;
    constexpr unsigned endArch = 160;
    const Assumptions onCapability = assumed.about(origin::capability);
    std::vector<unsigned> excluded;
    for (unsigned arch = firstArch; arch < endArch && !solver.exhausted(); ++arch) {
      Assumptions onArch = onCapability;
      onArch.assume(pool.binary(clang::BO_EQ, pool.major, pool.constant(arch / 10)));
      onArch.assume(pool.binary(clang::BO_EQ, pool.minor, pool.constant(arch % 10)));
      if (!onArch.canHold())
        excluded.push_back(arch);
    }
    return excluded;
  }

  void addGrids(const Assumptions &assumed, bool atStatedMaximum) {
    const clang::FunctionDecl *kernel = kernelOf(assumed.resolve(launch.kernel));
    if (kernel == nullptr)
      return;
    const Origins tested = guarded | assumed.tested;
    const int64_t shared = sizeOf(launch.sharedBytes, assumed);
    KernelLaunch found{.dynamicSharedBytes = static_cast<unsigned>(std::max<int64_t>(shared, 0)),
                       .sharedUnknown = shared == Extent::unknown,
                       .conditional = !launch.guard.empty() || !kernelOf(launch.kernel),
                       .block = extentOf(launch.block, assumed),
                       .cluster = extentOf(launch.cluster, assumed),
                       .cooperative = sizeOf(launch.cooperative, assumed) > 0,
                       .varies = {.block = atStatedMaximum},
                       .checksKernel = (tested & (origin::kernelLimit | origin::otherReading)) != 0,
                       .checksSharedMemory = (tested & origin::sharedLimit) != 0};
    if ((tested & origin::capability) != 0)
      found.excludedArchs = excludedArchs(assumed);
    for (const Assumptions &further : assumed.split(launch.grid)) {
      const Origins forGrid = further.tested & ~assumed.tested;
      const bool adapts = (forGrid & (origin::kernelLimit | origin::sharedLimit)) != 0;
      found.grid = adapts ? Extent() : extentOf(launch.grid, further);
      found.gridPerSm = found.cooperative && !adapts ? blocksPerSm(further) : 0;
      cases.push_back({kernel, found});
    }
  }

  unsigned blocksPerSm(const Assumptions &assumed) const {
    const Term *blocks = pool.constant(1);
    for (const Term *size : launch.grid)
      blocks = pool.binary(clang::BO_Mul, blocks, assumed.resolve(size));
    return (originsOf(launch.grid) & origin::otherReading) != 0 ? 0 : perSm(blocks, pool);
  }

  /// A size varies if another case, for the same kernel and the same GPUs, has another.
  void markWhatVaries() {
    for (auto &[kernel, one] : cases)
      for (const auto &[otherKernel, other] : cases) {
        if (kernel != otherKernel || one.excludedArchs != other.excludedArchs)
          continue;
        one.varies.block |= one.block != other.block;
        one.varies.sharedBytes |= one.dynamicSharedBytes != other.dynamicSharedBytes;
        one.varies.grid |= one.grid != other.grid || one.gridPerSm != other.gridPerSm ||
                           one.cooperative != other.cooperative;
        one.varies.cluster |= one.cluster != other.cluster;
      }
  }

  const HostLaunch &launch;
  Solver &solver;
  TermPool &pool;
  Origins guarded;
  std::vector<LaunchCase> cases;
};

} // namespace

const clang::FunctionDecl *kernelOf(const Term *term) {
  return isKernel(term->declaration) ? term->declaration->getAsFunction() : nullptr;
}

Origins originsOf(const HostLaunch &launch) {
  return originsOf(launch.guard) | originsOf(launch.block) | originsOf(launch.grid) |
         originsOf(launch.cluster) | launch.sharedBytes->origins | launch.kernel->origins;
}

std::vector<uintptr_t> identityOf(const HostLaunch &launch) {
  std::vector<uintptr_t> identity{launch.location.getRawEncoding(), launch.guard.empty(),
                                  originsOf(launch.guard)};
  llvm::SmallVector<const Term *> terms = valuesOf(launch);
  llvm::append_range(terms, launch.grid);
  llvm::append_range(terms, relevantGuardOf(launch));
  for (const Term *term : terms)
    identity.push_back(reinterpret_cast<uintptr_t>(term));
  for (const EnclosingCall &call : launch.calls)
    identity.push_back(call.location.getRawEncoding());
  return identity;
}

std::vector<LaunchCase> casesOf(const HostLaunch &launch, Solver &solver) {
  return CaseReader(launch, solver).read();
}

} // namespace cuspill
