#include "suggest/Sweep.h"

#include "compile/Reassemble.h"
#include "gpu/Occupancy.h"
#include "suggest/BoundsEditor.h"
#include "suggest/Outcomes.h"
#include "suggest/Patch.h"
#include "support/Parallel.h"

namespace cuspill {
namespace {

/// The block size at which occupancy is given if none is known. It shows every step.
constexpr unsigned assumedThreads = 128;

/// The costs of a point, in each of which less is better. The bytes stand in for accesses that are
/// not known.
std::array<int64_t, 4> costsOf(const SweepPoint &point) {
  const Outcome::Side &side = point.figures;
  return {side.spillsInLoops.value_or(0), side.spillAccesses.value_or(side.figures.spillBytes(0)),
          -int64_t{side.occupancy ? side.occupancy->percent : 0}, -int64_t{side.largestBlock}};
}

class Sweeper {
public:
  Sweeper(const Kernel &kernel, const TargetFacts &facts, const TrialSource &source)
      : kernel(kernel), facts(facts), source(source), editor(kernel, facts, source),
        arch(architectureOf(facts.target.arch)), job(*source.unit.jobFor(facts.target)) {
    for (const KernelLaunch &launch : kernel.launches) {
      launched = std::max(launched, launch.threads);
      hasUnknownLaunch |= launch.threads == 0;
    }
    hasUnknownLaunch |= kernel.launches.empty();
  }

  Expected<Sweep> run() {
    auto own = compileStep({});
    if (!own)
      return own.takeError();
    original = std::move(*own);
    auto current = pointOf(facts.bounds, original);
    if (!current)
      return current.takeError();
    current->current = true;
    points.push_back(std::move(*current));

    const LaunchBounds &bounds = facts.bounds;
    unsigned threads =
        hasUnknownLaunch || launched > maxBlockThreads ? bounds.maxThreads : launched;
    if (Error error = addSeries(threads == 0 || bounds.maxRegisters != 0 ? capSeries()
                                                                         : boundSeries(threads)))
      return error;
    // Only a smaller block can give a thread more registers.
    while (hasUnknownLaunch && threads / 2 >= std::max(assumedThreads, launched) &&
           mostRegisters(arch, threads, 1) < maxThreadRegisters &&
           llvm::all_of(points, [](const SweepPoint &point) {
             return point.figures.figures.spillBytes(0) > 0;
           }))
      if (Error error = addSeries(boundSeries(threads /= 2)))
        return error;
    if (bounds.maxThreads != 0 || bounds.maxRegisters != 0)
      if (Error error = addSeries({LaunchBounds{}}))
        return error;
    return Sweep{kernel.id, kernel.location, facts.target, distinctPoints()};
  }

private:
  /// A compile of the source, and the kernel in it.
  struct Compiled {
    DeviceCode code;
    std::string symbol;
    std::string signature;
    std::string body;
  };

  /// From the most registers to the fewest, with the most blocks that each cap leaves room for.
  std::vector<LaunchBounds> boundSeries(unsigned threads) const {
    std::map<unsigned, LaunchBounds, std::greater<>> byCap;
    for (unsigned blocks = 1; blocks <= arch.blocksPerSm &&
                              blocks * llvm::alignTo(threads, warpSize) <= arch.threadsPerSm;
         ++blocks)
      byCap[mostRegisters(arch, threads, blocks)] = {threads, blocks};
    const auto series = llvm::make_second_range(byCap);
    return {series.begin(), series.end()};
  }

  std::vector<LaunchBounds> capSeries() const {
    std::vector<LaunchBounds> series =
        boundSeries(launched == 0 ? assumedThreads : std::min(launched, maxBlockThreads));
    for (LaunchBounds &bounds : series)
      bounds = {.maxRegisters = mostRegisters(arch, bounds.maxThreads, bounds.minBlocks)};
    return series;
  }

  Expected<Compiled> compileStep(const Rewrite &rewrite) const {
    const size_t at = &job - source.unit.jobs.data();
    auto code = source.compile(rewrite, at);
    auto measured = code ? measureCode(job, *code) : code.takeError();
    if (!measured)
      return measured.takeError();
    const auto found = renamedSignatures(source.original[at], *measured);
    if (!found.contains(kernel.id.signature))
      return failure("'{0}' would remove it", rewrite.fix.title);
    const std::string &signature = found.at(kernel.id.signature);
    const std::string &symbol = measured->at(signature).measured->symbol;
    const std::string body = bodyDigestOf(code->ptx, symbol);
    return Compiled{std::move(*code), symbol, signature, body};
  }

