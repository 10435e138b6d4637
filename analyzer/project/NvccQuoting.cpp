#include "project/NvccQuoting.h"

#include <llvm/ADT/StringExtras.h>

namespace cuspill {
namespace {

Strings splitList(StringRef list, StringRef escape) {
  Strings items(1);
  bool quoted = false;
  for (size_t at = 0; at < list.size(); ++at) {
    if (list.substr(at).starts_with(escape) && at + 1 < list.size()) {
      items.back() += list[++at];
    } else if (list[at] == ',' && !quoted) {
      items.emplace_back();
    } else {
      quoted ^= list[at] == '"';
      items.back() += list[at];
    }
  }
  llvm::erase(items, "");
  return items;
}

std::string withBackslashes(StringRef text, StringRef special) {
  std::string escaped;
  for (const char c : text)
    escaped += special.contains(c) ? std::string{'\\', c} : std::string{c};
  return escaped;
}

} // namespace

Strings itemsOf(StringRef list) { return splitList(list, "\\"); }

Strings pathsOf(StringRef list) {
  Strings paths = splitList(list, "\\,");
  for (std::string &path : paths)
    path = StringRef(path).trim('"').str();
  return paths;
}

Strings forwardedWords(StringRef list) { return wordsOf(llvm::join(itemsOf(list), " ")); }

std::string nvccHostFlag(StringRef flag) {
  std::string word = withBackslashes(flag, "!\"#$&'()*;<>?[\\]^`{|}~");
  // Whitespace needs quotes, not a backslash: nvcc trims each item, and the shell joins lines.
  for (const std::string blank : {" ", "\t", "\r", "\n"})
    word = replaceAll(word, blank, formatted("'{0}'", blank));
  return "-Xcompiler=" + withBackslashes(word, "\\\",[]"); // CUDA 12.0 pairs the brackets
}

Strings nvccPathArguments(llvm::ArrayRef<PathOption> paths) {
  // nvcc's own path options corrupt or execute these characters. If one path must bypass those
  // options, all do, to keep their order.
  const bool direct = llvm::none_of(paths, [](const PathOption &option) {
    return option.path.find_first_of("'\",\\`[]") != std::string::npos;
  });
  Strings arguments;
  if (!direct) // as nvcc puts it before any other
    arguments.push_back(nvccHostFlag("-includecuda_runtime.h"));
  for (const auto &[flag, path, spelling] : paths)
    arguments.push_back(direct && flag != "-iquote" && flag != "-idirafter"
                            ? formatted("{0}={1}", flag, path)
                            : nvccHostFlag(flag + path));
  return arguments;
}

Expected<std::string> nvccSourceArgument(StringRef file) {
  // A double quote in the file name breaks nvcc's shell command, and one anywhere in the path
  // breaks ptxas's line table.
  if (file.contains('"'))
    return failure("nvcc cannot take a path with a double quote in it; rename the file or folder");
  return withBackslashes(file, "\\$`"); // nvcc puts it between double quotes
}

} // namespace cuspill
