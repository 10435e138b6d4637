#include "project/Database.h"

#include "project/CompilerScripts.h"
#include "project/ShellCommand.h"
#include "support/Cache.h"
#include "support/Files.h"
#include "support/Log.h"
#include "support/Parallel.h"
#include "support/PathResolver.h"
#include "support/Process.h"
#include "support/SourceSummary.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/JSON.h>

namespace cuspill {
namespace {

Expected<DatabaseEntry> readEntry(const llvm::json::Value &value, StringRef databaseFolder,
                                  PathResolver &resolver) {
  std::optional<std::string> command;
  std::optional<Strings> arguments;
  DatabaseEntry entry;
  llvm::json::Path::Root root("entry");
  llvm::json::ObjectMapper mapper(value, root);
  if (!mapper || !mapper.map("directory", entry.folder) || !mapper.map("file", entry.file) ||
      !mapper.map("command", command) || !mapper.map("arguments", arguments))
    return root.getError();
  if (!command && !arguments)
    return failure("it has neither 'command' nor 'arguments'");
  entry.arguments = arguments ? std::move(*arguments) : wordsOf(command.value_or(""));
  entry.folder = resolver.resolve(joinPath(databaseFolder, entry.folder)).path;
  entry.file = resolver.inResolvedFolder(joinPath(entry.folder, entry.file));
  return entry;
}

/// Keeps the CUDA compiles. bear also records nvcc's internal steps, and ninja lists every kind of
/// rule.
std::vector<DatabaseEntry> cudaEntries(std::vector<DatabaseEntry> all) {
  std::vector<DatabaseEntry> kept;
  std::vector<DatabaseEntry> others;
  kept.reserve(all.size());
  CompilerScripts scripts;
  for (DatabaseEntry &entry : all) {
    entry = compileStepOf(std::move(entry));
    if (const Dialect dialect = dialectOf(entry, scripts); dialect != Dialect::None)
      (dialect == Dialect::Cuda ? kept : others).push_back(std::move(entry));
  }
  llvm::StringSet<> covered;
  if (!others.empty())
    covered.insert_range(llvm::map_range(kept, std::mem_fn(&DatabaseEntry::file)));
  for (DatabaseEntry &entry : others)
    if (covered.insert(entry.file).second)
      kept.push_back(std::move(entry));
  return kept;
}

std::optional<std::string> originOf(llvm::ArrayRef<DatabaseEntry> entries) {
  const std::string definition = formatted("-D{0}=", originMacro);
  for (const DatabaseEntry &entry : entries)
    for (StringRef word : entry.arguments)
      if (word.consume_front(definition))
        return word.trim('"').str();
  return std::nullopt;
}

/// The text of each object in a JSON array. Empty if the text is anything else.
std::vector<StringRef> objectsIn(StringRef text) {
  std::vector<StringRef> objects;
  text = text.trim();
  if (!text.consume_front("[") || !text.consume_back("]"))
    return {};
  do {
    text = text.ltrim();
    size_t end = 0;
    bool quoted = false;
    for (int depth = 0; end < text.size() && (end == 0 || depth > 0); ++end)
      if (text[end] == '\\')
        ++end;
      else if (text[end] == '"')
        quoted = !quoted;
      else if (!quoted)
        depth += static_cast<int>(text[end] == '{') - static_cast<int>(text[end] == '}');
    objects.push_back(text.take_front(end));
    text = text.substr(end).ltrim();
  } while (text.consume_front(","));
  return text.empty() ? objects : std::vector<StringRef>();
}

/// llvm::json copies every element each time that an array grows, so this is several times faster
/// than parsing the whole. It gives nothing if an entry is damaged.
std::optional<std::vector<DatabaseEntry>> parseEachEntry(StringRef text,
                                                         const std::string &folder) {
  const std::vector<StringRef> objects = objectsIn(text);
  std::vector<DatabaseEntry> entries(objects.size());
  std::atomic<bool> sound = !objects.empty();
  forEachRangeInParallel(objects.size(), 0, [&](size_t first, size_t end) {
    PathResolver resolver;
    for (size_t at = first; at < end && sound; ++at) {
      auto value = llvm::json::parse(objects[at]);
      auto entry = valueOrLog(value ? readEntry(*value, folder, resolver) : value.takeError(),
                              "reading the whole database, to find the place");
      if (entry)
        entries[at] = std::move(*entry);
      else
        sound = false;
    }
  });
  return sound ? std::optional(std::move(entries)) : std::nullopt;
}

Expected<std::vector<DatabaseEntry>> parseDatabase(StringRef text, const std::string &path) {
  if (auto entries = parseEachEntry(text, parentOf(path)))
    return std::move(*entries);
  auto document = llvm::json::parse(text);
  if (!document)
    return failure("{0} is not valid JSON {1}; generate it again", path,
                   llvm::toString(document.takeError()));
  const llvm::json::Array *array = document->getAsArray();
  if (array == nullptr)
    return failure("{0} is not a compile database: expected a list of entries", path);
  std::vector<DatabaseEntry> entries;
  const std::string folder = parentOf(path);
  PathResolver resolver;
  for (const llvm::json::Value &value : *array) {
    auto entry = readEntry(value, folder, resolver);
    if (!entry)
      return failure("{0}: entry {1} is damaged: {2}; generate the database again", path,
                     entries.size() + 1, llvm::toString(entry.takeError()));
    entries.push_back(std::move(*entry));
  }
  return entries;
}

} // namespace

Expected<std::vector<DatabaseEntry>> readAllEntries(const std::string &path) {
  const std::string resolved = resolveFolderOf(path);
  const std::string file = isFolder(resolved) ? joinPath(resolved, databaseName) : resolved;
  if (exists(file)) {
    auto text = readText(file);
    if (!text)
      return text.takeError();
    return parseDatabase(*text, file);
  }
  if (const std::string ninjaFile = joinPath(resolved, "build.ninja"); exists(ninjaFile)) {
    auto output = runToSuccess({.arguments = {"ninja", "-t", "compdb"}, .folder = resolved});
    if (!output)
      return failure("cannot list the commands of {0}: {1}", ninjaFile,
                     llvm::toString(output.takeError()));
    return parseDatabase(output->out, ninjaFile);
  }
  if (!exists(resolved))
    return failure("the build folder {0} does not exist", path);
  return failure("{0} has no {1}; configure with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, or record the "
                 "build with bear",
                 path, databaseName);
}

Expected<std::vector<DatabaseEntry>> readDatabase(const std::string &path) {
  auto entries = readAllEntries(path);
  if (!entries)
    return entries;
  return cudaEntries(std::move(*entries));
}

Expected<std::vector<DatabaseEntry>> DatabaseCache::read(const std::string &path) {
  constexpr size_t mostKept = 8;
  const std::string resolved = resolveFolderOf(path);
  const std::string file = isFolder(resolved) ? joinPath(resolved, databaseName) : resolved;
  if (!exists(file)) // Ninja's commands come from many files, so they are listed each time.
    return readDatabase(path);
  auto text = readText(file);
  if (!text)
    return text.takeError();
  const std::string current = digest(*text);
  const std::scoped_lock lock(mutex);
  if (const auto known = byFile.find(file);
      known != byFile.end() && known->second.digest == current)
    return known->second.entries;
  const PhaseTimer timer("reading " + file);
  auto entries = parseDatabase(*text, file);
  if (!entries)
    return entries;
  if (byFile.size() >= mostKept)
    byFile.clear();
  return (byFile[file] = {current, cudaEntries(std::move(*entries))}).entries;
}

std::string untranslated(const std::string &path) {
  const std::string file = isFolder(path) ? joinPath(path, databaseName) : path;
  if (!StringRef(readIfPresent(file).value_or("")).contains(originMacro))
    return path;
  const auto entries =
      valueOrLog(readAllEntries(path), "cannot tell where a translated database came from");
  return entries ? originOf(*entries).value_or(path) : path;
}

std::string printDatabase(llvm::ArrayRef<DatabaseEntry> entries) {
  llvm::json::Array array;
  for (const DatabaseEntry &entry : entries)
    array.push_back(llvm::json::Object{
        {"directory", validUtf8(entry.folder)},
        {"file", validUtf8(entry.file)},
        {"arguments", llvm::json::Array(llvm::map_range(entry.arguments, validUtf8))}});
  return formatted("{0:2}\n", llvm::json::Value(std::move(array)));
}

std::optional<std::string> databaseIn(const std::string &folder) {
  for (const std::string &place : {folder, joinPath(folder, "build")})
    if (exists(joinPath(place, databaseName)))
      return joinPath(place, databaseName);
  std::optional<std::string> newest;
  int64_t newestTime = 0;
  std::error_code error; // Most folders have no build folder.
  for (llvm::sys::fs::directory_iterator entry(joinPath(folder, "build"), error), end;
       !error && entry != end; entry.increment(error))
    if (fileNameOf(entry->path()).starts_with("temp."))
      if (const int64_t time = changeTimeOf(joinPath(entry->path(), "build.ninja"));
          time > newestTime)
        std::tie(newest, newestTime) = std::pair(entry->path(), time);
  return newest;
}

} // namespace cuspill
