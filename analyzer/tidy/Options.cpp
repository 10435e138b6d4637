#include "tidy/Options.h"

#include "project/TidyArguments.h"
#include "support/Cache.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/YAMLParser.h>

#include <dlfcn.h>

namespace cuspill::tidy {
namespace {

constexpr std::pair<const char *, unsigned Thresholds::*> thresholdOptions[] = {
    {"SpillBytes", &Thresholds::spillBytes},         {"LocalBytes", &Thresholds::localBytes},
    {"Registers", &Thresholds::registers},           {"CausePercent", &Thresholds::causePercent},
    {"CliffRegisters", &Thresholds::cliffRegisters}, {"GrowthPercent", &Thresholds::growthPercent}};

Installation installation() {
  static const int anchor = 0;
  Dl_info module{};
  dladdr(&anchor, &module);
  return Installation::ofExecutable(
      resolvePath("../bin/cuspill", parentOf(resolvePath(module.dli_fname))));
}

/// A check is shown only the front end's options, and the compile command is in none of them.
Expected<TidyArguments> ownArguments() {
  const auto line = llvm::MemoryBuffer::getFileAsStream("/proc/self/cmdline");
  if (!line)
    return failure("cannot read clang-tidy's arguments: {0}", line.getError().message());
  const auto words = llvm::drop_begin(llvm::split((*line)->getBuffer().drop_back(), '\0'));
  return parseTidyArguments(Strings(words.begin(), words.end()));
}

Error findCompile(const std::optional<std::string> &origin, RunOptions &options) {
  auto arguments = ownArguments();
  if (!arguments)
    return arguments.takeError();
  options.addedFlags = arguments->extraFlags;
  if (origin || !arguments->flags) {
    options.database = origin.value_or(arguments->database);
    return Error::success();
  }
  auto flags = asNvccFlags(*arguments->flags);
  if (!flags)
    return flags.takeError();
  options.flags = std::move(*flags);
  return Error::success();
}

} // namespace

OptionValues defaultOptions() {
  OptionValues values{{"Measure", "false"}, {"Architectures", ""}, {"Nvcc", ""}};
  for (const auto &[name, threshold] : thresholdOptions)
    values[name] = "";
  return values;
}

Expected<RunOptions> runOptionsFor(const OptionValues &values,
                                   const std::optional<std::string> &origin) {
  RunOptions options{.installation = installation(), .cacheFolder = Cache::defaultFolder()};
  const std::string &measure = values.at("Measure");
  const auto wanted =
      measure == "0" || measure == "1" ? measure == "1" : llvm::yaml::parseBool(measure);
  if (!wanted)
    return failure("the option Measure is '{0}'; use true or false", measure);
  options.measure = *wanted;
  if (const std::string &names = values.at("Architectures"); !names.empty()) {
    auto archs = Arch::parseList(names);
    if (!archs)
      return failure("the option Architectures: {0}", llvm::toString(archs.takeError()));
    options.archs = std::move(*archs);
  }
  for (const StringRef nvcc : llvm::split(values.at("Nvcc"), ';'))
    if (!nvcc.trim().empty())
      options.nvccs.push_back(nvcc.trim().str());
  for (const auto &[name, threshold] : thresholdOptions)
    if (const std::string &text = values.at(name);
        !text.empty() &&
        !llvm::to_integer(text, options.thresholds.emplace_back(threshold, 0).second, 10))
      return failure("the option {0} is '{1}'; use a whole number", name, text);
  if (Error error = findCompile(origin, options))
    return error;
  return options;
}

} // namespace cuspill::tidy
