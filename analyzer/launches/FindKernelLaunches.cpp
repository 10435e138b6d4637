#include "launches/FindKernelLaunches.h"

#include "launches/ArchConditions.h"
#include "launches/Cases.h"
#include "launches/HostInterpreter.h"
#include "launches/KernelAttributes.h"
#include "launches/LaunchCases.h"
#include "launches/Passes.h"
#include "support/Log.h"

#include <clang/AST/Attr.h>
#include <clang/AST/Mangle.h>
#include <clang/Basic/SourceManager.h>

#include <set>

namespace cuspill {
namespace {

/// Sizes saturate here, which is far beyond any GPU's limit.
constexpr uint64_t maxThreads = 1 << 20;

/// The distinct launches of a file that are split into their cases.
constexpr size_t maxLaunches = 4000;

/// Whether the term is the part, or an aggregate or a choice that has it.
bool holds(const Term *whole, const Term *part, unsigned depth = 0) {
  constexpr unsigned maxDepth = 3;
  if (whole == part)
    return true;
  return whole->kind == Term::Kind::Update && depth < maxDepth &&
         (holds(whole->c, part, depth + 1) || holds(whole->a, part, depth));
}

/// Whether the call's arguments give the launch its kernel, one of its sizes, or the functor that
/// its kernel was instantiated for.
bool supplies(const EnclosingCall &call, const HostLaunch &launch,
              const clang::FunctionDecl &kernel) {
  llvm::SmallVector<const Term *> parts{launch.kernel, launch.sharedBytes, launch.grid[1],
                                        launch.grid[2]};
  llvm::append_range(parts, launch.block);
  for (const Term *part : parts)
    if (part->decidable && !part->is(0) && !part->is(1) &&
        llvm::any_of(call.arguments, [&](const Term *given) { return holds(given, part); }))
      return true;
  const clang::TemplateArgumentList *arguments = kernel.getTemplateSpecializationArgs();
  return arguments != nullptr && call.callee->isTemplateInstantiation() &&
         llvm::any_of(call.callee->parameters(), [&](const clang::ParmVarDecl *parameter) {
           const auto *given = parameter->getType().getNonReferenceType()->getAsCXXRecordDecl();
           return given != nullptr &&
                  llvm::any_of(arguments->asArray(), [&](const clang::TemplateArgument &argument) {
                    return argument.getKind() == clang::TemplateArgument::Type &&
                           argument.getAsType()->getAsCXXRecordDecl() == given;
                  });
         });
}

class KernelLaunchFinder {
public:
  KernelLaunchFinder(clang::ASTContext &ast, const ArchConditions &conditions, Locate locate)
      : sources(ast.getSourceManager()), conditions(conditions), locate(locate), graph(ast),
        interpreter(ast, graph, conditions, pool), effects(interpreter.effects) {}

  FoundLaunches find() {
    std::vector<LaunchGraph::Entry> entries = graph.entries();
    llvm::erase_if(entries, [&](const LaunchGraph::Entry &entry) {
      return sources.isInSystemHeader(entry.declaration->getLocation());
    });
    for (const LaunchGraph::Entry &entry : entries)
      if (!entry.used)
        interpreter.run(*entry.declaration);
    for (const LaunchGraph::Entry &entry : entries)
      if (const clang::FunctionDecl *function = entry.declaration->getAsFunction();
          entry.used && !effects.executed.contains(function) &&
          (entry.calledIndirectly || effects.skipped.contains(function)))
        interpreter.run(*function);
    collect(false);
    for (const LaunchGraph::Entry &entry : entries)
      if (entry.used && entry.exported)
        interpreter.run(*entry.declaration);
    collect(true);
    if (unchecked != 0)
      vlog("launches whose conditions are too many to check: {0}", unchecked);
    if (effects.incomplete)
      vlog("the host code is too long to follow to its end, so launches may be missing");

    result.partial |= effects.incomplete;

    for (auto &[kernel, launches] : found) {
      const OptIns optIns = optInsOf(*kernel);
      for (KernelLaunch &launch : launches)
        launch.optIns = optIns;
      result.byKernel[launchKeyOf(*kernel)] = std::move(launches);
    }
    result.needsHostSide |= skips("<<<") || skips("cudaLaunchKernel") ||
                            skips("cudaLaunchKernelEx") || skips("cudaLaunchCooperativeKernel") ||
                            skips("cudaFuncSetAttribute");
    return std::move(result);
  }

private:
  struct Settings {
    std::set<unsigned> sharedBytes;
    bool sharedUnknown = false;
    bool cluster = false;
  };

