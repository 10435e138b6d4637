#include "project/CommandParser.h"
#include "project/NvccOptions.h"
#include "project/NvccQuoting.h"
#include "support/Files.h"

#include <llvm/ADT/StringExtras.h>

namespace cuspill {
namespace {

bool escalatesWarnings(StringRef flag) {
  return flag.starts_with("-Werror") || flag == "-pedantic-errors";
}

/// Host flags that write a file, or change what the output says about paths and messages.
bool hasSideEffect(StringRef flag) {
  return flag.starts_with("-M") || flag.starts_with("-save-temps") ||
         flag.starts_with("-ftime-trace") || flag.starts_with("-fdump-") ||
         flag.contains("-prefix-map=") || flag.starts_with("-fdiagnostics-");
}

class NvccParser {
public:
  NvccParser(const ArgumentLayer &layer, CompileCommand &command)
      : layer(layer), command(command) {}

  Expected<CodeRequest> parse() {
    if (Error error = parseWords(layer.arguments, 0))
      return error;
    if (arch == "all" || arch == "all-major" || arch == "native")
      code.archSet = arch;
    else if (!arch.empty())
      if (Error error = addCode(arch, gpuCodes))
        return error;
    return code;
  }

private:
  Error parseWords(const Strings &given, unsigned depth) {
    auto words = expandResponseFiles(given, layer, command, depth);
    if (!words)
      return words.takeError();
    for (size_t at = 0; at < words->size(); ++at) {
      const StringRef word = (*words)[at];
      auto [option, value] = matchNvccOption(word);
      if (option == nullptr) {
        if (word.starts_with("-") && !layer.removes(word))
          at += addUnknown(llvm::ArrayRef(*words).drop_front(at));
        continue; // anything else is an input file
      }
      if (option->arity != Arity::None && !value) {
        const bool followed = at + 1 < words->size();
        if (word == "-Werror" && (!followed || (*words)[at + 1].starts_with("-"))) {
          addHostFlags({word.str()});
          continue;
        }
        if (!followed)
          return failure("the nvcc option {0} needs a value", word);
        value = (*words)[++at];
      }
      if (!isRemoved(*option, value.value_or("")))
        if (Error error = apply(*option, value.value_or(""), depth))
          return error;
    }
    return Error::success();
  }

  bool isRemoved(const NvccOption &option, StringRef value) const {
    return llvm::any_of(std::array{option.longName, option.shortName}, [&](StringRef name) {
      return layer.removes(name) || layer.removes((name + "=" + value).str()) ||
             layer.removes((name + value).str());
    });
  }

  Error apply(const NvccOption &option, StringRef value, unsigned depth) {
    CodeOptions &options = command.options;
    switch (option.role) {
    case Role::Drop:
      return Error::success();
    case Role::Warning:
      command.warningArguments.push_back(spelling(option, value));
      return Error::success();
    case Role::Output:
      command.output = resolvePath(value, layer.folder);
      return Error::success();
    case Role::Toolchain:
      command.toolchainArguments.push_back(
          spelling(option, value.contains('/') ? resolveFolderOf(value, layer.folder) : value));
      return Error::success();
    case Role::OptionsFile:
      return addOptionsFiles(value, depth);
    case Role::Path:
      for (const std::string &path : pathsOf(value))
        addPath(command, option.clangFlag, path, layer.folder);
      return Error::success();
    case Role::HostFlags:
      addHostFlags(forwardedWords(value));
      return Error::success();
    case Role::GpuArchitecture:
      arch = value;
      return Error::success();
    case Role::GpuCode:
      llvm::append_range(gpuCodes, codeList(value));
      return Error::success();
    case Role::GenerateCode:
      return addGenerateCode(value);
    case Role::Lto:
      useLto();
      return Error::success();
    case Role::Relocatable:
      setRelocatable(value != "false");
      return Error::success();
    case Role::Macro:
      for (const std::string &definition : itemsOf(value))
        addMacro(command, option.clangFlag, definition);
      command.arguments.push_back(spelling(option, value));
      return Error::success();
    case Role::PtxasFlags:
      command.arguments.push_back(spelling(option, value));
      llvm::append_range(command.ptxasOptions, forwardedWords(value));
      return Error::success();
    case Role::MaxRegisters:
      command.arguments.push_back(spelling(option, value));
      command.ptxasOptions.push_back("-maxrregcount=" + value.str());
      return Error::success();
    case Role::FastMath:
      options.fastMath = true;
      break;
    case Role::FastCompile:
      options.ptxas.fastCompile = value != "0";
      break;
    case Role::PreciseDivision:
      options.preciseDivision = value != "false";
      break;
    case Role::PreciseSqrt:
      options.preciseSqrt = value != "false";
      break;
    case Role::FlushDenormals:
      options.flushesDenormals = value != "false";
      break;
    case Role::Contract:
      options.contracts = value != "false";
      break;
    case Role::Restrict:
      options.restrictsPointers = true;
      break;
    case Role::Debug:
    case Role::DeviceOptimisation:
      optimised |= option.role == Role::DeviceOptimisation;
      options.debug = !optimised;
      break;
    case Role::Pass:
    case Role::Code:
    case Role::Standard:
      break;
    }
    command.arguments.push_back(spelling(option, value));
    if (option.role != Role::Pass)
      command.codeFlags.push_back(command.arguments.back());
    if (!option.clangFlag.empty())
      command.languageFlags.push_back((option.clangFlag + value).str());
    return Error::success();
  }

  /// Some of nvcc's undocumented options have no long name, and it forwards only the short -Werror
  /// to the host compiler.
  static std::string spelling(const NvccOption &option, StringRef value) {
    const StringRef name = option.shortName.starts_with("-X") || option.role == Role::Warning
                               ? option.shortName
                               : option.longName;
    return option.arity == Arity::None ? name.str() : (name + "=" + value).str();
  }

