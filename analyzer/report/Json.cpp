#include "report/Json.h"

#include "gpu/Occupancy.h"
#include "report/ShardFile.h"
#include "report/Totals.h"

namespace cuspill {
namespace {

constexpr int formatVersion = 1;

/// A place in a binary without line information has a file, but no line.
std::optional<unsigned> lineOf(const Location &location) {
  return location.known() || location.file.empty() ? std::optional(location.line) : std::nullopt;
}

class JsonPrinter {
public:
  explicit JsonPrinter(llvm::json::OStream &json) : json(json) {}

  void print(const Report &report) {
    fixesConfirmed = report.fixesConfirmed;
    json.attribute("version", formatVersion);
    objects("kernels", report.kernels);
    objects("findings", report.findings);
    printProblems(report);
    if (!report.binaries.empty())
      objects("binaries", report.binaries);
    if (report.baseline)
      json.attributeObject("baseline", [&] {
        text("name", report.baseline->name);
        json.attribute("known_findings", report.knownFindings);
        objects("changes", report.baseline->changes);
        if (const auto &coverage = report.baseline->coverage) {
          json.attribute("compared_sources", coverage->sources);
          json.attribute("compared_kernels", comparedKernels(report));
          objects("not_compared", coverage->omissions);
        }
      });
    if (report.suggestions)
      printSuggestions(report);
    if (report.shard)
      json.attributeObject("shard", [&] { printShardState(report, json); });
  }

  void printAdvice(const Report &report) {
    json.attribute("version", formatVersion);
    printSuggestions(report);
    printProblems(report);
  }

  void printChange(const Change &change) { print(change); }

  void printProblems(const Report &report) {
    objects("problems", report.problems);
    texts("notices", report.notices);
  }

  void printFigures(const Report &report, const Kernel &kernel, const TargetFacts &facts) {
    print(facts.target);
    json.attribute("register_cap", facts.cap.registers);
    if (facts.estimate)
      json.attributeObject("estimate", [&] { printFigures(*facts.estimate); });
    if (!facts.measured)
      return;
    json.attributeObject("measured", [&] { print(*facts.measured); });
    text("stage", nameOf(facts.measured->stage));
    printRuntimeFrame(facts);
    json.attribute("largest_block", largestBlock(facts, *facts.measured));
    printMachineFacts(facts);
    object("occupancy", lowestOccupancy(kernel, facts));
    if (const Comparison *comparison = report.comparisonOf(kernel, facts);
        comparison && comparison->before)
      json.attributeObject("before", [&] { print(comparison->before->figures); });
  }

private:
  llvm::json::OStream &json;
  bool fixesConfirmed = false;

  void text(StringRef key, StringRef value) { json.attribute(key, validUtf8(value)); }
  void texts(StringRef key, const Strings &values) {
    json.attributeArray(
        key, [&] { llvm::for_each(values, [&](StringRef v) { json.value(validUtf8(v)); }); });
  }
  template <class Value> void object(StringRef key, const std::optional<Value> &value) {
    if (value)
      json.attributeObject(key, [&] { print(*value); });
    else
      json.attribute(key, nullptr);
  }
  template <class Value> void objects(StringRef key, const std::vector<Value> &values) {
    json.attributeArray(key, [&] {
      for (const Value &value : values)
        json.object([&] { print(value); });
    });
  }

  void print(const Location &location) {
    text("file", location.file);
    const auto line = lineOf(location);
    json.attribute("line", line);
    json.attribute("column", line ? std::optional(std::max(location.column, 1U)) : std::nullopt);
  }

  void print(const Target &target) {
    text("arch", target.arch.name());
    text("toolkit", target.release());
    text("ptx", target.ptx.virtualName());
    json.attribute("jit", target.jit);
  }

  void printFigures(const Estimate &estimate) {
    json.attribute("registers", estimate.registers);
    json.attribute("low", estimate.low);
    json.attribute("high", estimate.high);
    json.attribute("stack_bytes", estimate.stackBytes);
    json.attribute("spill", estimate.spill);
    json.attribute("demand", estimate.demand);
    json.attribute("method", estimateMethodNames.at(static_cast<size_t>(estimate.method)));
    json.attribute("spill_bytes", estimate.spillBytes);
  }

  void print(const Estimate &estimate) {
    printFigures(estimate);
    objects("causes", estimate.causes);
  }

  void print(const Cause &cause) {
    text("kind", causeKindNames.at(static_cast<size_t>(cause.kind)));
    text("subject", cause.subject);
    json.attribute("registers", cause.registers);
    print(cause.location);
  }

