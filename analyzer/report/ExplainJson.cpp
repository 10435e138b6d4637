#include "checks/Wording.h"
#include "report/Explanation.h"
#include "report/Json.h"

namespace cuspill {
namespace {

class Printer {
public:
  Printer(const Report &report, llvm::json::OStream &json) : report(report), json(json) {}

  void print() {
    json.attribute("version", 1);
    list("kernels", report.kernels, [&](const Kernel &kernel) {
      json.attribute("name", validUtf8(kernel.id.name));
      json.attribute("signature", validUtf8(kernel.id.signature));
      place(kernel.definition());
      printLabel(kernel, json);
      list("targets", kernel.targets, [&](const TargetFacts &facts) { print(kernel, facts); });
    });
    printProblems(report, json);
  }

private:
  void list(StringRef key, const auto &values, const auto &printOne) {
    json.attributeArray(key, [&] {
      for (const auto &value : values)
        json.object([&] { printOne(value); });
    });
  }

  void place(const Location &location) {
    json.attribute("file",
                   location.known() ? llvm::json::Value(validUtf8(location.file)) : nullptr);
    json.attribute("line", location.known() ? llvm::json::Value(location.line) : nullptr);
  }

  void step(StringRef key, const std::optional<Explanation::Step> &value) {
    json.attribute(key, value ? llvm::json::Value(llvm::json::Object{
                                    {"registers", value->registers}, {"percent", value->percent}})
                              : nullptr);
  }

  void print(const Kernel &kernel, const TargetFacts &facts) {
    constexpr std::array origins{"architecture", "launch-bounds", "maxnreg",      "maxrregcount",
                                 "ptxas-bounds", "setmaxnreg",    "local-maxnreg"};
    const Explanation explanation = explanationOf(kernel, facts);
    const Estimate estimate = facts.estimate.value_or(Estimate{});
    const auto printCause = [&](const Cause &cause) {
      json.attribute("kind", causeKindNames.at(static_cast<size_t>(cause.kind)));
      json.attribute("subject", validUtf8(cause.subject));
      json.attribute("registers", cause.registers);
      place(cause.location);
    };
    printFigures(report, kernel, facts, json);
    if (!facts.estimate)
      json.attribute("estimate", nullptr);
    if (!facts.measured)
      json.attribute("measured", nullptr);
    json.attribute("cap_origin", origins.at(static_cast<size_t>(facts.bindingCap().origin)));
    json.attribute("binding_cap", facts.bindingCap().registers);
    json.attribute("uncapped_registers", uncappedRegisters(facts));
    step("step_up", explanation.stepUp);
    step("step_down", explanation.stepDown);
    list("lines", estimate.profile.lines, [&](const LinePressure &line) {
      place(line.location);
      json.attribute("registers", line.registers);
      json.attribute("loop_depth", line.loopDepth);
    });
    json.attributeObject("peak", [&] { place(estimate.peak); });
    list("live", estimate.profile.live, [&](const LiveVariable &variable) {
      json.attribute("name", validUtf8(variable.name));
      json.attribute("registers", variable.registers);
      place(variable.location);
    });
    json.attributeObject("shares", [&] {
      for (const auto &[kind, registers] : explanation.shares)
        json.attribute(kind, registers);
    });
    const PeakCauses causes = facts.peakCauses().value_or(PeakCauses());
    list("causes", causes.causes, printCause);
    json.attribute("causes_evidence", nameOf(causes.evidence));
    list("routines", estimate.profile.routines, printCause);
    list("spill_lines", explanation.spills, [&](const Explanation::Spill &spill) {
      place(spill.line.location);
      json.attribute("instructions", spill.line.instructions);
      json.attribute("loop_depth", spill.loopDepth);
    });
    list("frame", explanation.frame, [&](const Explanation::FramePart &part) {
      json.attribute("kind", part.kind);
      json.attribute("description", validUtf8(part.description));
      json.attribute("bytes", part.bytes);
      place(part.location);
    });
    if (const MachineCode *code = facts.machineCode())
      json.attributeObject("machine_code", [&] { print(*code); });
    else
      json.attribute("machine_code", nullptr);
  }

  void print(const MachineCode &code) {
    json.attribute("demand", code.demand);
    json.attributeObject("peak", [&] { place(code.peak); });
    list("lines", code.lines, [&](const LiveOnLine &line) {
      place(line.location);
      json.attribute("registers", line.registers);
      json.attribute("spill_slots", line.slots);
      json.attribute("loop_depth", line.loopDepth);
    });
    list("live", code.live, [&](const LiveValueGroup &value) {
      printValue(value, json);
      json.attribute("registers", value.registers);
    });
    if (code.listing.empty())
      return;
    list("instructions", code.listing, [&](const ListedInstruction &instruction) {
      json.attribute("offset", instruction.offset);
      json.attribute("text", validUtf8(instruction.text));
      place(instruction.location);
      json.attribute("registers", instruction.registers);
      json.attribute("loop_depth", instruction.loopDepth);
      if (instruction.spills)
        json.attributeObject("spills", [&] { printValue(*instruction.spills, json); });
    });
  }

  const Report &report;
  llvm::json::OStream &json;
};

} // namespace

void printExplainJson(const Report &report, llvm::raw_ostream &out) {
  llvm::json::OStream json(out, 2);
  json.object([&] { Printer(report, json).print(); });
  out << "\n";
}

} // namespace cuspill
