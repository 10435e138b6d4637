#include "project/CompileCommand.h"

#include "project/CommandParser.h"
#include "project/Recognition.h"
#include "project/ShellCommand.h"
#include "support/Files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace cuspill {
namespace {

Error addLayer(const ArgumentLayer &layer, llvm::ArrayRef<Arch> archs, CompileCommand &command) {
  auto code = command.kind == Compiler::Nvcc ? parseNvccArguments(layer, command)
                                             : parseClangArguments(layer, command);
  if (!code)
    return code.takeError();
  if (!archs.empty())
    *code = {};
  for (const Arch &arch : archs)
    code->addNative(arch);
  if (!code->empty())
    command.code = *code;
  return Error::success();
}

/// Notes the options that change the cap. A value that is no number is left for ptxas to reject.
void notePtxasLimits(const Strings &options, PtxasLimits &limits) {
  for (size_t at = 0; at < options.size(); ++at) {
    const auto [name, joined] = StringRef(options[at]).ltrim('-').split('=');
    const StringRef value = joined.empty() && at + 1 < options.size() ? options[at + 1] : joined;
    if (name == "maxntid") {
      limits.maxThreads = 1;
      for (const StringRef dimension : llvm::split(value, ','))
        if (unsigned size = 0; llvm::to_integer(dimension, size, 10))
          limits.maxThreads *= size;
    } else if (name == "minnctapersm") {
      llvm::to_integer(value, limits.minBlocks, 10);
    } else if (name == "override-directive-values") {
      limits.overrideAttributes = true;
    } else if (name == "Ofc" || name == "Ofast-compile") {
      limits.fastCompile = value != "0";
    }
  }
}

/// Records the ptxas options that affect code generation, including any register limit.
Error addPtxasOptions(CompileCommand &command, const Strings &options) {
  notePtxasLimits(options, command.options.ptxas);
  for (size_t at = 0; at < options.size(); ++at) {
    const auto [name, joined] = StringRef(options[at]).ltrim('-').split('=');
    if (name == "maxrregcount") {
      auto registers =
          parseRegisterLimit(joined.empty() && at + 1 < options.size() ? options[++at] : joined);
      if (!registers)
        return registers.takeError();
      command.options.maxRegisters = *registers;
      command.codeFlags.push_back(formatted("--maxrregcount={0}", *registers));
    } else if (name != "v" && name != "verbose" && name != "w" && name != "Werror" &&
               !name.contains("warn") && !name.starts_with("suppress")) {
      command.codeFlags.push_back("-Xptxas=" + options[at]);
    }
  }
  return Error::success();
}

Error readPtxasOptions(const ReadOptionsFile &read, CompileCommand &command) {
  Strings files;
  Strings options = withoutOptionsFiles(command.ptxasOptions, files);
  for (size_t at = 0; at < files.size(); ++at) {
    auto words =
        expandResponseFiles({"@" + files[at]}, {{}, command.folder, {}, read}, command, at);
    if (!words)
      return words.takeError();
    llvm::append_range(command.ptxasFileOptions, withoutOptionsFiles(*words, files));
  }
  llvm::append_range(options, command.ptxasFileOptions);
  return addPtxasOptions(command, options);
}

/// An empty element stands for the compiler's working folder.
void addEnvironmentPaths(llvm::ArrayRef<std::string> wordsBefore, CompileCommand &command) {
  for (const char *variable : includePathVariables)
    if (const std::string folders = variableFor(wordsBefore, variable); !folders.empty())
      for (const StringRef folder : llvm::split(folders, ':'))
        addPath(command, variable, folder.empty() ? "." : folder, command.folder);
}

} // namespace

void CodeRequest::addNative(Arch arch) {
  targets.push_back({.arch = arch, .ptx = arch});
  embeddedPtx.push_back(arch);
  if (arch.suffix != 0)
    impliedPtx.push_back({arch.number});
}

Expected<CompileCommand> parseCommand(const DatabaseEntry &entry, llvm::ArrayRef<ExtraFlags> extra,
                                      const Strings &removed, const ReadOptionsFile &read) {
  const DatabaseEntry step = compileStepOf(entry);
  const auto [driver, before, words] = findCompiler(step.arguments);
  const bool nvcc = driver == DriverKind::Nvcc || step.standsForNvcc;
  if (!nvcc && (driver != DriverKind::Clang || dialectOf(step) == Dialect::Other))
    return failure(
        "it is built with '{0}', which is neither nvcc nor Clang compiling CUDA; exclude "
        "it in .cuspill.yaml, or check it without -p, with its flags after --",
        words.empty() ? "" : words.front());
  CompileCommand command{.kind = nvcc ? Compiler::Nvcc : Compiler::Clang,
                         .compiler = words.front(),
                         .folder = step.folder,
                         .file = step.file};
  if (StringRef(command.compiler).contains('/'))
    command.compiler = resolveFolderOf(command.compiler, step.folder);

  ArgumentLayer own{{}, step.folder, removed, read};
  if (nvcc) {
    own.arguments = wordsOf(variableFor(before, "NVCC_PREPEND_FLAGS"));
    // nvcc reads this process's NVCC_CCBIN itself, but not one that the command sets.
    if (const std::string host = variableFor(before, "NVCC_CCBIN");
        host != variableFor({}, "NVCC_CCBIN"))
      own.arguments.insert(own.arguments.begin(), {"-ccbin", host});
  }
  llvm::append_range(own.arguments, words.drop_front());
  if (nvcc)
    llvm::append_range(own.arguments, wordsOf(variableFor(before, "NVCC_APPEND_FLAGS")));
  if (Error error = addLayer(own, {}, command))
    return error;
  for (const ExtraFlags &flags : extra)
    if (Error error = addLayer({flags.flags, flags.folder, {}, read}, flags.archs, command))
      return error;
  if (Error error = readPtxasOptions(read, command))
    return error;
  addEnvironmentPaths(before, command);
  llvm::sort(command.codeFlags);
  command.codeFlags.erase(llvm::unique(command.codeFlags), command.codeFlags.end());
  return command;
}