  void print(const ResourceUsage &figures) {
    json.attribute("registers", figures.registers);
    json.attribute("stack_bytes", figures.stackBytes);
    json.attribute("shared_bytes", figures.sharedBytes);
    const auto ifKnown = [&](int bytes) {
      return figures.spillsUnknown ? std::nullopt : std::optional(bytes);
    };
    json.attribute("spill_store_bytes", ifKnown(figures.spillStoreBytes));
    json.attribute("spill_load_bytes", ifKnown(figures.spillLoadBytes));
  }

  void print(const Occupancy &occupancy) {
    json.attribute("block_threads", occupancy.threads);
    json.attribute("blocks_per_sm", occupancy.blocks);
    json.attribute("percent", occupancy.percent);
    json.attribute("upper_bound", occupancy.upperBound);
  }

  void print(const KernelLaunch &launch) {
    print(launch.location);
    json.attribute("block_threads",
                   launch.threads == 0 ? std::nullopt : std::optional(launch.threads));
    json.attribute("dynamic_shared_bytes",
                   launch.sharedUnknown ? std::nullopt : std::optional(launch.dynamicSharedBytes));
  }

  void print(const LocalVariable &variable) {
    text("name", variable.name);
    json.attribute("bytes", variable.bytes);
    print(variable.location);
  }

  void print(const SpilledValue &value) {
    printValue(value, json);
    json.attribute("bytes", value.bytes);
    json.attribute("loop_depth", value.loopDepth);
  }

  void print(const RegisterBudget &budget) {
    json.attribute("registers", budget.registers);
    print(budget.location);
  }

  void printBounds(const TargetFacts &facts) {
    const auto &[threads, blocks, registers, location] = facts.bounds;
    if (threads == 0)
      json.attribute("launch_bounds", nullptr);
    else
      json.attributeObject("launch_bounds", [&] {
        json.attribute("max_threads", threads);
        json.attribute("min_blocks", blocks == 0 ? std::nullopt : std::optional(blocks));
      });
  }

  /// It is null if the stack has bytes of which nothing is known.
  void printRuntimeFrame(const TargetFacts &facts) {
    json.attribute("runtime_frame_bytes",
                   isFrameKnown(facts) ? std::optional(facts.runtimeFrameBytes()) : std::nullopt);
  }
  static bool isFrameKnown(const TargetFacts &facts) {
    return !facts.measured->frameUnknown || facts.measured->stackBytes == 0;
  }

  void print(const BinaryContents &binary) {
    text("file", binary.file);
    texts("machine_code", namesOf(binary.machineCode));
    Strings ptx;
    llvm::transform(binary.ptx, std::back_inserter(ptx), std::mem_fn(&Arch::virtualName));
    texts("ptx", ptx);
    texts("runs_on", namesOf(binary.native));
    texts("only_through_jit", namesOf(binary.onlyJit));
    texts("cannot_run_on", namesOf(binary.unsupported));
    texts("partly_on", namesOf(binary.partial));
  }

  void printMachineFacts(const TargetFacts &facts) {
    const Spills none;
    const Spills *spills = facts.spillsInLoops() && !facts.spills() ? &none : facts.spills();
    // The cubin's marks give the total even where the SASS has not been read.
    unsigned marked = 0;
    for (const SpillLine &line : facts.measured->spillLines)
      marked += line.instructions;
    marked = std::max(marked, facts.measured->markedSpills);
    std::optional<unsigned> total = marked == 0 ? std::nullopt : std::optional(marked);
    json.attributeObject("spill_instructions", [&] {
      json.attribute("total", spills ? spills->instructions : total);
      json.attribute("in_loops", facts.spillsInLoops());
    });
    if (spills != nullptr)
      objects("spilled", spills->values);
    else
      json.attribute("spilled", nullptr);
    const bool bounded = facts.measured->unbounded.empty();
    json.attribute("stack_bounded",
                   bounded && facts.measured->frameUnknown ? std::nullopt : std::optional(bounded));
    printBounds(facts);
    if (!facts.measured->budgets.empty())
      objects("register_budgets", facts.measured->budgets);
    if (const MachineCode *code = facts.machineCode(); code != nullptr && code->causes)
      objects("measured_causes", *code->causes);
  }

