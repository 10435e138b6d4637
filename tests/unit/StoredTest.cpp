// The files that release 0.1.0 wrote must load whole.

#include "baseline/BaselineFile.h"
#include "commands/Commands.h"
#include "report/ShardFile.h"
#include "report/ShardSchema.h"
#include "tests/support/Sandbox.h"

namespace cuspill::test {
namespace {

namespace json = llvm::json;

std::string stored(StringRef name) { return sourcePath("tests/stored/0.1.0/" + name.str()); }

json::Value stateIn(StringRef shard) {
  return *must(json::parse(must(readText(stored(shard)))))
              .getAsObject()
              ->getObject("shard")
              ->get("state");
}

/// Calls the function with each object in the value. It may change the object for a while.
void forEachObject(json::Value &value, llvm::function_ref<void(json::Object &)> visit) {
  if (json::Array *array = value.getAsArray())
    for (json::Value &element : *array)
      forEachObject(element, visit);
  if (json::Object *object = value.getAsObject()) {
    visit(*object);
    for (auto &member : *object)
      forEachObject(member.second, visit);
  }
}

const Format *jsonFormat() {
  return llvm::find_if(formats(), [](const Format &format) { return format.name == "json"; });
}

std::string merged(const Strings &shards, const Sandbox &sandbox) {
  const Invocation invocation{.request = {{.paths = shards}},
                              .output = {{jsonFormat(), sandbox.path("merged.json")}}};
  EXPECT_EQ(runMerge(Context({}), invocation), Trouble); // One of its sources did not compile.
  return sandbox.read("merged.json");
}

TEST(Stored, ABaselineIsWrittenBackWithOnlyItsVersionChanged) {
  EXPECT_EQ(printBaseline(must(readBaseline(stored("baseline.yaml")))),
            replaceAll(must(readText(stored("baseline.yaml"))), "version: 1", "version: 2"));
}

TEST(Stored, AShardsStateIsWrittenBackWithEveryValue) {
  for (const StringRef shard : {"shard-1.json", "shard-2.json"})
    EXPECT_EQ(formatted("{0:2}", encode(must(decodeReport(stateIn(shard))))),
              formatted("{0:2}", stateIn(shard)));
}

/// The value with only the keys that `model` has, since later releases add fields.
json::Value withKeysOf(const json::Value &model, json::Value value) {
  if (json::Array *array = value.getAsArray(); array != nullptr && model.getAsArray() != nullptr)
    for (auto [element, like] : llvm::zip(*array, *model.getAsArray()))
      element = withKeysOf(like, std::move(element));
  if (value.getAsObject() == nullptr || model.getAsObject() == nullptr)
    return value;
  json::Object kept;
  for (auto &[key, member] : *value.getAsObject())
    if (const json::Value *like = model.getAsObject()->get(key))
      kept[key] = withKeysOf(*like, std::move(member));
  return kept;
}

/// Releases differ in how they rank findings.
json::Value withSortedFindings(StringRef text) {
  json::Value result = must(json::parse(text));
  std::ranges::sort(
      *result.getAsObject()->getArray("findings"), {},
      [](const json::Value &finding) { return finding.getAsObject()->getString("message"); });
  return result;
}

TEST(Stored, TheShardsMergeToTheJsonResultOfTheWholeRun) {
  const json::Value whole = withSortedFindings(must(readText(stored("result.json"))));
  const json::Value now =
      withSortedFindings(merged({stored("shard-1.json"), stored("shard-2.json")}, Sandbox()));
  EXPECT_EQ(formatted("{0:2}", withKeysOf(whole, now)), formatted("{0:2}", whole));
}

TEST(Stored, AKeyThatIsMissingIsAnErrorThatNamesIt) {
  std::set<Strings> shapes;
  for (const StringRef shard : {"shard-1.json", "shard-2.json"}) {
    json::Value state = stateIn(shard);
    forEachObject(state, [&](json::Object &object) {
      Strings keys;
      for (const auto &member : object)
        keys.push_back(member.first.str());
      llvm::sort(keys);
      if (!shapes.insert(keys).second)
        return;
      for (const std::string &key : keys) {
        json::Value value = std::move(object[key]);
        object.erase(key);
        EXPECT_THAT(errorOf(decodeReport(state)),
                    AllOf(HasSubstr("missing value"), testing::EndsWith("." + key)));
        object[key] = std::move(value);
      }
    });
  }
  EXPECT_EQ(shapes.size(), 30U); // The two files have every type of the schema.
}

TEST(Stored, AnOverloadKeepsItsOwnFindingsAndChanges) {
  const auto expectOfTheSecond = [](const Report &report) {
    ASSERT_THAT(report.shard->findings, Not(IsEmpty()));
    for (const Finding &finding : report.shard->findings)
      EXPECT_EQ(finding.kernels.front().signature, "twin(float*, long)") << finding.message;
    EXPECT_EQ(report.baseline->changes.front().kernel.signature, "twin(float*, long)");
  };
  Report report = must(readShard(stored("shard-1.json")));
  expectOfTheSecond(report);

  // A new file says which overload it means, even if nothing else would tell them apart.
  for (Kernel &kernel : report.shard->kernels)
    kernel = {kernel.id, {"a.cu", 2, 1}, {}, {}, {}, report.shard->kernels.back().targets};
  std::string text;
  llvm::raw_string_ostream out(text);
  jsonFormat()->print(report, out);
  const Sandbox sandbox;
  sandbox.write("again.json", text);
  expectOfTheSecond(must(readShard(sandbox.path("again.json"))));
}

} // namespace
} // namespace cuspill::test
