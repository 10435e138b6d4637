#include "report/Rows.h"

#include "gpu/Occupancy.h"

namespace cuspill {
namespace {

template <class Get> Transition transition(const Change &change, Get get) {
  const std::string before = change.before ? get(*change.before) : "";
  const std::string after = change.after ? get(*change.after) : "";
  if (before.empty() && after.empty())
    return {Transition::Kind::Unknown, "-"};
  if (before.empty() || after.empty())
    return {Transition::Kind::OneSided, after.empty() ? before : after};
  if (before == after)
    return {Transition::Kind::Unchanged, after};
  return {Transition::Kind::Changed, before + " → " + after};
}

/// ptxas's figure, marked if it is all registers that are saved around calls.
std::string spillCell(const ResourceUsage &usage, unsigned abiSaveBytes) {
  if (usage.spillsUnknown)
    return "?";
  const bool onlySaves = abiSaveBytes > 0 && usage.spillBytes(abiSaveBytes) == 0;
  return formatted("{0}{1}", usage.spillStoreBytes, onlySaves ? " (calls)" : "");
}

std::string stageSuffix(const Measurement &measured) {
  return measured.stage == Stage::Final ? "" : formatted(" ({0})", nameOf(measured.stage));
}

} // namespace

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
                 : formatted("{0} at {1} threads", occupancy->spelling(), occupancy->threads);
  return {std::to_string(measured.registers),
          spillCell(measured, facts->abiSaveBytes()) +
              (facts->spillsInLoops() > 0U ? " in loop" : ""),
          std::to_string(measured.stackBytes) + (measured.unbounded.empty() ? "" : "+"),
          std::to_string(measured.sharedBytes), launch + stageSuffix(measured)};
}

Strings KernelRow::namedCells() const {
  Strings named = cells();
  std::string block = "-";
  std::string evidence = "-";
  if (!facts->measured) {
    evidence = std::exchange(named.back(), "-");
  } else if (!lowestOccupancy(*kernel, *facts)) {
    named.back() = "-";
    block = formatted("{0} threads{1}", largestBlock(*facts, *facts->measured),
                      stageSuffix(*facts->measured));
  }
  llvm::append_values(named, block, evidence);
  return named;
}

std::vector<Transition> transitionsOf(const Change &change) {
  const auto figure = [&](auto member) {
    return transition(
        change, [&](const Change::Side &side) { return std::to_string(side.figures.*member); });
  };
  return {figure(&ResourceUsage::registers),
          transition(
              change,
              [](const Change::Side &side) { return spillCell(side.figures, side.abiSaveBytes); }),
          figure(&ResourceUsage::stackBytes), figure(&ResourceUsage::sharedBytes),
          transition(change, [](const Change::Side &side) {
            return side.occupancy ? side.occupancy->spelling() : "";
          })};
}

Strings cellsOf(const Change &change) {
  Strings cells;
  for (Transition &each : transitionsOf(change))
    cells.push_back(std::move(each.text));
  return cells;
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