  void print(const Kernel &kernel, const TargetFacts &facts) {
    print(facts.target);
    json.attribute("register_cap", facts.cap.registers);
    object("estimate", facts.estimate);
    object("measured",
           facts.measured ? std::optional<ResourceUsage>(*facts.measured) : std::nullopt);
    if (!facts.measured)
      return;
    text("stage", nameOf(facts.measured->stage));
    printRuntimeFrame(facts);
    if (!isFrameKnown(facts))
      json.attribute("in_memory", nullptr);
    else if (facts.verdict() != nullptr)
      objects("in_memory", facts.inMemory);
    json.attribute("largest_block", largestBlock(facts, *facts.measured));
    printMachineFacts(facts);
    object("occupancy", lowestOccupancy(kernel, facts));
  }

  void print(const Kernel &kernel) {
    text("name", kernel.id.name);
    text("signature", kernel.id.signature);
    text("file", kernel.definition().file);
    json.attribute("line", lineOf(kernel.definition()));
    printLabel(kernel, json);
    text("source", kernel.id.source);
    if (!kernel.variant.empty())
      text("variant", kernel.variant);
    std::vector<KernelLaunch> launches;
    for (const KernelLaunch &launch : kernel.launches)
      if (const KernelLaunch shown{launch.location, launch.threads, launch.dynamicSharedBytes,
                                   launch.sharedUnknown};
          !llvm::is_contained(launches, shown))
        launches.push_back(shown);
    objects("launches", launches);
    json.attributeArray("targets", [&] {
      for (const TargetFacts &facts : kernel.targets)
        json.object([&] { print(kernel, facts); });
    });
  }

  void print(const Note &note) {
    text("message", note.message);
    print(note.location);
  }

  void print(const Fix::Edit &edit) {
    print(edit.location);
    json.attribute("length", edit.length);
    text("text", edit.text);
  }

  void print(const Fix &fix) {
    text("title", fix.title);
    objects("edits", fix.edits);
    json.attribute("confirmed", fixesConfirmed);
  }

  void print(const Finding &finding) {
    text("check", finding.check);
    text("level", nameOf(finding.level));
    text("evidence", nameOf(finding.evidence));
    text("message", finding.message);
    print(finding.location);
    texts("kernels", distinctNames(finding.kernels));
    texts("labels", distinctLabels(finding.kernels));
    texts("archs", finding.archs());
    objects("notes", finding.notes);
    object("fix", finding.fix.edits.empty() ? std::nullopt : std::optional(finding.fix));
    json.attribute("known", finding.known);
  }

  void printSuggestions(const Report &report) {
    json.attributeArray("suggestions", [&] {
      for (const auto [at, suggestion] : llvm::enumerate(*report.suggestions))
        json.object([&] { print(suggestion, at + 1); });
    });
    objects("tried", report.tried);
    if (!report.sweeps.empty())
      objects("sweeps", report.sweeps);
  }

  void textOrNull(StringRef key, StringRef value) {
    json.attribute(key, value.empty() ? llvm::json::Value(nullptr) : validUtf8(value));
  }

  void print(const Outcome::Side &side) {
    print(side.figures);
    json.attribute("largest_block", side.largestBlock);
    object("occupancy", side.occupancy);
    json.attributeObject("spill_instructions", [&] {
      json.attribute("total", side.spillAccesses);
      json.attribute("in_loops", side.spillsInLoops);
    });
  }

  void print(const ChangedKernel &kernel) {
    text("name", kernel.before.name);
    text("signature", kernel.before.signature);
    if (kernel.signatureAfter != kernel.before.signature)
      text("signature_after", kernel.signatureAfter);
  }

  void printSubject(const KernelId &kernel, const Target &target) {
    text("kernel", kernel.name);
    text("label", kernel.uniqueLabel());
    text("source", kernel.source);
    print(target);
  }

  void print(const Tried &tried) {
    printSubject(tried.outcome.kernel, tried.outcome.target);
    text("title", tried.title);
    text("reason", tried.reason);
    object("before", std::optional(tried.outcome.before));
    object("after", tried.compiled ? std::optional(tried.outcome.after) : std::nullopt);
  }

  void print(const SweepPoint &point) {
    text("title", point.title());
    const auto ifGiven = [](unsigned limit) {
      return limit == 0 ? std::nullopt : std::optional(limit);
    };
    json.attribute("max_threads", ifGiven(point.bounds.maxThreads));
    json.attribute("min_blocks", ifGiven(point.bounds.minBlocks));
    json.attribute("max_registers", ifGiven(point.bounds.maxRegisters));
    print(point.figures);
    json.attribute("current", point.current);
    json.attribute("unbeaten", point.unbeaten);
    json.attribute("reuses_ptx", point.reusesPtx);
    textOrNull("patch", point.current ? "" : point.patch);
    objects("changed_kernels", point.changed);
  }

