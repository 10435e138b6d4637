// The rules of docs/architecture.md that neither the compiler nor the linker enforces.

#include "support/FileKinds.h"
#include "support/SourceSummary.h"
#include "tests/support/Sandbox.h"

#include <llvm/Support/Regex.h>

#include <set>

namespace cuspill::test {

namespace {

/// From each component to those that it may include, as analyzer/CMakeLists.txt declares them.
using Table = std::map<std::string, std::set<std::string>>;

Table declaredTable() {
  Table table;
  for (const StringRef row : llvm::split(CUSPILL_COMPONENTS, ',')) {
    const Strings words = wordsOf(row);
    table[words.front()] = {words.begin(), words.end()};
  }
  return table;
}

/// The product's sources by the path with which they are included, such as "gpu/Occupancy.h".
const std::map<std::string, std::string> &sources() {
  static const auto all = [] {
    std::map<std::string, std::string> texts;
    const auto isCode = [](StringRef path) {
      return (path.ends_with(".h") || path.ends_with(".cpp")) && !path.contains("/frontend/shims/");
    };
    for (const auto &[folder, base] : {std::pair("analyzer", "analyzer"), std::pair("checks", ".")})
      for (const std::string &file : filesUnder(sourcePath(folder), isCode).files)
        texts[relativeTo(resolvePath(file), resolvePath(sourcePath(base)))] = must(readText(file));
    return texts;
  }();
  return all;
}

Strings forbiddenIncludes(const Table &table, StringRef file, StringRef text) {
  const auto row = table.find(file.split('/').first.str());
  Strings forbidden;
  for (const IncludeLine &include : includeLinesIn(text))
    if (const auto [component, rest] = StringRef(include.name).split('/');
        (include.quoted ? !rest.empty() : table.contains(component.str())) &&
        (row == table.end() || !row->second.contains(component.str())))
      forbidden.push_back(include.name);
  return forbidden;
}

TEST(Structure, EachComponentIncludesOnlyWhatTheTableAllows) {
  const Table table = declaredTable();
  ASSERT_THAT(sources(), SizeIs(testing::Gt(200)));
  for (const auto &[file, text] : sources())
    EXPECT_THAT(forbiddenIncludes(table, file, text), IsEmpty()) << file;
}

TEST(Structure, AForbiddenIncludeIsFoundHoweverItIsSpelt) {
  EXPECT_THAT(
      forbiddenIncludes(
          declaredTable(), "report/Text.cpp",
          "#include \"gpu/Occupancy.h\"\n#include \"engine/Plan.h\"\n#include "
          "<vcs/Git.h>\n#include \"../compile/Compile.h\"\n#include <llvm/Support/JSON.h>\n"),
      ElementsAre("engine/Plan.h", "vcs/Git.h", "../compile/Compile.h"));
}

TEST(Structure, TheTableHasNoCycle) {
  Table rest = declaredTable();
  const auto isLeaf = [&](const auto &row) {
    return llvm::none_of(row.second, [&](const std::string &used) {
      return used != row.first && rest.contains(used);
    });
  };
  for (auto leaf = llvm::find_if(rest, isLeaf); leaf != rest.end();
       leaf = llvm::find_if(rest, isLeaf))
    rest.erase(leaf);
  EXPECT_THAT(rest, IsEmpty());
}

TEST(Structure, EachHeaderOpensWithWhatItIsFor) {
  for (const auto &[file, text] : sources())
    EXPECT_TRUE(!file.ends_with(".h") || text.starts_with("// ")) << file;
}

// The linker would silently give both types one destructor.
TEST(Structure, NoTwoHeadersDefineTheSameType) {
  const llvm::Regex definition("^(struct|class|enum class) ([A-Za-z]+) (:|\\{|final)");
  std::map<std::string, Strings> definers;
  for (const auto &[file, text] : sources()) {
    StringRef scope;
    for (const StringRef line : linesOf(file.ends_with(".h") ? StringRef(text) : "")) {
      scope = line.starts_with("namespace ") ? line : scope;
      if (llvm::SmallVector<StringRef> match; definition.match(line, &match))
        definers[(scope + match[2]).str()].push_back(file);
    }
  }
  ASSERT_THAT(definers, SizeIs(testing::Gt(100)));
  for (const auto &[type, files] : definers)
    EXPECT_THAT(files, SizeIs(1)) << type;
}

// Files.cpp has the one exception: readIfPresent() does not log that a file is absent.
TEST(Structure, NoErrorIsDroppedUnlogged) {
  for (const auto &[file, text] : sources())
    for (const StringRef drop : {"expectedToOptional", "expectedToStdOptional", "consumeError",
                                 "errorToBool", "std::ignore"})
      EXPECT_EQ(StringRef(text).count(drop),
                file == "support/Files.cpp" && drop == "consumeError" ? 1 : 0)
          << file << " has " << drop.str();
}

} // namespace

} // namespace cuspill::test