  Expected<SweepPoint> pointOf(const LaunchBounds &bounds, const Compiled &from,
                               bool reusesPtx = false) const {
    auto code = reusesPtx ? underBounds(job, from.code, from.symbol, bounds, source.context.cache)
                          : from.code;
    auto measured = code ? measureCode(job, *code) : code.takeError();
    if (!measured)
      return measured.takeError();
    TargetFacts &result = measured->at(from.signature);
    findSpillsInLoops(source.context, job, std::move(*code), result);
    SweepPoint point{.bounds = bounds, .figures = sideOf({kernel, result}), .reusesPtx = reusesPtx};
    if (!point.figures.occupancy && hasKnownLimits(facts.target.arch))
      point.figures.occupancy =
          occupancyOf(result, *result.measured, {.threads = assumedThreads, .sharedUnknown = true});
    if (const auto rewrite = editor.to(bounds)) {
      point.patch = unifiedDiff(source.texts, withLineEnds(rewrite->fix, source.texts).edits);
      point.changed = {{{kernel.id.name, kernel.id.signature}, from.signature}};
    }
    return point;
  }

  /// The front end fits its code to the bounds too. So both ends of a series are compiled, and
  /// where they have the same PTX, that serves for the bounds between. Otherwise the series is
  /// split.
  Error compileBetween(llvm::ArrayRef<LaunchBounds> series,
                       std::map<size_t, Compiled> &compiled) const {
    std::vector<size_t> wanted{0, series.size() - 1};
    while (!wanted.empty()) {
      for (const size_t at : std::exchange(wanted, {})) {
        const auto rewrite = editor.to(series[at]);
        auto step = rewrite && !compiled.contains(at) ? compileStep(*rewrite) : original;
        if (!step)
          return step.takeError();
        compiled.try_emplace(at, std::move(*step));
      }
      for (auto low = compiled.begin(), high = std::next(low); high != compiled.end(); low = high++)
        if (high->first - low->first > 1 && (low->second.body != high->second.body ||
                                             low->second.signature != high->second.signature))
          wanted.push_back((low->first + high->first) / 2);
    }
    return Error::success();
  }

  Error addSeries(const std::vector<LaunchBounds> &series) {
    std::map<size_t, Compiled> compiled;
    if (Error error = compileBetween(series, compiled))
      return error;
    std::vector<std::optional<SweepPoint>> found(series.size());
    Strings errors(series.size());
    forEachInParallel(series.size(), source.context.settings.jobs, [&](size_t at) {
      const auto &[position, from] = *compiled.lower_bound(at);
      if (auto point = pointOf(series[at], from, position != at || !editor.to(series[at])))
        found[at] = std::move(*point);
      else
        errors[at] = llvm::toString(point.takeError());
    });
    for (auto [point, error] : llvm::zip(found, errors)) {
      if (!point)
        return failure("{0}", error);
      points.push_back(std::move(*point));
    }
    return Error::success();
  }

  /// Of the points with equal figures only the first stays, and the kernel's own is the first.
  std::vector<SweepPoint> distinctPoints() {
    std::vector<SweepPoint> kept;
    for (SweepPoint &point : points)
      if (llvm::none_of(kept, [&](const SweepPoint &other) {
            return other.figures.figures == point.figures.figures &&
                   costsOf(other) == costsOf(point);
          }))
        kept.push_back(std::move(point));
    for (SweepPoint &point : kept) {
      const auto beats = [&](const SweepPoint &other) {
        const size_t count = hasUnknownLaunch ? 4 : 3; // Known launches need no larger block.
        const auto own = costsOf(point);
        const auto rival = costsOf(other);
        const bool isNoWorse =
            std::equal(rival.begin(), rival.begin() + count, own.begin(), std::less_equal());
        return isNoWorse && !std::equal(rival.begin(), rival.begin() + count, own.begin());
      };
      point.unbeaten = (!point.figures.occupancy || point.figures.occupancy->blocks > 0) &&
                       llvm::none_of(kept, [&](const SweepPoint &other) {
                         return other.figures.largestBlock >= launched && beats(other);
                       });
    }
    std::ranges::stable_sort(kept, std::greater(), [](const SweepPoint &point) {
      return point.figures.figures.registers;
    });
    return kept;
  }

  const Kernel &kernel;
  const TargetFacts &facts;
  const TrialSource &source;
  const BoundsEditor editor;
  const Architecture &arch;
  const Job &job;
  /// The largest known block, or zero.
  unsigned launched = 0;
  bool hasUnknownLaunch = false;
  Compiled original;
  std::vector<SweepPoint> points;
};

} // namespace

Expected<Sweep> sweep(const Kernel &kernel, const TargetFacts &facts, const TrialSource &source) {
  return Sweeper(kernel, facts, source).run();
}

} // namespace cuspill