bool ArgumentLayer::removes(StringRef spelling) const {
  return llvm::any_of(removed,
                      [&](StringRef pattern) { return matchesWildcard(pattern, spelling); });
}

Strings withoutOptionsFiles(llvm::ArrayRef<std::string> ptxasOptions, Strings &files) {
  Strings others;
  for (size_t at = 0; at < ptxasOptions.size(); ++at) {
    auto [name, list] = StringRef(ptxasOptions[at]).split('=');
    if (name != "--options-file" && name != "-optf") {
      others.push_back(ptxasOptions[at]);
      continue;
    }
    if (list.empty() && at + 1 < ptxasOptions.size())
      list = ptxasOptions[++at];
    for (const StringRef file : llvm::split(list, ','))
      files.push_back(file.str());
  }
  return others;
}

Expected<Strings> expandResponseFiles(const Strings &arguments, const ArgumentLayer &layer,
                                      CompileCommand &command, unsigned depth) {
  Strings words;
  for (const std::string &argument : arguments) {
    if (!argument.starts_with("@")) {
      words.push_back(argument);
      continue;
    }
    const std::string path = joinPath(layer.folder, argument.substr(1));
    if (depth >= deepestOptionsFile)
      return failure("options files are nested more than {0} deep at {1}; does one include itself?",
                     deepestOptionsFile, argument.substr(1));
    const auto bytes = layer.read(path);
    if (!bytes)
      return failure("the options file {0} does not exist; configure the build again", path);
    command.optionsFiles.push_back(path);
    StringRef text = *bytes;
    text.consume_front(byteOrderMark);
    auto inner = expandResponseFiles(wordsOf(text), layer, command, depth + 1);
    if (!inner)
      return inner;
    llvm::append_range(words, *inner);
  }
  return words;
}

void addPath(CompileCommand &command, StringRef flag, StringRef path, StringRef folder) {
  const std::string resolved = resolveFolderOf(path, folder);
  const bool searched = flag == "-include" && !exists(resolved); // found on the include path
  command.paths.push_back({flag.str(), searched ? path.str() : resolved,
                           searched ? path.str() : joinPath(folder, path)});
}

void addMacro(CompileCommand &command, StringRef flag, StringRef definition) {
  command.languageFlags.push_back((flag + definition).str());
  // Strings hold paths, versions and commit ids, which differ between builds of the same code.
  if (definition.find_first_of("\"/") == StringRef::npos)
    command.codeFlags.push_back(command.languageFlags.back());
}

Expected<unsigned> parseRegisterLimit(StringRef value) {
  unsigned registers = value == "archmin" ? 1 : 0;
  if (value != "archmin" && value != "archmax" && !llvm::to_integer(value, registers, 10))
    return failure("-maxrregcount needs a number, not '{0}'", value);
  return registers;
}

Strings withPreprocessorFlagsInline(const Strings &flags) {
  Strings result;
  for (size_t at = 0; at < flags.size(); ++at) {
    StringRef flag = flags[at];
    const bool isValue = at > 0 && forwardsNextWord(flags[at - 1]);
    if (!isValue && flag == "-Xpreprocessor" && at + 1 < flags.size()) {
      result.push_back(flags[++at]);
    } else if (!isValue && flag.consume_front("-Wp,")) {
      llvm::SmallVector<StringRef> items;
      flag.split(items, ',');
      for (size_t item = 0; item < items.size(); ++item)
        if (items[item] == "-MD" || items[item] == "-MMD")
          ++item; // Here, unlike for the driver, a file follows.
        else
          result.push_back(items[item].str());
    } else {
      result.push_back(flags[at]);
    }
  }
  return result;
}

bool isLanguageFlag(StringRef flag) {
  static const llvm::Regex flags(
      "^(-std=.*|-pthread|-f(no-)?(exceptions|rtti|char8_t|(un)?signed-char|short-enums|"
      "short-wchar|strict-aliasing|wrapv|ms-extensions)|-f(template|constexpr)-depth=.*)$");
  return flags.match(flag);
}

} // namespace cuspill