  void print(const Sweep &sweep) {
    printSubject(sweep.kernel, sweep.target);
    print(sweep.location);
    objects("points", sweep.points);
  }

  void print(const Outcome &outcome) {
    printSubject(outcome.kernel, outcome.target);
    object("before", std::optional(outcome.before));
    object("after", std::optional(outcome.after));
    texts("worse", outcome.losses);
  }

  void print(const Suggestion &suggestion, size_t number) {
    const Rewrite &rewrite = suggestion.rewrite;
    const Outcome &worst = suggestion.outcomes.front();

    json.attribute("number", number);
    text("kernel", worst.kernel.name);
    text("label", worst.kernel.uniqueLabel());
    text("arch", worst.target.arch.name());
    text("title", rewrite.fix.title);
    textOrNull("patch", suggestion.patch);
    json.attributeObject("before", [&] { print(worst.before.figures); });
    json.attributeObject("after", [&] { print(worst.after.figures); });
    text("effect", nameOf(rewrite.effect));
    textOrNull("promise", rewrite.promiseText());
    texts("flags", rewrite.flags);
    print(suggestion.location);
    texts("kernels", distinctNames(suggestion.kernels));
    objects("targets", suggestion.outcomes);
    objects("side_effects", suggestion.sideEffects);
    text("source", worst.kernel.source);
    json.attribute("trade", suggestion.isTrade);
    texts("gate_errors", suggestion.gateErrors);
    objects("changed_kernels", suggestion.changed);
    if (suggestion.timing)
      json.attribute("time", suggestion.timing->toJson());
  }

  void print(const Problem &problem) {
    text("file", problem.file);
    text("stage", nameOf(problem.step));
    text("message", problem.message);
    json.attribute("fatal", problem.fatal);
  }

  void print(const Omission &omission) {
    text("source", omission.source);
    if (!omission.kernel.empty())
      text("kernel", omission.kernel);
    text("reason", nameOf(omission.reason));
  }

  void print(const Change::Side &side) {
    print(side.figures);
    object("occupancy", side.occupancy);
  }

  void print(const Change &change) {
    text("status", nameOf(change.status));
    text("kernel", change.kernel.name);
    text("label", change.kernel.uniqueLabel());
    text("source", change.kernel.source);
    print(change.target);
    object("before", change.before);
    object("after", change.after);
    if (change.formerName)
      text("former_name", *change.formerName);
    if (!change.mismatch.empty())
      text("mismatch", change.mismatch);
  }
};

} // namespace

void printValue(const SourceValue &value, llvm::json::OStream &json) {
  const bool placed = value.location.known();
  json.attribute("name", value.name.empty() ? llvm::json::Value(nullptr) : validUtf8(value.name));
  json.attribute("role", valueRoleNames.at(static_cast<size_t>(value.role)));
  json.attribute("file", placed ? llvm::json::Value(validUtf8(value.location.file)) : nullptr);
  json.attribute("line", placed ? llvm::json::Value(value.location.line) : nullptr);
}

void printLabel(const Kernel &kernel, llvm::json::OStream &json) {
  json.attribute("label", validUtf8(kernel.id.uniqueLabel()));
  json.attributeObject("body", [&] {
    json.attribute("file", validUtf8(kernel.location.file));
    json.attribute("line", lineOf(kernel.location));
  });
}

void printJson(const Report &report, llvm::raw_ostream &out) {
  llvm::json::OStream json(out, 2);
  json.object([&] { JsonPrinter(json).print(report); });
  out << "\n";
}

void printSuggestionsJson(const Report &report, llvm::raw_ostream &out) {
  llvm::json::OStream json(out, 2);
  json.object([&] { JsonPrinter(json).printAdvice(report); });
  out << "\n";
}

void printProblems(const Report &report, llvm::json::OStream &json) {
  JsonPrinter(json).printProblems(report);
}

void printFigures(const Report &report, const Kernel &kernel, const TargetFacts &facts,
                  llvm::json::OStream &json) {
  JsonPrinter(json).printFigures(report, kernel, facts);
}

void printChange(const Change &change, llvm::json::OStream &json) {
  JsonPrinter(json).printChange(change);
}

} // namespace cuspill
