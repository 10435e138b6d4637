#include "report/ShardState.h"

#include "gpu/Architecture.h"
#include "support/Archive.h"
#include "support/Files.h"

#include <llvm/ADT/StringExtras.h>

#include <filesystem>

namespace cuspill {
namespace {

namespace json = llvm::json;

constexpr int formatVersion = 1;

// Users keep these files. A member is stored under its name and an enumerator under its number, so
// a new one comes last and none is renamed. A member that a file lacks has its default.
#define STORED(Type, ...)                                                                          \
  auto membersOf(Type &v) { return std::pair(StringRef(#__VA_ARGS__), std::tie(__VA_ARGS__)); }

STORED(Location, v.file, v.line, v.column, v.library)
STORED(Fix::Edit, v.location, v.length, v.text)
STORED(Fix, v.title, v.edits)
STORED(Arch, v.number, v.suffix)
STORED(Target, v.arch, v.ptx, v.jit, v.toolkit)
STORED(KernelName, v.name, v.signature)
STORED(LaunchBounds, v.maxThreads, v.minBlocks, v.maxRegisters, v.location)
STORED(KernelLaunch, v.location, v.threads, v.dynamicSharedBytes, v.sharedUnknown, v.conditional)
STORED(RegisterCap, v.registers, v.origin)
STORED(Cause, v.kind, v.location, v.subject, v.registers, v.count, v.total, v.accidentalDouble)
STORED(LocalVariable, v.name, v.location, v.bytes, v.parameter, v.reason, v.forcedAt, v.callee,
       v.indexedAt)
STORED(Estimate, v.registers, v.low, v.high, v.demand, v.demandLow, v.demandHigh, v.stackBytes,
       v.spill, v.peak, v.peakLoop, v.causes)
STORED(ResourceUsage, v.registers, v.stackBytes, v.sharedBytes, v.spillStoreBytes, v.spillLoadBytes,
       v.barriers)
STORED(FrameSlot, v.kind, v.bytes)
STORED(CalleeSpill, v.name, v.location, v.storeBytes)
STORED(SpillLine, v.location, v.instructions)
STORED(Measurement, v.registers, v.stackBytes, v.sharedBytes, v.spillStoreBytes, v.spillLoadBytes,
       v.barriers, v.stage, v.frame, v.calleeSpills, v.calleeStackBytes, v.abiCalls, v.spillLines,
       v.dynamicShared, v.minBlocksIgnored)
STORED(Occupancy, v.threads, v.blocks, v.percent)
STORED(TargetRecord, v.target, v.figures, v.stage)
STORED(Comparison, v.before, v.mismatch, v.setbacks, v.improved, v.occupancyBefore,
       v.occupancyAfter)
STORED(TargetFacts, v.target, v.estimate, v.measured, v.bounds, v.cap, v.inMemory, v.comparison)
STORED(Kernel, v.id, v.location, v.source, v.flags, v.launches, v.targets)
STORED(Note, v.message, v.location)
STORED(Finding, v.check, v.level, v.evidence, v.message, v.location, v.kernels, v.targets, v.notes,
       v.fix, v.source, v.known, v.topic, v.weight)
STORED(Problem, v.file, v.step, v.message, v.fatal)
STORED(Change::Side, v.figures, v.occupancy)
STORED(Change, v.status, v.kernel, v.source, v.target, v.before, v.after, v.mismatch)
STORED(BaselineSummary, v.name, v.changes, v.isRevision)
STORED(Shard, v.index, v.count, v.run, v.showKnown, v.kernels, v.findings, v.movedHere)
STORED(Report, v.root, v.files, v.problems, v.notices, v.baseline, v.shard)

/// Values that would index past a table, and so are damage.
bool isValid(CauseKind kind) { return kind <= CauseKind::WideIndex; }
bool isValid(Stage stage) { return stage <= Stage::Debug; }
bool isValid(Level level) { return level <= Level::Error; }
bool isValid(Evidence evidence) { return evidence <= Evidence::Measured; }
bool isValid(Problem::Step step) { return step <= Problem::Step::Baseline; }
bool isValid(Change::Status status) { return status <= Change::Status::Removed; }
bool isValid(const Target &target) { return findArchitecture(target.arch) != nullptr; }
bool isValid(const Kernel &kernel) { return !kernel.targets.empty(); }
bool isValid(const Finding &finding) { return !finding.kernels.empty(); }
bool isValid(const Change &change) { return change.before || change.after; }
bool isValid(const Shard &shard) { return shard.index >= 1 && shard.index <= shard.count; }
template <class T> bool isValid(const T &) { return true; }

template <class T> void forEachMember(T &value, const auto &function) {
  const auto [spelling, members] = membersOf(value);
  StringRef names = spelling;
  const auto nextName = [&] {
    const auto [name, rest] = names.split(',');
    names = rest;
    return name.split('.').second;
  };
  std::apply([&](auto &...member) { (function(nextName(), member), ...); }, members);
}

template <class T> json::Value toJson(T &value) {
  if constexpr (std::is_same_v<T, bool>) {
    return value;
  } else if constexpr (std::is_same_v<T, std::string>) {
    return validUtf8(value);
  } else if constexpr (archive::Scalar<T>) {
    return static_cast<int64_t>(value);
  } else if constexpr (archive::Sequence<T>) {
    return json::Array(llvm::map_range(value, [](auto &element) { return toJson(element); }));
  } else if constexpr (requires { value.has_value(); }) {
    return value ? toJson(*value) : nullptr;
  } else {
    json::Object object;
    forEachMember(value, [&](StringRef name, auto &member) { object[name] = toJson(member); });
    return object;
  }
}

template <class T> bool fromJson(const json::Value &stored, T &value) {
  if constexpr (std::is_same_v<T, bool>) {
    value = stored.getAsBoolean().value_or(false);
    return stored.getAsBoolean().has_value();
  } else if constexpr (std::is_same_v<T, std::string>) {
    value = stored.getAsString().value_or("");
    return stored.getAsString().has_value();
  } else if constexpr (archive::Scalar<T>) {
    value = static_cast<T>(stored.getAsInteger().value_or(0));
    return stored.getAsInteger() == static_cast<int64_t>(value) && isValid(value);
  } else if constexpr (archive::Sequence<T>) {
    return stored.getAsArray() &&
           llvm::all_of(*stored.getAsArray(), [&](const json::Value &element) {
             return fromJson(element, value.emplace_back());
           });
  } else if constexpr (requires { value.has_value(); }) {
    return stored.getAsNull() || fromJson(stored, value.emplace());
  } else {
    const json::Object *object = stored.getAsObject();
    bool sound = object != nullptr;
    forEachMember(value, [&](StringRef name, auto &member) {
      sound = sound && (object->get(name) == nullptr || fromJson(*object->get(name), member));
    });
    return sound && isValid(value);
  }
}

} // namespace

void printShardState(const Report &report, json::OStream &json) {
  Report stored = report;
  // The merge may run in another checkout.
  stored.root = std::filesystem::path(report.root).lexically_relative(currentFolder());
  json.attribute("index", report.shard->index);
  json.attribute("count", report.shard->count);
  json.attributeBegin("state");
  json.rawValue(formatted("{0}", toJson(stored)));
  json.attributeEnd();
}

Expected<Report> readShard(const std::string &path) {
  auto text = readText(path);
  if (!text)
    return text.takeError();
  auto document = json::parse(*text);
  if (!document)
    return failure("{0} is not valid JSON {1}; run its shard again", path,
                   llvm::toString(document.takeError()));
  const json::Object *result = document->getAsObject();
  if (result == nullptr || !result->getInteger("version"))
    return failure("{0} is no result of cuspill's", path);
  if (result->getInteger("version") != formatVersion)
    return failure("{0} has version {1}, which needs a newer cuspill", path,
                   *result->getInteger("version"));
  const json::Object *shard = result->getObject("shard");
  if (shard == nullptr)
    return failure("{0} is no shard; write each with 'cuspill check --shard I/N --format json'",
                   path);
  Report report;
  if (shard->get("state") == nullptr || !fromJson(*shard->get("state"), report) || !report.shard)
    return failure("{0} is damaged; run its shard again", path);
  report.root = resolvePath(report.root);
  return report;
}

} // namespace cuspill
