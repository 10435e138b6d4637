#include "report/ShardSchema.h"

#include "gpu/Architecture.h"
#include "support/JsonCodec.h"

namespace cuspill {

// These are static, not in an unnamed namespace, so that argument-dependent lookup finds them.
// NOLINTBEGIN(misc-use-anonymous-namespace)

static auto storedOrder(CauseKind) {
  using enum CauseKind;
  return std::array{LocalArray, UnrolledLoop, OutOfLineCall, PreciseMath, WideIndex};
}

static auto storedOrder(EstimateMethod) {
  return std::array{EstimateMethod::Model, EstimateMethod::Assembled};
}

static auto storedOrder(MemoryReason) {
  using enum MemoryReason;
  return std::array{None, RunTimeIndex, PassedToCall, AddressEscapes, ChosenAtRunTime, Other};
}

static auto storedOrder(RegisterCap::Origin) {
  using enum RegisterCap::Origin;
  return std::array{Architecture, LaunchBounds, MaxNReg,     MaxRRegCount,
                    PtxasBounds,  SetMaxNReg,   LocalMaxNReg};
}

static auto storedOrder(ValueRole) {
  using enum ValueRole;
  return std::array{Variable, PartialResult, Address, Loaded, Temporary, CallersRegister};
}

static auto storedOrder(CompilerWarning::Kind) {
  using enum CompilerWarning::Kind;
  return std::array{Unknown,         WgmmaRegisters, WgmmaCall,          WgmmaOperands,
                    WgmmaDivergence, WgmmaOther,     BudgetUnknownEntry, BudgetCall,
                    BudgetSeparate,  BudgetDebug,    BudgetTooLow,       HostCall};
}

static auto storedOrder(UnboundedStack::Kind) {
  using enum UnboundedStack::Kind;
  return std::array{Recursion, IndirectCall, Alloca};
}

static auto storedOrder(FrameSlot::Kind) {
  using enum FrameSlot::Kind;
  return std::array{Variable, PrintfArguments, MathSlowPath};
}

static auto storedOrder(Stage) {
  using enum Stage;
  return std::array{Final, BeforeLink, BeforeLto, Debug};
}

static auto storedOrder(RegressionKind) {
  using enum RegressionKind;
  return std::array{Spill,        Stack,       Occupancy,   PossibleOccupancy, RuntimeFrame,
                    LargestBlock, NewInMemory, SpillInLoop, NewWarning};
}

static auto storedOrder(Level) {
  using enum Level;
  return std::array{Off, Note, Warning, Error};
}

static auto storedOrder(Evidence) {
  using enum Evidence;
  return std::array{Estimated, Measured};
}

static auto storedOrder(Problem::Step) {
  using enum Problem::Step;
  return std::array{Input, Estimate, Measure, Baseline};
}

static auto storedOrder(Change::Status) {
  using enum Change::Status;
  return std::array{Worse, New, Improved, Changed, Removed};
}

static auto storedOrder(Omission::Reason) {
  using enum Omission::Reason;
  return std::array{FailsNow, FailedBefore,      NotInDatabase,
                    Excluded, TargetNotRecorded, OutsideSparseCheckout};
}

static void mapKeys(JsonCodec &io, Location &v) {
  io.key("file", v.file);
  io.key("line", v.line);
  io.key("column", v.column);
  io.key("library", v.library);
}

static void mapKeys(JsonCodec &io, Fix::Edit &v) {
  io.key("location", v.location);
  io.key("length", v.length);
  io.key("text", v.text);
}

static void mapKeys(JsonCodec &io, Fix &v) {
  io.key("title", v.title);
  io.key("edits", v.edits);
}

static void mapKeys(JsonCodec &io, Arch &v) {
  io.key("number", v.number);
  io.key("suffix", v.suffix);
}

static void mapKeys(JsonCodec &io, Target &v) {
  io.key("arch", v.arch);
  io.key("ptx", v.ptx);
  io.key("jit", v.jit);
  io.key("toolkit", v.toolkit);
  io.require(v.arch.number >= architectures().front().number, "unknown architecture");
}

static void mapKeys(JsonCodec &io, KernelId &v) {
  io.key("name", v.name);
  io.key("signature", v.signature);
  io.laterKey("label", v.label);
}

static void mapKeys(JsonCodec &io, LaunchBounds &v) {
  io.key("maxThreads", v.maxThreads);
  io.key("minBlocks", v.minBlocks);
  io.key("maxRegisters", v.maxRegisters);
  io.key("location", v.location);
}

static void mapKeys(JsonCodec &io, KernelLaunch &v) {
  io.key("location", v.location);
  io.key("threads", v.threads);
  io.key("dynamicSharedBytes", v.dynamicSharedBytes);
  io.key("sharedUnknown", v.sharedUnknown);
  io.key("conditional", v.conditional);
  io.laterKey("blockVaries", v.varies.block);
  io.laterKey("checksKernel", v.checksKernel);
  io.laterKey("checksSharedMemory", v.checksSharedMemory);
  io.laterKey("excludedArchs", v.excludedArchs);
}

static void mapKeys(JsonCodec &io, PtxasLimits &v) {
  io.key("maxThreads", v.maxThreads);
  io.key("minBlocks", v.minBlocks);
  io.key("overrideAttributes", v.overrideAttributes);
  io.key("fastCompile", v.fastCompile);
}

static void mapKeys(JsonCodec &io, RegisterBudget &v) {
  io.key("registers", v.registers);
  io.key("location", v.location);
}

static void mapKeys(JsonCodec &io, RegisterCap &v) {
  io.key("registers", v.registers);
  io.key("origin", v.origin);
  io.laterKey("options", v.options);
}

static void mapKeys(JsonCodec &io, Cause &v) {
  io.key("kind", v.kind);
  io.key("location", v.location);
  io.key("subject", v.subject);
  io.key("registers", v.registers);
  io.key("count", v.count);
  io.key("total", v.total);
  io.key("accidentalDouble", v.accidentalDouble);
  io.laterKey("acrossLoop", v.acrossLoop);
}

static void mapKeys(JsonCodec &io, LocalVariable &v) {
  io.key("name", v.name);
  io.key("location", v.location);
  io.key("bytes", v.bytes);
  io.key("parameter", v.parameter);
  io.key("reason", v.reason);
  io.key("forcedAt", v.forcedAt);
  io.key("callee", v.callee);
  io.key("indexedAt", v.indexedAt);
}

static void mapKeys(JsonCodec &io, Estimate &v) {
  io.key("registers", v.registers);
  io.key("low", v.low);
  io.key("high", v.high);
  io.key("demand", v.demand);
  io.key("demandLow", v.demandLow);
  io.key("demandHigh", v.demandHigh);
  io.key("stackBytes", v.stackBytes);
  io.key("spill", v.spill);
  io.key("peak", v.peak);
  io.key("peakLoop", v.peakLoop);
  io.key("causes", v.causes);
  io.laterKey("budget", v.budget);
  io.laterKey("spillBytes", v.spillBytes);
  io.laterKey("method", v.method);
}

static void mapKeys(JsonCodec &io, ResourceUsage &v) {
  io.key("registers", v.registers);
  io.key("stackBytes", v.stackBytes);
  io.key("sharedBytes", v.sharedBytes);
  io.key("spillStoreBytes", v.spillStoreBytes);
  io.key("spillLoadBytes", v.spillLoadBytes);
  io.key("barriers", v.barriers);
  io.laterKey("spillsUnknown", v.spillsUnknown);
}

static void mapKeys(JsonCodec &io, FrameSlot &v) {
  io.key("kind", v.kind);
  io.key("bytes", v.bytes);
}

static void mapKeys(JsonCodec &io, CalleeSpill &v) {
  io.key("name", v.name);
  io.key("location", v.location);
  io.key("storeBytes", v.storeBytes);
  io.laterKey("ownCap", v.ownCap);
}

static void mapKeys(JsonCodec &io, SpillLine &v) {
  io.key("location", v.location);
  io.key("instructions", v.instructions);
}

static void mapKeys(JsonCodec &io, CompilerWarning &v) {
  io.key("kind", v.kind);
  io.key("code", v.code);
  io.key("text", v.text);
  io.key("location", v.location);
  io.key("attributed", v.attributed);
}

static void mapKeys(JsonCodec &io, UnboundedStack &v) {
  io.key("kind", v.kind);
  io.key("locations", v.locations);
  io.key("function", v.function);
  io.key("frameBytes", v.frameBytes);
}

static void mapKeys(JsonCodec &io, SpilledValue &v) {
  io.key("name", v.name);
  io.key("location", v.location);
  io.key("role", v.role);
  io.key("bytes", v.bytes);
  io.key("wide", v.wide);
  io.key("loopDepth", v.loopDepth);
  io.key("loop", v.loop);
  io.key("storesInLoop", v.storesInLoop);
  io.key("loadsInLoop", v.loadsInLoop);
  io.key("inLoops", v.inLoops);
}

static void mapKeys(JsonCodec &io, SpillSite &v) {
  io.key("location", v.location);
  io.key("instructions", v.instructions);
  io.key("loopDepth", v.loopDepth);
}

static void mapKeys(JsonCodec &io, SpillingLoop &v) {
  io.key("location", v.location);
  io.key("depth", v.depth);
  io.key("instructions", v.instructions);
}

static void mapKeys(JsonCodec &io, Spills &v) {
  io.key("instructions", v.instructions);
  io.key("inLoops", v.inLoops);
  io.key("values", v.values);
  io.key("sites", v.sites);
  io.key("loops", v.loops);
}

static void mapKeys(JsonCodec &io, LiveOnLine &v) {
  io.key("location", v.location);
  io.key("registers", v.registers);
  io.key("slots", v.slots);
  io.key("loopDepth", v.loopDepth);
}

static void mapKeys(JsonCodec &io, SourceValue &v) {
  io.key("name", v.name);
  io.key("location", v.location);
  io.key("role", v.role);
}

static void mapKeys(JsonCodec &io, ListedInstruction &v) {
  io.key("offset", v.offset);
  io.key("label", v.label);
  io.key("text", v.text);
  io.key("location", v.location);
  io.key("registers", v.registers);
  io.key("loopDepth", v.loopDepth);
  io.optionalKey("spills", v.spills);
  io.key("isStore", v.isStore);
}

static void mapKeys(JsonCodec &io, MachineCode &v) {
  io.key("spills", v.spills);
  io.key("demand", v.demand);
  io.key("peak", v.peak);
  io.key("peakLoop", v.peakLoop);
  io.key("budget", v.budget);
  io.key("causes", v.causes);
  io.laterKey("lines", v.lines);
  io.laterKey("listing", v.listing);
}

static void mapKeys(JsonCodec &io, Measurement &v) {
  io.key("stage", v.stage);
  io.key("frame", v.frame);
  io.key("calleeSpills", v.calleeSpills);
  io.key("calleeStackBytes", v.calleeStackBytes);
  io.key("abiCalls", v.abiCalls);
  io.key("spillLines", v.spillLines);
  io.key("dynamicShared", v.dynamicShared);
  io.key("minBlocksIgnored", v.minBlocksIgnored);
  io.laterKey("warnings", v.warnings);
  io.laterKey("unbounded", v.unbounded);
  io.laterKey("budgets", v.budgets);
  io.optionalKey("sass", v.sass);
  mapKeys(io, static_cast<ResourceUsage &>(v));
}

static void mapKeys(JsonCodec &io, Occupancy &v) {
  io.key("threads", v.threads);
  io.key("blocks", v.blocks);
  io.key("percent", v.percent);
  io.laterKey("upperBound", v.upperBound);
}

static void mapKeys(JsonCodec &io, TargetRecord &v) {
  io.key("target", v.target);
  io.key("figures", v.figures);
  io.key("stage", v.stage);
}

static void mapKeys(JsonCodec &io, EditedName &v) {
  io.key("name", v.name);
  io.key("location", v.location);
}

static void mapKeys(JsonCodec &io, Comparison &v) {
  io.key("before", v.before);
  io.key("mismatch", v.mismatch);
  io.key("setbacks", v.regressions);
  io.key("improved", v.improved);
  io.key("occupancyBefore", v.occupancyBefore);
  io.key("occupancyAfter", v.occupancyAfter);
  io.laterKey("changedLines", v.changedLines);
  io.laterKey("formerLabel", v.formerLabel);
  io.laterKey("editedNames", v.editedNames);
  io.laterKey("otherEdits", v.otherEdits);
}

static void mapKeys(JsonCodec &io, StoredTarget &v) {
  io.key("target", v.facts.target);
  io.key("estimate", v.facts.estimate);
  io.key("measured", v.facts.measured);
  io.key("bounds", v.facts.bounds);
  io.key("cap", v.facts.cap);
  io.key("inMemory", v.facts.inMemory);
  io.key("comparison", v.comparison);
  io.require(v.facts.estimate || v.facts.measured, "a target with no figures");
}

static void mapKeys(JsonCodec &io, Callable &v) {
  io.key("location", v.location);
  io.key("function", v.function);
  io.key("functor", v.functor);
  io.key("loop", v.loop);
}

static void mapKeys(JsonCodec &io, TemplateNames::Template &v) {
  io.key("name", v.name);
  io.key("parameters", v.parameters);
}

static void mapKeys(JsonCodec &io, TemplateNames::Enumerator &v) {
  io.key("value", v.value);
  io.key("name", v.name);
}

static void mapKeys(JsonCodec &io, KernelOrigin &v) {
  io.laterKey("callable", v.callable);
  io.laterKey("call", v.call);
  io.laterKey("boundsArgument", v.boundsArgument);
  io.laterKey("templates", v.names.templates);
  io.laterKey("enumerators", v.names.enumerators);
}

static void mapKeys(JsonCodec &io, StoredKernel &v) {
  io.key("id", v.kernel.id);
  io.key("source", v.kernel.id.source);
  io.key("location", v.kernel.location);
  io.key("flags", v.kernel.flags);
  io.key("launches", v.kernel.launches);
  io.laterKey("origin", v.kernel.origin);
  io.laterKey("launcher", v.kernel.launcher);
  io.key("targets", v.targets);
  io.require(!v.targets.empty(), "a kernel with no target");
}

static void mapKeys(JsonCodec &io, Note &v) {
  io.key("message", v.message);
  io.key("location", v.location);
}

static void mapKeys(JsonCodec &io, StoredFinding &v) {
  io.key("check", v.finding.check);
  io.key("level", v.finding.level);
  io.key("evidence", v.finding.evidence);
  io.key("message", v.finding.message);
  io.key("location", v.finding.location);
  io.key("targets", v.finding.targets);
  io.key("notes", v.finding.notes);
  io.key("fix", v.finding.fix);
  io.key("known", v.finding.known);
  io.key("topic", v.finding.topic);
  io.key("weight", v.finding.weight);
  io.laterKey("explainsSpill", v.finding.explainsSpill);
  io.key("source", v.source);
  io.key("kernels", v.kernels);
  io.optionalKey("namesake", v.namesake);
  io.require(v.kernels.size() == 1, "a finding that is not about one kernel");
}

static void mapKeys(JsonCodec &io, Problem &v) {
  io.key("file", v.file);
  io.key("step", v.step);
  io.key("message", v.message);
  io.key("fatal", v.fatal);
}

static void mapKeys(JsonCodec &io, Change::Side &v) {
  io.key("figures", v.figures);
  io.key("occupancy", v.occupancy);
}

static void mapKeys(JsonCodec &io, StoredChange &v) {
  io.key("kernel", v.change.kernel.name);
  io.key("source", v.change.kernel.source);
  io.key("status", v.change.status);
  io.key("target", v.change.target);
  io.key("before", v.change.before);
  io.key("after", v.change.after);
  io.key("mismatch", v.change.mismatch);
  io.optionalKey("formerName", v.change.formerName);
  io.laterKey("label", v.change.kernel.label);
  io.laterKey("formerLabel", v.change.formerLabel);
  io.optionalKey("namesake", v.namesake);
  io.require(v.change.before || v.change.after, "a change with neither side");
}

static void mapKeys(JsonCodec &io, Omission &v) {
  io.key("reason", v.reason);
  io.key("source", v.source);
  io.key("kernel", v.kernel);
}

static void mapKeys(JsonCodec &io, Coverage &v) {
  io.key("sources", v.sources);
  io.key("omissions", v.omissions);
}

static void mapKeys(JsonCodec &io, Hunk &v) {
  io.key("file", v.file);
  io.key("line", v.line);
  io.key("count", v.count);
  io.key("removed", v.removed);
}

static void mapKeys(JsonCodec &io, StoredBaseline &v) {
  io.key("name", v.name);
  io.key("changes", v.changes);
  io.key("isRevision", v.isRevision);
  io.optionalKey("coverage", v.coverage);
  io.laterKey("hunks", v.hunks);
}

static void mapKeys(JsonCodec &io, CodeTree::File &v) {
  io.key("path", v.path);
  io.key("digest", v.digest);
}

static void mapKeys(JsonCodec &io, CodeTree &v) {
  io.key("files", v.files);
  io.key("tracked", v.tracked);
}

static void mapKeys(JsonCodec &io, StoredShard &v) {
  io.key("index", v.shard.index);
  io.key("count", v.shard.count);
  io.key("run", v.shard.run);
  io.key("showKnown", v.shard.showKnown);
  io.key("movedHere", v.shard.movedHere);
  io.laterKey("tree", v.shard.tree);
  io.key("kernels", v.kernels);
  io.key("findings", v.findings);
  io.require(v.shard.index >= 1 && v.shard.index <= v.shard.count, "a shard number out of range");
}

static void mapKeys(JsonCodec &io, StoredReport &v) {
  io.key("root", v.root);
  io.key("files", v.files);
  io.key("problems", v.problems);
  io.key("notices", v.notices);
  io.key("baseline", v.baseline);
  io.key("shard", v.shard);
}

// NOLINTEND(misc-use-anonymous-namespace)

llvm::json::Value encode(StoredReport report) { return JsonCodec::write(report); }

Expected<StoredReport> decodeReport(const llvm::json::Value &state) {
  StoredReport report;
  if (Error error = JsonCodec::read(state, report, "state"))
    return error;
  return report;
}

} // namespace cuspill
