#include "tidy/Options.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/YAMLParser.h>

#include <dlfcn.h>

namespace cuspill::tidy {
namespace {

constexpr std::pair<const char *, unsigned Thresholds::*> thresholdOptions[] = {
    {"SpillBytes", &Thresholds::spillBytes},         {"LocalBytes", &Thresholds::localBytes},
    {"Registers", &Thresholds::registers},           {"CausePercent", &Thresholds::causePercent},
    {"CliffRegisters", &Thresholds::cliffRegisters}, {"GrowthPercent", &Thresholds::growthPercent}};

std::string executable() {
  static const int anchor = 0;
  Dl_info module{};
  dladdr(&anchor, &module);
  return resolvePath("../bin/cuspill", parentOf(resolvePath(module.dli_fname)));
}

} // namespace

const Context &moduleContext() {
  static const Context context(defaultSettings(executable()));
  return context;
}

OptionValues defaultOptions() {
  OptionValues values{
      {"Measure", "false"}, {"EstimateMethod", "assembled"}, {"Architectures", ""}, {"Nvcc", ""}};
  for (const auto &[name, threshold] : thresholdOptions)
    values[name] = "";
  return values;
}

Expected<CheckRequest> requestFor(const OptionValues &values,
                                  const std::optional<std::string> &origin,
                                  const TidyAdjustments &configured) {
  auto selection = selectionOfClangTidy(origin, configured);
  if (!selection)
    return selection.takeError();
  const std::string &measure = values.at("Measure");
  const auto wanted =
      measure == "0" || measure == "1" ? measure == "1" : llvm::yaml::parseBool(measure);
  if (!wanted)
    return failure("the option Measure is '{0}'; use true or false", measure);

  const std::string &method = values.at("EstimateMethod");
  if (!llvm::is_contained(estimateMethodNames, method))
    return failure("the option EstimateMethod is '{0}'; use assembled or model", method);

  if (const std::string &names = values.at("Architectures"); !names.empty()) {
    auto archs = Arch::parseList(names);
    if (!archs)
      return failure("the option Architectures: {0}", llvm::toString(archs.takeError()));
    selection->overrides.archs = std::move(*archs);
  }
  for (const StringRef nvcc : llvm::split(values.at("Nvcc"), ';'))
    if (!nvcc.trim().empty())
      selection->overrides.nvccs.push_back(nvcc.trim().str());
  for (const auto &[name, threshold] : thresholdOptions)
    if (const std::string &text = values.at(name);
        !text.empty() &&
        !llvm::to_integer(text, selection->thresholds.emplace_back(threshold, 0).second, 10))
      return failure("the option {0} is '{1}'; use a whole number", name, text);
  return CheckRequest{
      .selection = std::move(*selection),
      .depth = {.estimating = method == "model" ? Estimating::Model : Estimating::Assembled,
                .measuring = *wanted ? Measuring::Compile : Measuring::None},
      .confirmsFixes = clangTidyWantsFixes()};
}

} // namespace cuspill::tidy
