#include "baseline/BaselineFile.h"

#include "support/Files.h"
#include "support/Log.h"
#include "support/Yaml.h"

namespace cuspill {
namespace {

constexpr unsigned formatVersion = 2;
constexpr const char *unknownSize = "unknown";

template <class Value> void put(YAML::Emitter &out, const char *key, const Value &value) {
  out << YAML::Key << key << YAML::Value << value;
}

/// Left out where it has its default.
template <class Value> void putIf(YAML::Emitter &out, const char *key, const Value &value) {
  if (value != Value{})
    out << YAML::Key << key << YAML::Value << YAML::Flow << value;
}

/// For a text that YAML could take for a number.
void putQuotedIf(YAML::Emitter &out, const char *key, const std::string &text) {
  if (!text.empty())
    out << YAML::Key << key << YAML::Value << YAML::DoubleQuoted << text;
}

void print(YAML::Emitter &out, const TargetRecord &record) {
  const Target &target = record.target;
  const ResourceUsage &figures = record.figures;
  out << YAML::BeginMap;
  put(out, "arch", target.arch.name());
  if (target.ptx != target.arch)
    put(out, "ptx", target.ptx.virtualName());
  putIf(out, "jit", target.jit);
  out << YAML::Key << "toolkit" << YAML::Value << YAML::DoubleQuoted << target.toolkit;
  if (record.stage != Stage::Final)
    put(out, "stage", nameOf(record.stage).str());
  put(out, "registers", figures.registers);
  putIf(out, "stack_bytes", figures.stackBytes);
  putIf(out, "spill_store_bytes", figures.spillStoreBytes);
  putIf(out, "spill_load_bytes", figures.spillLoadBytes);
  putIf(out, "spills_unknown", figures.spillsUnknown);
  if (record.spillsInLoops)
    put(out, "spill_instructions_in_loops", *record.spillsInLoops);
  putIf(out, "shared_bytes", figures.sharedBytes);
  putIf(out, "barriers", figures.barriers);
  putIf(out, "callee_stack_bytes", record.calleeStackBytes);
  putIf(out, "runtime_frame_bytes", record.runtimeFrameBytes);
  putIf(out, "abi_save_bytes", record.abiSaveBytes);
  putIf(out, "max_threads", record.maxThreads);
  putIf(out, "min_blocks", record.minBlocks);
  if (record.cap != TargetRecord::uncapped)
    put(out, "cap", record.cap);
  putIf(out, "warpgroup_budgets", record.budgets);
  putIf(out, "unbounded_stack", record.unboundedStack);
  putIf(out, "compiler_warnings", record.warnings);
  putIf(out, "binary", record.fromBinary);
  putIf(out, "frame_unknown", record.frameUnknown);
  putIf(out, "unattributed", !record.attributed);
  putIf(out, "in_memory", record.inMemory);
  putIf(out, "in_memory_bytes", record.inMemoryBytes);
  putIf(out, "estimated_causes", record.causes);
  putQuotedIf(out, "fingerprint", record.fingerprint);
  out << YAML::EndMap;
}

void print(YAML::Emitter &out, const KernelRecord &kernel, StringRef source) {
  out << YAML::BeginMap;
  put(out, "name", kernel.id.name);
  put(out, "signature", kernel.id.signature);
  if (!kernel.label.empty())
    put(out, "label", kernel.label);
  if (kernel.file != source)
    put(out, "file", kernel.file);
  std::vector<std::map<std::string, std::string>> launches;
  for (const auto &[threads, shared, refused] : kernel.launches) {
    launches.push_back({{"threads", std::to_string(threads)}});
    if (shared != 0U)
      launches.back()["shared_bytes"] = shared ? std::to_string(*shared) : unknownSize;
    if (refused)
      launches.back()["refused"] = "true";
  }
  putIf(out, "launches", launches);
  out << YAML::Key << "targets" << YAML::Value << YAML::BeginSeq;
  for (const TargetRecord &target : kernel.targets)
    print(out, target);
  out << YAML::EndSeq;
  putQuotedIf(out, "code_sketch", kernel.operations.text());
  putQuotedIf(out, "text_sketch", kernel.wording.text());
  out << YAML::EndMap;
}

Arch readArch(const YAML::Node &node) {
  auto arch = Arch::parse(yaml::text(node));
  if (!arch)
    yaml::reject(node, llvm::toString(arch.takeError()));
  return *arch;
}

Stage readStage(const YAML::Node &node) {
  if (!node)
    return Stage::Final;
  for (const Stage stage : {Stage::Final, Stage::BeforeLink, Stage::BeforeLto, Stage::Debug})
    if (nameOf(stage) == yaml::text(node))
      return stage;
  yaml::reject(node, formatted("unknown stage '{0}'", yaml::text(node)));
}

unsigned naturalOr(const YAML::Node &node, unsigned fallback = 0) {
  return node ? yaml::natural(node) : fallback;
}

TargetRecord readTarget(const YAML::Node &node) {
  yaml::expectKeys(node, {"arch",
                          "ptx",
                          "jit",
                          "toolkit",
                          "stage",
                          "registers",
                          "stack_bytes",
                          "spill_store_bytes",
                          "spill_load_bytes",
                          "shared_bytes",
                          "barriers",
                          "callee_stack_bytes",
                          "runtime_frame_bytes",
                          "abi_save_bytes",
                          "max_threads",
                          "min_blocks",
                          "cap",
                          "unattributed",
                          "in_memory",
                          "in_memory_bytes",
                          "estimated_causes",
                          "spill_instructions_in_loops",
                          "warpgroup_budgets",
                          "unbounded_stack",
                          "compiler_warnings",
                          "spills_unknown",
                          "binary",
                          "frame_unknown",
                          "fingerprint"});
  const auto integer = [&](const char *key) { return node[key] ? yaml::integer(node[key]) : 0; };
  const auto flag = [&](const char *key) { return node[key] && node[key].as<bool>(); };
  const Arch arch = readArch(yaml::required(node, "arch"));
  TargetRecord record{.target = {arch, node["ptx"] ? readArch(node["ptx"]) : arch, flag("jit"),
                                 yaml::text(yaml::required(node, "toolkit"))},
                      .figures = {yaml::natural(yaml::required(node, "registers")),
                                  naturalOr(node["stack_bytes"]), naturalOr(node["shared_bytes"]),
                                  integer("spill_store_bytes"), integer("spill_load_bytes"),
                                  naturalOr(node["barriers"]), flag("spills_unknown")},
                      .stage = readStage(node["stage"]),
                      .calleeStackBytes = naturalOr(node["callee_stack_bytes"]),
                      .runtimeFrameBytes = naturalOr(node["runtime_frame_bytes"]),
                      .abiSaveBytes = naturalOr(node["abi_save_bytes"]),
                      .maxThreads = naturalOr(node["max_threads"]),
                      .minBlocks = naturalOr(node["min_blocks"]),
                      .cap = naturalOr(node["cap"], TargetRecord::uncapped),
                      .attributed = !flag("unattributed"),
                      .inMemory = yaml::texts(node["in_memory"])};
  if (const YAML::Node causes = node["estimated_causes"])
    record.causes = causes.as<std::map<std::string, unsigned>>();
  for (const YAML::Node &bytes : yaml::elements(node["in_memory_bytes"]))
    record.inMemoryBytes.push_back(yaml::natural(bytes));
  if (!record.inMemoryBytes.empty() && record.inMemoryBytes.size() != record.inMemory.size())
    yaml::reject(node["in_memory_bytes"], "expected one size for each name in 'in_memory'");
  if (const YAML::Node count = node["spill_instructions_in_loops"])
    record.spillsInLoops = yaml::natural(count);
  for (const YAML::Node &budget : yaml::elements(node["warpgroup_budgets"]))
    record.budgets.push_back(yaml::natural(budget));
  record.unboundedStack = flag("unbounded_stack");
  record.fromBinary = flag("binary");
  record.frameUnknown = flag("frame_unknown");
  record.warnings = yaml::texts(node["compiler_warnings"]);
  if (node["fingerprint"])
    record.fingerprint = yaml::text(node["fingerprint"]);
  return record;
}

Sketch readSketch(const YAML::Node &node) {
  auto sketch = node ? Sketch::parse(yaml::text(node)) : Sketch();
  if (!sketch)
    yaml::reject(node, "this sketch is damaged: " + llvm::toString(sketch.takeError()));
  return *sketch;
}

KernelRecord readKernel(const YAML::Node &node, const std::string &source) {
  yaml::expectKeys(node, {"name", "signature", "label", "file", "launches", "targets",
                          "code_sketch", "text_sketch"});
  KernelRecord kernel{.id = {yaml::text(yaml::required(node, "name")),
                             yaml::text(yaml::required(node, "signature"))},
                      .file = node["file"] ? yaml::text(node["file"]) : source,
                      .operations = readSketch(node["code_sketch"]),
                      .wording = readSketch(node["text_sketch"]),
                      .label = node["label"] ? yaml::text(node["label"]) : ""};
  for (const YAML::Node &launch : yaml::elements(node["launches"])) {
    yaml::expectKeys(launch, {"threads", "shared_bytes", "refused"});
    const unsigned threads = yaml::natural(yaml::required(launch, "threads"));
    const YAML::Node shared = launch["shared_bytes"];
    const bool unknown = shared && yaml::text(shared) == unknownSize;
    kernel.launches.push_back({threads, unknown ? std::nullopt : std::optional(naturalOr(shared)),
                               launch["refused"] && yaml::text(launch["refused"]) == "true"});
  }
  for (const YAML::Node &target : yaml::elements(yaml::required(node, "targets")))
    kernel.targets.push_back(readTarget(target));
  return kernel;
}

void readDocument(const YAML::Node &node, Baseline &baseline) {
  const unsigned version = yaml::natural(yaml::required(node, "version"));
  if (version < 1 || version > formatVersion)
    yaml::reject(node["version"],
                 formatted("this is format version {0}, and this cuspill reads versions 1 to {1}",
                           version, formatVersion));
  if (!node["complete"] || !node["complete"].as<bool>(false))
    yaml::reject(node, "its last line, 'complete: true', is missing, so it was cut off");
  yaml::expectKeys(node, {"version", "sources", "complete"});
  for (const YAML::Node &element : yaml::elements(yaml::required(node, "sources"))) {
    yaml::expectKeys(element, {"source", "flags", "build_flags", "kernels"});
    UnitRecord unit{yaml::text(yaml::required(element, "source")), yaml::texts(element["flags"])};
    if (element["build_flags"])
      unit.buildFlags = yaml::texts(element["build_flags"]);
    for (const YAML::Node &kernel : yaml::elements(yaml::required(element, "kernels")))
      unit.kernels.push_back(readKernel(kernel, unit.source));
    baseline.push_back(std::move(unit));
  }
}

} // namespace

std::string printBaseline(const Baseline &baseline) {
  YAML::Emitter out;
  out << YAML::Comment("What ptxas gave each kernel. Written by `cuspill baseline`.")
      << YAML::BeginMap;
  put(out, "version", formatVersion);
  out << YAML::Key << "sources" << YAML::Value << YAML::BeginSeq;
  for (const UnitRecord &unit : baseline) {
    out << YAML::BeginMap;
    put(out, "source", unit.source);
    putIf(out, "flags", unit.flags);
    if (unit.buildFlags)
      out << YAML::Key << "build_flags" << YAML::Value << YAML::Flow << *unit.buildFlags;
    out << YAML::Key << "kernels" << YAML::Value << YAML::BeginSeq;
    for (const KernelRecord &kernel : unit.kernels)
      print(out, kernel, unit.source);
    out << YAML::EndSeq << YAML::EndMap;
  }
  out << YAML::EndSeq;
  put(out, "complete", true);
  out << YAML::EndMap << YAML::Newline;
  return out.c_str();
}

Expected<Baseline> parseBaseline(const std::string &text, const std::string &path) {
  Baseline baseline;
  if (Error error =
          yaml::parse(text, path, [&](const YAML::Node &node) { readDocument(node, baseline); }))
    return failure(
        "the baseline cannot be used: {0}; restore it from version control, or delete it "
        "and run 'cuspill baseline' again",
        llvm::toString(std::move(error)));
  return baseline;
}

Expected<std::string> readBaselineText(const std::string &path, const Snapshot &snapshot) {
  const std::string copy = snapshot.mirror ? snapshot.pathTo(resolvePath(path)) : path;
  if (!exists(copy))
    return failure("the baseline {0} does not exist; write it with 'cuspill baseline -o {0}'",
                   path);
  return readBytes(copy);
}

Expected<Baseline> readBaseline(const std::string &path) {
  auto text = readBaselineText(path, {});
  return text ? parseBaseline(*text, path) : text.takeError();
}

bool isBaseline(const std::string &path) {
  const std::string text = readIfPresent(path).value_or("");
  return StringRef(text).contains("\ncomplete:") &&
         !logIfError(readBaseline(path).takeError(), path + " is no baseline");
}

} // namespace cuspill