  bool skips(StringRef word) const { return conditions.wordsSkipped().contains(word); }

  /// Clang's own main file only includes the compiled one.
  bool isInCompiledFile(clang::SourceLocation place) const {
    const clang::SourceLocation included =
        sources.getIncludeLoc(sources.getFileID(sources.getExpansionLoc(place)));
    return included.isValid() && sources.isInMainFile(included);
  }

  /// Takes what the runs so far have met. The runs for other files' calls add only the launches
  /// that this file's own calls never reach.
  void collect(bool forOtherFiles) {
    const auto reachedHere = reached;
    const std::vector<HostLaunch> launches = std::exchange(effects.launches, {});
    const Passes passes(launches);
    for (const HostLaunch &launch : launches) {
      // A launch that asks what its kernel allows is not checked, so it is not worth a second
      // parse.
      result.needsHostSide |= (originsOf(launch) & (origin::otherReading | origin::kernelLimit)) ==
                              origin::otherReading;

      if (!read.insert(identityOf(launch)).second)
        continue;
      if (read.size() > maxLaunches) {
        effects.incomplete = true;
        break;
      }
      for (auto &[kernel, facts] : casesOf(launch, solver)) {
        if (forOtherFiles && reachedHere.contains({kernel, launch.location}))
          continue;
        reached.insert({kernel, launch.location});
        facts.onlyFromOtherFiles = forOtherFiles;
        passes.markWhatIsChosen(launch, facts.varies);
        add(*kernel, launch, std::move(facts));
      }
      unchecked += solver.exhausted();
      // A framework that computes its sizes by so many steps also checks them.
      result.partial |= solver.exhausted() && isInCompiledFile(launch.location);
    }
    for (const KernelSetting &setting : std::exchange(effects.settings, {}))
      collect(setting, forOtherFiles);
  }

  void collect(const KernelSetting &setting, bool forOtherFiles) {
    solver.renew();
    for (const Assumptions &assumed :
         Assumptions(solver, relevantTo({setting.kernel, setting.value}, setting.guard))
             .split({setting.kernel, setting.value})) {
      const clang::FunctionDecl *kernel = kernelOf(assumed.resolve(setting.kernel));
      if (forOtherFiles && (kernel == nullptr || settings.contains(kernel)))
        continue;
      Settings &set = settings[kernel];
      const auto bytes = assumed.resolve(setting.value)->constant();
      if (setting.kind == KernelSetting::Kind::Cluster)
        set.cluster = true;
      else if (bytes && (setting.value->origins & origin::otherReading) == 0)
        set.sharedBytes.insert(static_cast<unsigned>(*bytes));
      else
        set.sharedUnknown = true;
    }
  }

  void add(const clang::FunctionDecl &kernel, const HostLaunch &launch, KernelLaunch facts) {
    facts.demands = demandsOf(kernel);
    if (facts.demands.block.known() && (!facts.block.known() || facts.block == Extent{1, 1, 1}))
      facts.block = facts.demands.block;
    facts.threads = facts.block.known() ? std::min(facts.block.volume(), maxThreads) : 0;
    // A size that was left at zero on some path is seldom meant to be launched with.
    if ((facts.varies.block && facts.block.empty()) || (facts.varies.grid && facts.grid.empty()))
      return;
    // Bounds that differ between architectures go with host code that chooses by the GPU.
    if (const auto *bounds = kernel.getMostRecentDecl()->getAttr<clang::CUDALaunchBoundsAttr>())
      facts.checksKernel |= facts.varies.block && conditions.affect(bounds->getMaxThreads());
    place(facts, launch, kernel);
    std::vector<KernelLaunch> &launches = found[&kernel];
    const auto same = llvm::find_if(launches, [&](KernelLaunch other) {
      other.caller = facts.caller;
      other.conditional = facts.conditional;
      return other == facts;
    });
    if (same == launches.end())
      launches.push_back(std::move(facts));
    else if (same->conditional && !facts.conditional)
      *same = std::move(facts);
  }

