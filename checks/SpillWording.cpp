#include "checks/SpillWording.h"

#include <llvm/ADT/StringExtras.h>

namespace cuspill {
namespace {

std::string loopName(const Location &loop, const Location &reader) {
  return loop.known() ? "the loop at " + lineName(loop, reader) : "a loop";
}

} // namespace

std::string describeValue(const SourceValue &value) {
  std::string name = "'" + value.name + "'";
  switch (value.role) {
  case ValueRole::Variable:
    return name;
  case ValueRole::PartialResult:
    return "a partial result of " + name;
  case ValueRole::Address:
    return value.name.empty() ? "an address" : "an address into " + name;
  case ValueRole::Loaded:
    return value.name.empty() ? "a loaded value" : "a value loaded from " + name;
  case ValueRole::CallersRegister:
    return "a saved register";
  case ValueRole::Temporary:
    break;
  }
  return value.location.known() ? "a value of this line" : "a value with no line";
}

std::string describeTraffic(const SpilledValue &value, const Location &reader) {
  Strings parts;
  if (value.wide && value.role == ValueRole::Variable)
    parts.emplace_back("a 64-bit pointer or index");
  Strings verbs;
  if (value.storesInLoop > 0)
    verbs.emplace_back("stored");
  if (value.loadsInLoop > 0)
    verbs.emplace_back("reloaded");
  if (!verbs.empty())
    parts.push_back(formatted("{0} in {1}", listed(verbs), loopName(value.loop, reader)));
  return llvm::join(parts, ", ");
}

std::string describeSpilled(const SpilledValue &value, const Location &reader) {
  const std::string traffic = describeTraffic(value, reader);
  return formatted("{0} is spilled: {1}{2}{3}", describeValue(value), counted(value.bytes, "byte"),
                   traffic.empty() ? "" : ", ", traffic);
}

std::string describeLoops(const Spills &spills, const Location &reader) {
  if (spills.loops.empty())
    return formatted("none of its {0} accesses in a loop", spills.instructions);
  const SpillingLoop &worst = spills.loops.front();
  const std::string share =
      formatted("{0} of its {1} accesses", spills.inLoops, spills.instructions);
  if (worst.instructions == spills.inLoops)
    return formatted("{0} in {1}", share, loopName(worst.location, reader));
  return formatted("{0} in loops, {1} of them in {2}", share, worst.instructions,
                   loopName(worst.location, reader));
}

std::string describeSite(const SpillSite &site, const Spills &spills) {
  return formatted("this line has {0} of its {1} spill stores and loads, {2}", site.instructions,
                   spills.instructions,
                   site.loopDepth == 0 ? "outside any loop"
                                       : formatted("at loop depth {0}", site.loopDepth));
}

} // namespace cuspill