  /// nvcc forwards an unknown option to the host compiler if it was told to, and else rejects it.
  size_t addUnknown(llvm::ArrayRef<std::string> words) {
    if (words.front().starts_with("-Wp,")) {
      addHostFlags({words.front()});
      return 0;
    }
    if (const size_t taken = takeHostFlag(words))
      return taken - 1;
    if (words.size() > 1 && llvm::is_contained({"--sysroot", "-isysroot", "--param", "-imacros",
                                                "-Xpreprocessor", "-Xassembler"},
                                               words[0])) {
      addHostFlags(words.take_front(2).vec());
      return 1;
    }
    command.arguments.push_back(words.front());
    return 0;
  }

  /// A flag and its value may come in two -Xcompiler options, so a flag that lacks its value waits.
  void addHostFlags(const Strings &given) {
    llvm::append_range(waiting, given);
    if (!waiting.empty() &&
        llvm::is_contained({"-isystem", "-iquote", "-idirafter", "-include", "-I", "-D", "-U",
                            "-MF", "-MT", "-MQ", "-Xpreprocessor"},
                           waiting.back()))
      return;
    const Strings flags = withPreprocessorFlagsInline(std::exchange(waiting, {}));
    for (size_t at = 0; at < flags.size();) {
      const size_t taken =
          layer.removes(flags[at]) ? 1 : takeHostFlag(llvm::ArrayRef(flags).drop_front(at));
      if (taken == 0)
        command.arguments.push_back(nvccHostFlag(flags[at]));
      at += std::max<size_t>(taken, 1);
    }
  }

  /// Returns the number of words consumed; zero if the flag must still be passed on.
  size_t takeHostFlag(llvm::ArrayRef<std::string> words) {
    const StringRef flag = words.front();
    for (const StringRef name :
         {"-isystem", "-iquote", "-idirafter", "-include", "-I", "-D", "-U"}) {
      const bool separate = flag == name;
      if (!flag.starts_with(name) || (separate && words.size() < 2))
        continue;
      const StringRef value = separate ? StringRef(words[1]) : flag.drop_front(name.size());
      if (name == "-D" || name == "-U") {
        addMacro(command, name, value);
        command.arguments.push_back(nvccHostFlag((name + value).str()));
      } else {
        addPath(command, name, value, layer.folder);
      }
      return separate ? 2 : 1;
    }
    if (escalatesWarnings(flag)) {
      command.warningArguments.push_back(nvccHostFlag(flag));
      return 1;
    }
    if (hasSideEffect(flag))
      return llvm::is_contained({"-MF", "-MT", "-MQ"}, flag) ? 2 : 1;
    if (isLanguageFlag(flag))
      command.languageFlags.push_back(flag.str());
    return 0;
  }

  Error addOptionsFiles(StringRef list, unsigned depth) {

    for (const std::string &path : pathsOf(list))
      if (Error error = parseWords({"@" + path}, depth + 1))
        return error;
    return Error::success();
  }

  static Strings codeList(StringRef list) {
    llvm::SmallVector<StringRef> codes;
    llvm::SplitString(list, codes, ",[]\"\\ ");
    return {codes.begin(), codes.end()};
  }

  /// arch=compute_90,code=[compute_90,sm_90]
  Error addGenerateCode(StringRef value) {
    std::string virtualArch;
    Strings codes;
    for (const std::string &item : codeList(value)) {
      StringRef rest = item;
      if (rest.consume_front("arch="))
        virtualArch = rest;
      else if (rest.consume_front("code="); !rest.empty())
        codes.push_back(rest.str());
    }
    if (virtualArch.empty() || codes.empty())
      return failure("-gencode needs arch=compute_NN,code=sm_NN, not '{0}'", value);
    return addCode(virtualArch, codes);
  }

  Error addCode(StringRef virtualArch, Strings codes) {
    auto ptx = Arch::parse(virtualArch);
    if (!ptx)
      return ptx.takeError();
    if (codes.empty() && virtualArch.starts_with("compute_"))
      code.embeddedPtx.push_back(*ptx);
    else if (codes.empty() && virtualArch.starts_with("lto_"))
      codes = {virtualArch.str(), ptx->virtualName()};
    else if (codes.empty())
      code.addNative(*ptx);
    for (const StringRef name : codes) {
      auto real = Arch::parse(name);
      if (!real)
        return real.takeError();
      if (name.starts_with("lto_"))
        useLto();
      if (name.starts_with("compute_"))
        code.embeddedPtx.push_back(*real);
      else
        code.targets.push_back({.arch = *real, .ptx = *ptx});
    }
    return Error::success();
  }

  void setRelocatable(bool relocatable) {
    const std::string flag = "--relocatable-device-code=true";
    command.options.relocatable = relocatable;
    for (Strings *flags : {&command.arguments, &command.codeFlags}) {
      llvm::erase(*flags, flag);
      if (relocatable)
        flags->push_back(flag);
    }
  }

  /// ptxas does not run before an LTO link, so measure a relocatable compile as the closest
  /// substitute.
  void useLto() {
    setRelocatable(true);
    command.options.lto = true;
    command.codeFlags.emplace_back("--dlink-time-opt");
  }

  const ArgumentLayer &layer;
  CompileCommand &command;
  CodeRequest code;
  std::string arch;
  Strings gpuCodes;
  Strings waiting;
  bool optimised = false;
};

} // namespace

Expected<CodeRequest> parseNvccArguments(const ArgumentLayer &layer, CompileCommand &command) {
  return NvccParser(layer, command).parse();
}

} // namespace cuspill
