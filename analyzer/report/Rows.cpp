#include "report/Rows.h"

#include "gpu/Occupancy.h"

namespace cuspill {
namespace {

template <class Get> std::string transition(const Change &change, Get get) {
  const std::string before = change.before ? get(*change.before) : "";
  const std::string after = change.after ? get(*change.after) : "";
  if (before.empty() && after.empty())
    return "-";
  if (before.empty() || after.empty() || before == after)
    return after.empty() ? before : after;
  return before + " → " + after;
}

} // namespace

std::tuple<unsigned, unsigned, unsigned> KernelRow::badness() const {
  if (facts->measured)
    return {facts->spillBytes(), facts->measured->stackBytes - facts->runtimeFrameBytes(),
            facts->measured->registers};
  const Estimate estimate = facts->estimate.value_or(Estimate{});
  return {estimate.spill ? estimate.demand : 0, estimate.stackBytes, estimate.registers};
}

Strings KernelRow::cells() const {
  if (!facts->measured) {
    const Estimate estimate = facts->estimate.value_or(Estimate{});
    return {formatted("~{0} ({1}-{2})", estimate.registers, estimate.low, estimate.high),
            estimate.spill ? "likely" : "-", formatted("~{0}", estimate.stackBytes), "-",
            "estimated"};
  }
  const Measurement &measured = *facts->measured;
  const auto occupancy = lowestOccupancy(*kernel, *facts);
  std::string launch = formatted("blocks up to {0}", largestBlock(*facts, measured));
  if (occupancy)
    launch = occupancy->blocks == 0
                 ? formatted("cannot start {0} threads", occupancy->threads)
                 : formatted("{0}% at {1} threads", occupancy->percent, occupancy->threads);
  if (measured.stage != Stage::Final)
    launch += formatted(" ({0})", nameOf(measured.stage));
  return {std::to_string(measured.registers), std::to_string(measured.spillStoreBytes),
          std::to_string(measured.stackBytes), std::to_string(measured.sharedBytes), launch};
}

Strings cellsOf(const Change &change) {
  const auto figure = [&](auto member) {
    return transition(
        change, [&](const Change::Side &side) { return std::to_string(side.figures.*member); });
  };
  return {figure(&ResourceUsage::registers), figure(&ResourceUsage::spillStoreBytes),
          figure(&ResourceUsage::stackBytes), figure(&ResourceUsage::sharedBytes),
          transition(change, [](const Change::Side &side) {
            return side.occupancy ? formatted("{0}%", side.occupancy->percent) : "";
          })};
}

bool spanToolkits(llvm::ArrayRef<Change> changes) {
  return llvm::any_of(changes, [&](const Change &change) {
    return change.target.release() != changes.front().target.release();
  });
}

std::string labelOf(const Target &target, bool withToolkit) {
  return target.label() + (withToolkit ? ", CUDA " + target.release() : "");
}

} // namespace cuspill
