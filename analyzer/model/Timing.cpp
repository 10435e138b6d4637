#include "model/Timing.h"

#include <array>
#include <cmath>

namespace cuspill {
namespace {

StringRef nameOf(Timing::Verdict verdict) {
  constexpr std::array names{"faster", "slower", "same", "failed"};
  return names.at(static_cast<size_t>(verdict));
}

std::string duration(uint64_t nanoseconds) {
  const auto value = static_cast<double>(nanoseconds);
  return value < 1e6 ? formatted("{0:f2} µs", value / 1e3) : formatted("{0:f2} ms", value / 1e6);
}

} // namespace

std::string Timing::summary() const {
  if (!verdict)
    return "not timed: " + remark;
  if (verdict == Verdict::Failed)
    return "failed: " + remark;
  const double change = 100 * (static_cast<double>(afterNs) / static_cast<double>(beforeNs) - 1);
  return formatted("{0}: {1} → {2} a launch ({3}{4:f1}%; {5} a side, which differ by {6:f1}%){7}",
                   nameOf(*verdict), duration(beforeNs), duration(afterNs), change < 0 ? "" : "+",
                   change, counted(runs, "run"), 100 * spread, remark.empty() ? "" : "; " + remark);
}

llvm::json::Value Timing::toJson() const {
  if (!verdict)
    return nullptr;
  const auto ifKnown = [](uint64_t time) { return time == 0 ? std::nullopt : std::optional(time); };
  return llvm::json::Object{
      {"verdict", nameOf(*verdict)},
      {"before_ns", ifKnown(beforeNs)},
      {"after_ns", ifKnown(afterNs)},
      {"spread_percent", std::round(100 * spread)},
      {"runs", runs},
      {"launches", launches},
      {"remark", remark.empty() ? llvm::json::Value(nullptr) : validUtf8(remark)}};
}

} // namespace cuspill
