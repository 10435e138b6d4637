#include "timing/SuggestionsFile.h"

#include "support/ParseJson.h"
#include "timing/UnifiedDiff.h"

#include <set>

namespace cuspill {
namespace {

namespace json = llvm::json;

std::string textOf(const json::Object &object, StringRef key) {
  return object.getString(key).value_or("").str();
}

template <class Object> std::vector<Object *> objectsOf(Object &object, StringRef key) {
  std::vector<Object *> objects;
  if (auto *array = object.getArray(key))
    for (auto &element : *array)
      if (Object *found = element.getAsObject())
        objects.push_back(found);
  return objects;
}

Strings textsOf(const json::Object &object, StringRef key) {
  Strings texts;
  if (const json::Array *array = object.getArray(key))
    for (const json::Value &element : *array)
      if (const auto text = element.getAsString())
        texts.push_back(text->str());
  return texts;
}

unsigned registersOf(const json::Object &target, StringRef side) {
  const json::Object *figures = target.getObject(side);
  return figures ? static_cast<unsigned>(figures->getInteger("registers").value_or(0)) : 0;
}

} // namespace

Error SuggestionsFile::add(json::Object &object, const json::Object &owner) {
  TimedChange change{textOf(object, "title"), textOf(object, "patch"), textsOf(object, "flags"),
                     textOf(owner, owner.get("source") ? "source" : "file")};
  for (const json::Object *kernel : objectsOf(std::as_const(object), "changed_kernels"))
    change.kernels.push_back({textOf(*kernel, "name"), textOf(*kernel, "signature"),
                              textOf(*kernel, "signature_after")});
  if (change.kernels.empty()) // An earlier release gives only names.
    for (std::string &name : textsOf(object, "kernels"))
      change.kernels.push_back({std::move(name)});
  if (change.kernels.empty() && !textOf(owner, "kernel").empty())
    change.kernels.push_back({textOf(owner, "kernel")});
  if (change.kernels.empty())
    return failure("suggestion {0} names no kernel", changes.size() + 1);
  for (const json::Object *target : objectsOf(std::as_const(object), "targets"))
    change.registers.emplace_back(registersOf(*target, "before"), registersOf(*target, "after"));
  changes.push_back(std::move(change));
  objects.push_back(&object);
  return Error::success();
}

Expected<SuggestionsFile> SuggestionsFile::read(const std::string &path) {
  auto text = readText(path);
  if (!text)
    return text.takeError();
  const auto wrong = [&](const std::string &reason) {
    return failure("{0} is not the output of 'cuspill suggest --format json': {1}", path, reason);
  };
  auto parsed = parseJson(*text);
  if (!parsed)
    return wrong(llvm::toString(parsed.takeError()));
  SuggestionsFile file;
  file.document = std::make_unique<json::Value>(std::move(*parsed));
  json::Object *top = file.document->getAsObject();
  if (top == nullptr || top->getArray("suggestions") == nullptr)
    return wrong("it has no list of suggestions");
  if (top->getInteger("version") != 1)
    return wrong("its version is not 1");
  const std::vector<json::Object *> suggestions = objectsOf(*top, "suggestions");
  if (suggestions.size() != top->getArray("suggestions")->size())
    return wrong("a suggestion is not an object");
  for (json::Object *suggestion : suggestions)
    if (Error error = file.add(*suggestion, *suggestion))
      return wrong(llvm::toString(std::move(error)));

  std::set<std::string> patches{""}; // The targets of a kernel have many points in common.
  for (json::Object *sweep : objectsOf(*top, suggestions.empty() ? "sweeps" : ""))
    for (json::Object *point : objectsOf(*sweep, "points"))
      if (point->getBoolean("unbeaten") == true && point->getBoolean("current") != true &&
          patches.insert(textOf(*point, "patch")).second)
        if (Error error = file.add(*point, *sweep))
          return wrong(llvm::toString(std::move(error)));
  return file;
}

Expected<std::string> SuggestionsFile::rootFrom(const std::string &folder) const {
  auto files = hunksByFile(changes.front().patch);
  if (!files)
    return files.takeError();
  const std::string &file = files->empty() ? changes.front().source : files->begin()->first;
  if (auto root = findFolderUpward(folder, file))
    return std::move(*root);
  return failure("there is no {0} in this folder or above it; run cuspill-time in the project that "
                 "the suggestions are for",
                 file);
}

void SuggestionsFile::printText(llvm::ArrayRef<Timing> timings, llvm::raw_ostream &out) const {
  std::string last;
  for (const auto [at, change, timing] : llvm::enumerate(changes, timings)) {
    const std::string label =
        objects[at]->getString("label").value_or(change.kernels.front().name).str();
    if (std::exchange(last, label) != label)
      out << printable(formatted("{0}Changes for '{1}'\n", at == 0 ? "" : "\n", label));
    const auto number = objects[at]->getInteger("number");
    out << printable(formatted("{0} {1}\n   {2}\n", number ? formatted("{0}.", *number) : "- ",
                               change.title, replaceAll(timing.summary(), "\n", "\n   ")));
  }
  if (changes.empty())
    out << "There is no suggestion to time.\n";
}

void SuggestionsFile::printJson(llvm::ArrayRef<Timing> timings, llvm::raw_ostream &out) {
  for (const auto [object, timing] : llvm::zip_equal(objects, timings))
    (*object)["time"] = timing.toJson();
  out << llvm::formatv("{0:2}\n", *document);
}

} // namespace cuspill
