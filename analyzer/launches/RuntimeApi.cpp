#include "launches/RuntimeApi.h"

#include "launches/HostInterpreter.h"

#include <clang/AST/ExprCXX.h>

namespace cuspill {
namespace {

using llvm::StringRef;

struct RuntimeRow {
  StringRef prefix;
  RuntimeFunction function;
  unsigned leastParameters;
};
/// The first row that matches counts. A name may go on with a version, or with _ptsz.
constexpr RuntimeRow runtimeRows[] = {
    {"cudaLaunchKernelEx", RuntimeFunction::ConfiguredLaunch, 2},
    {"cudaLaunchKernel", RuntimeFunction::Launch, 6},
    {"cudaLaunchCooperativeKernel", RuntimeFunction::CooperativeLaunch, 6},
    {"cudaFuncSetAttribute", RuntimeFunction::SetKernelAttribute, 3},
    {"cudaFuncGetAttributes", RuntimeFunction::QueryKernel, 2},
    {"cudaOccupancy", RuntimeFunction::QueryKernel, 2},
    {"cudaDeviceGetAttribute", RuntimeFunction::QueryDeviceAttribute, 3},
    {"cudaGetDeviceProperties", RuntimeFunction::QueryDeviceProperties, 2},
    {"cudaFuncSetCacheConfig", RuntimeFunction::Preference, 2},
    {"cudaFuncSetSharedMemConfig", RuntimeFunction::Preference, 2},
};

/// A property of the GPU, as a field of cudaDeviceProp and as an attribute.
struct PropertyRow {
  StringRef field;
  StringRef attribute;
  /// The value on every GPU, the term that stands for it, or else its origin.
  int64_t constant = 0;
  const Term *TermPool::*term = nullptr;
  Origins origins = 0;
};
constexpr PropertyRow propertyRows[] = {
    {"maxThreadsPerBlock", "cudaDevAttrMaxThreadsPerBlock", 1024},
    {"warpSize", "cudaDevAttrWarpSize", 32},
    {"sharedMemPerBlock", "cudaDevAttrMaxSharedMemoryPerBlock", 49152},
    {"multiProcessorCount", "cudaDevAttrMultiProcessorCount", 0, &TermPool::smCount},
    {"major", "cudaDevAttrComputeCapabilityMajor", 0, &TermPool::major},
    {"minor", "cudaDevAttrComputeCapabilityMinor", 0, &TermPool::minor},
    {"sharedMemPerBlockOptin", "cudaDevAttrMaxSharedMemoryPerBlockOptin", 0, nullptr,
     origin::sharedLimit},
    {"sharedMemPerMultiprocessor", "cudaDevAttrMaxSharedMemoryPerMultiprocessor", 0, nullptr,
     origin::sharedLimit},
    {"regsPerBlock", "cudaDevAttrMaxRegistersPerBlock", 0, nullptr, origin::kernelLimit},
    {"regsPerMultiprocessor", "cudaDevAttrMaxRegistersPerMultiprocessor", 0, nullptr,
     origin::kernelLimit},
    {"maxThreadsPerMultiProcessor", "cudaDevAttrMaxThreadsPerMultiProcessor", 0, nullptr,
     origin::kernelLimit},
    {"maxThreadsDim", "cudaDevAttrMaxBlockDim", 0, nullptr, origin::kernelLimit},
    {"maxGridSize", "cudaDevAttrMaxGridDim", 0, nullptr, origin::kernelLimit},
    {"clusterLaunch", "cudaDevAttrClusterLaunch", 0, nullptr, origin::sharedLimit},
};

/// Empty unless the value is a constant that the enumeration has.
StringRef enumeratorOf(const Term *value, clang::QualType type) {
  if (const clang::EnumDecl *enumeration = type->getAsEnumDecl())
    for (const clang::EnumConstantDecl *enumerator : enumeration->enumerators())
      if (value->is(enumerator->getInitVal().getExtValue()))
        return enumerator->getName();
  return "";
}

/// A value with its type, so that its fields can be taken by name.
struct Typed {
  TermPool *pool;
  const Term *value;
  clang::QualType type;

