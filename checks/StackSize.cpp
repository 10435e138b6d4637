#include "checks/Wording.h"
#include "gpu/Architecture.h"

namespace cuspill {
namespace {

using Kind = UnboundedStack::Kind;

/// What cudaLimitStackSize is until the program sets it.
constexpr unsigned defaultStackLimit = 1024;

std::string sizeOf(uint64_t bytes) {
  constexpr std::array units{"KiB", "MiB", "GiB"};
  double size = static_cast<double>(bytes) / 1024;
  size_t unit = 0;
  for (; size >= 1024 && unit + 1 < units.size(); ++unit)
    size /= 1024;
  return formatted(size < 10 ? "{0:F1} {1}" : "{0:F0} {1}", size, units.at(unit));
}

std::string costOf(const UnboundedStack &stack, const Measurement &measured) {
  const std::string limit =
      formatted("the default cudaLimitStackSize of {0} bytes", defaultStackLimit);
  if (stack.kind == Kind::Unexplained)
    return formatted("all its calls must fit in {0}; the source tells which they are", limit);
  if (stack.kind == Kind::Alloca)
    return formatted("what it takes comes on top of the frame, within {0}; raise that limit, or "
                     "use a fixed size",
                     limit);
  if (stack.kind == Kind::IndirectCall)
    return stack.function.empty()
               ? formatted("its target must fit in {0}; raise that limit, or call directly", limit)
               : formatted(
                     "the largest target that ptxas sees, '{0}', takes {1} bytes, against {2}; "
                     "raise that limit, or call directly",
                     shortened(stack.function), stack.frameBytes, limit);
  if (stack.frameBytes == 0)
    return formatted("all levels must fit in {0}; raise that limit, or iterate", limit);
  const unsigned left = defaultStackLimit - std::min(measured.stackBytes, defaultStackLimit);
  return formatted("each level takes {0} bytes, so {1} holds {2}; raise that limit, or iterate",
                   stack.frameBytes, limit, counted(left / stack.frameBytes, "level"));
}

const UnboundedStack *sameOn(const TargetFacts &facts, const UnboundedStack &stack) {
  if (facts.verdict() != nullptr)
    for (const UnboundedStack &other : facts.measured->unbounded)
      if (other.kind == stack.kind &&
          (stack.kind != Kind::Recursion || other.function == stack.function))
        return &other;
  return nullptr;
}

Finding unbounded(const Kernel &kernel, const UnboundedStack &any) {
  constexpr size_t mostPlaces = 3;
  const auto targets = affectedTargets(kernel, [&](const TargetFacts &facts) {
    const UnboundedStack *same = sameOn(facts, any);
    return same ? same->frameBytes + 1 : 0;
  });
  const TargetFacts &worst = *targets.front().facts;
  const UnboundedStack &stack = *sameOn(worst, any);
  std::vector<Location> places = stack.locations;
  llvm::erase_if(places, std::mem_fn(&Location::library));
  Finding finding =
      findingOn(kernel, targets, places.empty() ? Location{} : places.front(),
                formatted("the stack of {0} is unbounded on {1}: {2}", quotedName(kernel),
                          labelsOf(kernel, targets), describeUnbounded(stack)));
  finding.topic = formatted("{0}", static_cast<int>(stack.kind));
  for (const Location &place : llvm::ArrayRef(places).take_front(mostPlaces))
    if (place != places.front())
      finding.notes.push_back({"this line leaves the stack unbounded too", place});
  finding.notes.push_back({costOf(stack, *worst.measured)});
  return finding;
}

Findings largeFrame(const Kernel &kernel, const Policy &policy) {
  constexpr unsigned h100Sms = 132;
  const auto targets = affectedTargets(kernel, [&](const TargetFacts &facts) {
    const unsigned bytes = facts.verdict() ? facts.measured->stackBytes : 0;
    return bytes >= policy.thresholds.stackBytes ? bytes : 0;
  });
  if (targets.empty())
    return {};
  const TargetFacts &worst = *targets.front().facts;
  const unsigned threads = architectureOf(worst.target.arch).threadsPerSm;
  if (!hasKnownLimits(worst.target.arch))
    return {findingOn(kernel, targets, {},
                      formatted("{0} has a stack frame of {1} on {2}, which the driver reserves "
                                "for each thread that the GPU can hold",
                                quotedName(kernel), sizeOf(targets.front().amount),
                                kernel.labelOf(worst)))};
  const uint64_t perSm = uint64_t{targets.front().amount} * threads;
  const LocalVariable *largest = largestInMemory(worst);
  Finding finding = findingOn(
      kernel, targets, largest ? largest->location : Location{},
      formatted("{0} has a stack frame of {1} on {2}, which reserves {3} of GPU memory for each "
                "SM: {4} with {5} SMs{6}",
                quotedName(kernel), sizeOf(targets.front().amount), kernel.labelOf(worst),
                sizeOf(perSm), sizeOf(perSm * h100Sms), h100Sms,
                worst.target.arch.number == 90 ? ", as on an H100" : ""));
  finding.notes.push_back(
      {formatted("the driver reserves a frame for each of the {0} threads that an SM can hold, "
                 "however few are launched",
                 threads)});
  if (largest != nullptr)
    finding.notes.push_back({formatted("{0} takes {1} bytes of it; pass a buffer in its place",
                                       quotedName(*largest), largest->bytes)});
  return {finding};
}

} // namespace

Findings checkStackSize(const Kernel &kernel, const Policy &policy) {
  Findings findings = largeFrame(kernel, policy);
  for (const auto [at, facts] : llvm::enumerate(kernel.targets)) {
    if (facts.verdict() == nullptr)
      continue;
    for (const UnboundedStack &stack : facts.measured->unbounded)
      if (llvm::none_of(llvm::ArrayRef(kernel.targets).take_front(at),
                        [&](const TargetFacts &earlier) { return sameOn(earlier, stack); }))
        findings.push_back(unbounded(kernel, stack));
  }
  return findings;
}

} // namespace cuspill
