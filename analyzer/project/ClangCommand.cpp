#include "project/CommandParser.h"
#include "project/Recognition.h"
#include "support/Files.h"

#include <clang/Options/Options.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Option/OptTable.h>

namespace cuspill {
namespace {

namespace opt = llvm::opt;
using namespace clang::options;

bool isAny(const opt::Arg &arg, std::initializer_list<ID> ids) {
  return llvm::any_of(ids, [&](ID id) { return arg.getOption().matches(id); });
}

/// Options that choose a phase, write a file or are for the linker.
bool isDropped(const opt::Arg &arg) {
  const StringRef spelling = arg.getSpelling();
  return isAny(arg, {OPT_INPUT, OPT__DASH_DASH, OPT_Action_Group, OPT_M_Group, OPT_Link_Group,
                     OPT_x, OPT_g_Group, OPT_v, OPT_save_temps_EQ, OPT_save_stats_EQ,
                     OPT__serialize_diags, OPT_offload_host_only, OPT_offload_host_device,
                     OPT_offload_device_only, OPT_emit_llvm}) ||
         spelling.starts_with("-ftime-trace") || spelling.contains("-prefix-map") ||
         spelling.contains("optimization-record") || spelling.contains("color");
}

Error addArchitectures(const opt::Arg &arg, CodeRequest &code) {
  for (const StringRef value : arg.getValues()) {
    if (value == "native") {
      code.archSet = value;
      continue;
    }
    auto archs = Arch::parseList(value);
    if (!archs)
      return archs.takeError();
    for (const Arch &arch : *archs)
      code.addNative(arch);
  }
  return Error::success();
}

/// Returns whether the option affects device code generation.
bool noteCodeOption(const opt::Arg &arg, CodeOptions &options) {
  if (isAny(arg, {OPT_ffast_math, OPT_Ofast, OPT_fgpu_approx_transcendentals})) {
    options.fastMath = true;
    if (isAny(arg, {OPT_fgpu_approx_transcendentals}))
      options.preciseDivision = options.preciseSqrt = true;
  } else if (isAny(arg, {OPT_fgpu_rdc, OPT_fno_gpu_rdc})) {
    options.relocatable = isAny(arg, {OPT_fgpu_rdc});
  } else if (isAny(arg, {OPT_fgpu_flush_denormals_to_zero})) {
    options.flushesDenormals = true;
  } else if (isAny(arg, {OPT_ffp_contract})) {
    options.contracts = StringRef(arg.getValue()) != "off";
  } else if (!isAny(arg, {OPT_O_Group, OPT_std_EQ, OPT_mllvm, OPT_cuda_noopt_device_debug})) {
    return false;
  }
  return true;
}

void apply(const opt::Arg &arg, const Strings &words, StringRef folder, CompileCommand &command) {
  if (isAny(arg, {OPT_I, OPT_isystem, OPT_iquote, OPT_idirafter, OPT_include})) {
    addPath(command, arg.getOption().getUnaliasedOption().getPrefixedName(), arg.getValue(),
            folder);
    return;
  }
  if (isAny(arg, {OPT_cuda_path_EQ, OPT_ptxas_path_EQ, OPT_gcc_toolchain, OPT_gcc_install_dir_EQ,
                  OPT__sysroot_EQ, OPT_stdlib_EQ, OPT_target})) {
    llvm::append_range(command.toolchainArguments, words);
    return;
  }
  llvm::append_range(command.arguments, words);
  if (isAny(arg, {OPT_Xcuda_ptxas}))
    command.ptxasOptions.emplace_back(arg.getValue());
  if (isAny(arg, {OPT_D, OPT_U}))
    addMacro(command, isAny(arg, {OPT_D}) ? "-D" : "-U", arg.getValue());
  if (isLanguageFlag(words.front()))
    command.languageFlags.push_back(words.front());
  if (noteCodeOption(arg, command.options))
    command.codeFlags.push_back(llvm::join(words, " "));
}

/// Unlike nvcc, Clang optimises device code only when it is asked to.
bool isUnoptimised(const Strings &arguments) {
  StringRef level = "-O0";
  for (size_t at = 0; at < arguments.size(); ++at)
    if (forwardsNextWord(arguments[at]))
      ++at;
    else if (arguments[at].starts_with("-O"))
      level = arguments[at];
  return level == "-O0" || llvm::is_contained(arguments, "--cuda-noopt-device-debug");
}

/// Only the device side is compiled, so its flags apply to the whole command and the host's do not.
Strings deviceFlagsIn(const Strings &flags) {
  Strings kept;
  for (size_t at = 0; at < flags.size(); ++at)
    if (flags[at] == "-Xarch_host")
      ++at;
    else if (flags[at] != "-Xarch_device")
      kept.push_back(flags[at]);
  return withPreprocessorFlagsInline(kept);
}

void removeArchitectures(const opt::Arg &arg, CodeRequest &code) {
  for (const StringRef value : arg.getValues()) {
    const auto isNamed = [&](Arch arch) { return value == "all" || value == arch.name(); };
    llvm::erase_if(code.targets, [&](const Target &target) { return isNamed(target.arch); });
    llvm::erase_if(code.embeddedPtx, isNamed);
  }
}

} // namespace

Expected<CodeRequest> parseClangArguments(const ArgumentLayer &layer, CompileCommand &command) {
  auto expanded = expandResponseFiles(layer.arguments, layer, command);
  if (!expanded)
    return expanded.takeError();
  *expanded = deviceFlagsIn(*expanded);
  std::vector<const char *> pointers;
  for (const std::string &word : *expanded)
    pointers.push_back(word.c_str());
  unsigned missingAt = 0;
  unsigned missing = 0;
  const opt::InputArgList args = clang::getDriverOptTable().ParseArgs(pointers, missingAt, missing,
                                                                      opt::Visibility(ClangOption));
  if (missing != 0)
    return failure("the Clang option {0} needs a value", (*expanded)[missingAt]);

  CodeRequest code;
  for (const opt::Arg *arg : args) {
    opt::ArgStringList rendered;
    arg->render(args, rendered);
    const Strings words(rendered.begin(), rendered.end());
    if (isDropped(*arg) || layer.removes((*expanded)[arg->getIndex()]))
      continue;
    if (isAny(*arg, {OPT_W_Group, OPT_w, OPT_pedantic_errors}))
      llvm::append_range(command.warningArguments, words);
    else if (isAny(*arg, {OPT_o}))
      command.output = resolvePath(arg->getValue(), layer.folder);
    else if (isAny(*arg, {OPT_no_offload_arch_EQ}))
      removeArchitectures(*arg, code);
    else if (!isAny(*arg, {OPT_offload_arch_EQ}))
      apply(*arg, words, layer.folder, command);
    else if (Error error = addArchitectures(*arg, code))
      return error;
  }
  command.options.debug = isUnoptimised(command.arguments);
  return code;
}

} // namespace cuspill