  Typed operator[](StringRef name) const {
    if (const clang::RecordDecl *record = type.isNull() ? nullptr : type->getAsRecordDecl())
      for (const clang::FieldDecl *field : record->fields())
        if (field->getName() == name)
          return {pool, pool->part(value, pool->declaration(field)), field->getType()};
    return {pool, pool->unknown(), {}};
  }
  TermExtent extent() const { return {(*this)["x"].value, (*this)["y"].value, (*this)["z"].value}; }
};

} // namespace

RuntimeFunction runtimeFunctionOf(const clang::FunctionDecl &function) {
  if (function.getIdentifier() == nullptr || !function.getName().starts_with("cuda") ||
      !function.getDeclContext()->getRedeclContext()->isTranslationUnit() ||
      !function.getASTContext().getSourceManager().isInSystemHeader(
          function.getCanonicalDecl()->getLocation()))
    return RuntimeFunction::None;
  for (const RuntimeRow &row : runtimeRows)
    if (function.getName().starts_with(row.prefix) &&
        function.getNumParams() >= row.leastParameters)
      return row.function;
  return RuntimeFunction::None;
}

const Term *HostInterpreter::deviceProperty(StringRef name) {
  for (const PropertyRow &row : propertyRows) {
    if (name != row.field && name != row.attribute && name.drop_back() != row.attribute)
      continue;
    if (row.origins != 0)
      return pool.unknown(row.origins);
    return row.term != nullptr ? pool.*row.term : pool.constant(row.constant);
  }
  return nullptr;
}

void HostInterpreter::addLaunch(HostLaunch launch, const clang::Expr &call) {
  if (!state.reachable)
    return;
  launch.location = call.getBeginLoc();
  launch.guard = state.guard;
  for (const Frame *inner = frame; inner != nullptr; inner = inner->caller)
    if (inner->call.location.isValid())
      launch.calls.push_back(inner->call);
  effects.launches.push_back(std::move(launch));
  // The kernel may write to managed or pinned memory.
  state.forgetNonLocals();
}

const Term *HostInterpreter::launch(const clang::CUDAKernelCallExpr &call) {
  const Term *zero = pool.constant(0);
  const clang::CallExpr *config = call.getConfig();
  if (config == nullptr || config->getNumArgs() < 3)
    return zero;
  const auto extent = [&](unsigned at) {
    return Typed{&pool, value(config->getArg(at)), config->getArg(at)->getType()}.extent();
  };
  HostLaunch found{.kernel = value(call.getCallee()),
                   .grid = extent(0),
                   .block = extent(1),
                   .cluster = {zero, zero, zero},
                   .sharedBytes = value(config->getArg(2)),
                   .cooperative = zero};
  for (const clang::Expr *argument : call.arguments())
    evaluate(argument);
  addLaunch(std::move(found), call);
  return zero;
}

HostLaunch HostInterpreter::configuredLaunch(const Call &call) {
  constexpr int maxAttributes = 12;
  const Term *zero = pool.constant(0);
  const Typed config{&pool, load(call.arguments[0]),
                     call.callee->getParamDecl(0)->getType()->getPointeeType()};
  HostLaunch found{.kernel = call.arguments[1],
                   .grid = config["gridDim"].extent(),
                   .block = config["blockDim"].extent(),
                   .cluster = {zero, zero, zero},
                   .sharedBytes = config["dynamicSmemBytes"].value,
                   .cooperative = zero};
  const Typed attributes = config["attrs"];
  for (int at = 0; at < maxAttributes && !attributes.type.isNull(); ++at) {
    const Term *index = pool.constant(at);
    const Term *given = pool.binary(clang::BO_LT, index, config["numAttrs"].value);
    if (given->is(0))
      break;
    const Typed attribute{&pool, load(offset(attributes.value, index)),
                          attributes.type->getPointeeType()};
    const Typed id = attribute["id"];
    if (id.type.isNull() || !id.value->decidable) {
      for (const Term *&size : found.cluster)
        size = pool.select(given, pool.unknown(), size);
      break;
    }
    const auto is = [&](StringRef name) {
      for (const clang::EnumConstantDecl *enumerator : id.type->getAsEnumDecl()->enumerators())
        if (enumerator->getName() == name)
          return pool.both(given,
                           pool.binary(clang::BO_EQ, id.value,
                                       pool.constant(enumerator->getInitVal().getExtValue())));
      return zero;
    };
    const TermExtent cluster = attribute["val"]["clusterDim"].extent();
    for (auto [size, stated] : llvm::zip(found.cluster, cluster))
      size = pool.select(is("cudaLaunchAttributeClusterDimension"), stated, size);
    found.cooperative = pool.select(is("cudaLaunchAttributeCooperative"),
                                    attribute["val"]["cooperative"].value, found.cooperative);
  }
  return found;
}

const Term *HostInterpreter::setKernelAttribute(const Call &call) {
  const StringRef name = enumeratorOf(call.arguments[1], call.callee->getParamDecl(1)->getType());
  const bool shared = name.empty() || name == "cudaFuncAttributeMaxDynamicSharedMemorySize";
  if (state.reachable && shared)
    effects.settings.push_back({KernelSetting::Kind::SharedBytes, call.arguments[0],
                                name.empty() ? pool.unknown() : call.arguments[2], state.guard});
  if (state.reachable && (name.empty() || name.contains("Cluster")))
    effects.settings.push_back(
        {KernelSetting::Kind::Cluster, call.arguments[0], call.arguments[2], state.guard});
  return pool.unknown(origin::status | (shared ? origin::sharedLimit : 0));
}

const Term *HostInterpreter::callRuntime(RuntimeFunction function, const Call &call) {
  const auto &arguments = call.arguments;
  const auto typeOf = [&](unsigned at) { return call.callee->getParamDecl(at)->getType(); };
  const Term *zero = pool.constant(0);
  switch (function) {
  case RuntimeFunction::Launch:
  case RuntimeFunction::CooperativeLaunch:
    addLaunch({.kernel = arguments[0],
               .grid = Typed{&pool, arguments[1], typeOf(1)}.extent(),
               .block = Typed{&pool, arguments[2], typeOf(2)}.extent(),
               .cluster = {zero, zero, zero},
               .sharedBytes = arguments[4],
               .cooperative = pool.constant(function == RuntimeFunction::CooperativeLaunch)},
              *call.expression);
    break;
  case RuntimeFunction::ConfiguredLaunch:
    addLaunch(configuredLaunch(call), *call.expression);
    break;
  case RuntimeFunction::SetKernelAttribute:
    return setKernelAttribute(call);
  case RuntimeFunction::QueryKernel:
    for (const auto [parameter, argument] : llvm::zip(call.callee->parameters(), arguments))
      if (const clang::QualType type = parameter->getType();
          type->isPointerType() && !type->isFunctionPointerType() &&
          !type->getPointeeType().isConstQualified())
        state.store(argument, pool.unknown(origin::kernelLimit));
    break;
  case RuntimeFunction::QueryDeviceAttribute: {
    const StringRef name = enumeratorOf(arguments[1], typeOf(1));
    const Term *known = name.empty() ? pool.unknown(origin::kernelLimit) : deviceProperty(name);
    state.store(arguments[0], known != nullptr ? known : pool.unknown());
    break;
  }
  case RuntimeFunction::QueryDeviceProperties:
    state.store(arguments[0], pool.unknown());
    break;
  case RuntimeFunction::Preference:
  case RuntimeFunction::None:
    break;
  }
  return pool.unknown(origin::status);
}

} // namespace cuspill