  /// A launch belongs to the outermost call that decides it, and never to a system header.
  void place(KernelLaunch &facts, const HostLaunch &launch,
             const clang::FunctionDecl &kernel) const {
    clang::SourceLocation at = launch.location;
    llvm::ArrayRef<EnclosingCall> calls = launch.calls;
    while (!calls.empty() && (sources.isInSystemHeader(sources.getExpansionLoc(at)) ||
                              supplies(calls.front(), launch, kernel)))
      at = calls.consume_front().location;
    facts.location = locate(at);
    if (const Location statement = locate(launch.location); !statement.sameLine(facts.location))
      facts.statement = statement;
    if (!calls.empty())
      facts.caller = locate(calls.front().location);
  }

  OptIns optInsOf(const clang::FunctionDecl &kernel) {
    Settings set = settings[&kernel];
    // An opt-in whose kernel is not known may be for any kernel whose address is taken.
    const Settings &anyKernel = settings[nullptr];
    const bool taken = graph.isAddressTaken(kernel);
    const bool named = kernel.getIdentifier() != nullptr && skips(kernel.getName());
    result.needsHostSide |= named;
    const bool unseen = effects.passedOn.contains(&kernel) || named ||
                        skips("cudaFuncSetAttribute") ||
                        (taken && (effects.incomplete || !effects.skipped.empty()));
    if (taken)
      set.sharedBytes.insert(anyKernel.sharedBytes.begin(), anyKernel.sharedBytes.end());
    return {.sharedKnown = !unseen && !set.sharedUnknown && !(taken && anyKernel.sharedUnknown),
            .sharedBytes = {set.sharedBytes.begin(), set.sharedBytes.end()},
            .cluster = unseen || set.cluster || (taken && anyKernel.cluster),
            .openToOtherFiles = kernel.isExternallyVisible() || effects.published.contains(&kernel),
            .hidesLaunches = unseen || taken || result.partial};
  }

  const clang::SourceManager &sources;
  const ArchConditions &conditions;
  Locate locate;
  LaunchGraph graph;
  TermPool pool;
  Solver solver{pool};
  unsigned unchecked = 0;
  HostInterpreter interpreter;
  HostEffects &effects;

  llvm::MapVector<const clang::FunctionDecl *, std::vector<KernelLaunch>> found;
  llvm::DenseSet<std::pair<const clang::FunctionDecl *, clang::SourceLocation>> reached;
  /// The key is null for a kernel that is not known.
  std::map<const clang::FunctionDecl *, Settings> settings;
  std::set<std::vector<uintptr_t>> read;
  FoundLaunches result;
};

} // namespace

FoundLaunches findKernelLaunches(clang::ASTContext &ast, const ArchConditions &conditions,
                                 Locate locate) {
  return KernelLaunchFinder(ast, conditions, locate).find();
}

std::string launchKeyOf(const clang::FunctionDecl &kernel) {
  clang::ASTContext &ast = kernel.getASTContext();
  const std::unique_ptr<clang::MangleContext> mangler(ast.createMangleContext());
  if (!mangler->shouldMangleDeclName(&kernel))
    return kernel.getNameAsString();
  std::string key;
  llvm::raw_string_ostream out(key);
  mangler->mangleName(clang::GlobalDecl(&kernel, clang::KernelReferenceKind::Kernel), out);
  return key;
}

} // namespace cuspill
