#include "commands/StoredKernels.h"

#include "baseline/BaselineFile.h"
#include "gpu/Architecture.h"
#include "gpu/LaunchLimits.h"
#include "support/ParseJson.h"

namespace cuspill {
namespace {

namespace json = llvm::json;

/// The saves around calls and the runtime frame are given parts that add up to the record's.
TargetFacts factsOf(const TargetRecord &record) {
  Measurement measured;
  static_cast<ResourceUsage &>(measured) = record.figures;
  measured.stage = record.stage;
  measured.calleeStackBytes = record.calleeStackBytes;
  measured.code.fingerprint = record.fingerprint;
  measured.dynamicShared = measured.fromBinary = measured.frameUnknown = true;
  measured.abiCalls = record.abiSaveBytes > 0;
  if (measured.abiCalls)
    measured.calleeSpills = {{.storeBytes = static_cast<int>(record.abiSaveBytes)}};
  if (record.runtimeFrameBytes > record.abiSaveBytes)
    measured.frame = {
        {FrameSlot::Kind::MathSlowPath, record.runtimeFrameBytes - record.abiSaveBytes}};
  if (record.runtimeFrameBytes < record.figures.stackBytes)
    measured.frame.push_back({.bytes = record.figures.stackBytes - record.runtimeFrameBytes});
  return {.target = record.target,
          .measured = std::move(measured),
          .bounds = {record.maxThreads, record.minBlocks},
          .cap = {record.cap, record.cap == TargetRecord::uncapped
                                  ? RegisterCap::Origin::Architecture
                                  : RegisterCap::Origin::MaxRRegCount}};
}

void addKernel(const KernelRecord &record, const std::string &source, unsigned line,
               std::vector<Kernel> &kernels) {
  Kernel kernel{.id = {.source = source,
                       .name = record.id.name,
                       .signature = record.id.signature,
                       .index = static_cast<unsigned>(kernels.size())},
                .location = {record.file.empty() ? source : record.file, line},
                .wording = record.wording};
  // The opt-ins are not stored, so the shared memory is held to what needs none.
  for (const auto &[threads, shared, refused] : record.launches)
    if (const bool known = shared && *shared <= defaultSharedBytes; threads != 0 && !refused)
      kernel.launches.push_back(
          {.threads = threads, .dynamicSharedBytes = known ? *shared : 0, .sharedUnknown = !known});
  for (const TargetRecord &target : record.targets)
    kernel.targets.push_back(factsOf(target));
  if (kernel.targets.empty())
    return;
  kernel.targets.front().measured->code.operations = record.operations;
  kernels.push_back(std::move(kernel));
}

/// Reads the fields of one JSON object. A missing or mistyped one is as good as null.
class Fields {
public:
  explicit Fields(const json::Value *value) : object(value ? value->getAsObject() : nullptr) {}

  bool exists() const { return object != nullptr; }
  Fields operator[](StringRef key) const { return Fields(object ? object->get(key) : nullptr); }
  std::string text(StringRef key) const {
    return object ? object->getString(key).value_or("").str() : "";
  }
  bool flag(StringRef key) const { return object != nullptr && object->getBoolean(key) == true; }
  std::optional<unsigned> count(StringRef key) const {
    constexpr int64_t most = 1 << 30;
    const auto value = object ? object->getInteger(key) : std::nullopt;
    return value ? std::optional<unsigned>(std::clamp<int64_t>(*value, 0, most)) : std::nullopt;
  }
  std::vector<Fields> all(StringRef key) const {
    std::vector<Fields> items;
    if (const json::Array *array = object ? object->getArray(key) : nullptr)
      for (const json::Value &item : *array)
        items.emplace_back(&item);
    return items;
  }

private:
  const json::Object *object;
};

Expected<TargetRecord> recordOf(const Fields &target) {
  auto arch = Arch::parse(target.text("arch"));
  auto ptx = arch ? Arch::parse(target.text("ptx")) : arch.takeError();
  if (!ptx)
    return ptx.takeError();
  const Fields measured = target["measured"];
  const auto registers = measured.count("registers");
  if (!registers || *registers > maxThreadRegisters)
    return failure("a measurement has no valid 'registers'");
  const auto stores = measured.count("spill_store_bytes");
  TargetRecord record{.target = {*arch, *ptx, target.flag("jit"), target.text("toolkit")},
                      .figures = {.registers = *registers,
                                  .stackBytes = measured.count("stack_bytes").value_or(0),
                                  .sharedBytes = measured.count("shared_bytes").value_or(0),
                                  .spillStoreBytes = static_cast<int>(stores.value_or(0)),
                                  .spillLoadBytes = static_cast<int>(
                                      measured.count("spill_load_bytes").value_or(0)),
                                  .spillsUnknown = !stores},
                      .runtimeFrameBytes = target.count("runtime_frame_bytes").value_or(0),
                      .maxThreads = target["launch_bounds"].count("max_threads").value_or(0),
                      .minBlocks = target["launch_bounds"].count("min_blocks").value_or(0),
                      .cap = target.count("register_cap").value_or(TargetRecord::uncapped)};
  for (const Stage stage : {Stage::BeforeLink, Stage::BeforeLto, Stage::Debug})
    record.stage = target.text("stage") == nameOf(stage) ? stage : record.stage;
  // Stores with no spill instruction only save registers around calls.
  if (target["spill_instructions"].count("total") == 0U)
    record.abiSaveBytes = stores.value_or(0);
  return record;
}

Expected<StoredKernels> parseResult(StringRef text) {
  auto value = parseJson(text);
  if (!value)
    return value.takeError();
  const Fields result(&*value);
  if (result.count("version") != 1U)
    return failure("it is not version 1 of what 'cuspill check --format json' writes");
  StoredKernels stored;
  for (const Fields &kernel : result.all("kernels")) {
    const Fields body = kernel["body"].exists() ? kernel["body"] : kernel;
    KernelRecord record{.id = {kernel.text("name"), kernel.text("signature")},
                        .file = body.text("file")};
    for (const Fields &launch : kernel.all("launches"))
      record.launches.push_back(
          {launch.count("block_threads").value_or(0), launch.count("dynamic_shared_bytes")});
    for (const Fields &target : kernel.all("targets")) {
      if (!target["measured"].exists())
        continue;
      auto measured = recordOf(target);
      if (!measured)
        return measured.takeError();
      record.targets.push_back(std::move(*measured));
    }
    addKernel(record, kernel.text("source"), body.count("line").value_or(0), stored.kernels);
  }
  for (const Fields &problem : result.all("problems"))
    if (problem.flag("fatal"))
      stored.failedSources.insert(problem.text("file"));
  return stored;
}

} // namespace

Expected<StoredKernels> parseStoredKernels(const std::string &text, const std::string &path) {
  if (StringRef(text).ltrim().starts_with("{")) {
    auto stored = parseResult(text);
    if (!stored)
      return failure("the JSON result cannot be used: {0}", llvm::toString(stored.takeError()));
    return stored;
  }
  if (!StringRef(text).contains("\nsources:"))
    return failure("it is neither a compiled file, a baseline nor a JSON result");
  auto records = parseBaseline(text, path);
  if (!records)
    return records.takeError();
  StoredKernels stored;
  for (const UnitRecord &unit : *records)
    for (const KernelRecord &kernel : unit.kernels)
      addKernel(kernel, unit.source, 0, stored.kernels);
  stored.records = std::move(*records);
  return stored;
}

} // namespace cuspill
