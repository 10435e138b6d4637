#include "command/NvccQuoting.h"

#include "support/Files.h"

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
  // To a shell, a backslash before a line end joins two lines.
  const std::string word =
      replaceAll(withBackslashes(flag, " \t\r!\"#$&'()*;<>?[\\]^`{|}~"), "\n", "'\n'");
  return "-Xcompiler=" + withBackslashes(word, "\\\",");
}

Strings nvccPathArguments(llvm::ArrayRef<PathOption> paths) {
  // nvcc's own options garble or run these. If one path goes past them, all do, to keep their
  // order.
  const bool direct = llvm::none_of(paths, [](const PathOption &option) {
    return option.path.find_first_of("'\",\\`") != std::string::npos;
  });
  Strings arguments;
  if (!direct) // as nvcc puts it before any other
    arguments.push_back(nvccHostFlag("-includecuda_runtime.h"));
  for (const auto &[flag, path] : paths)
    arguments.push_back(direct && flag != "-iquote" && flag != "-idirafter"
                            ? formatted("{0}={1}", flag, path)
                            : nvccHostFlag(flag + path));
  return arguments;
}

Expected<std::string> nvccSourceArgument(StringRef file) {
  if (StringRef(fileNameOf(file)).contains('"'))
    return failure("nvcc cannot compile a file with '\"' in its name; rename it");
  return withBackslashes(file, "\\$`"); // nvcc puts it between double quotes
}

} // namespace cuspill
