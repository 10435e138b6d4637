#include "tests/gate/Repository.h"

#include "project/Database.h"

namespace cuspill::test {

std::string kernel(StringRef name, StringRef size, StringRef prefix) {
  return formatted("{0} __global__ void __launch_bounds__(1024, 2) {1}(float *d, int n) {{\n"
                   "  churn<{2}>(d, n);\n}\n",
                   prefix, name, size);
}

std::string source(StringRef name, StringRef size, StringRef prefix) {
  return "#include \"churn.cuh\"\n" + kernel(name, size, prefix);
}

void Repository::SetUp() {
  sandbox.write(".gitignore", "build/\n");
  sandbox.write("churn.cuh", "#pragma once\n" + withChurn(""));
  sandbox.shell("git init -q -b main .");
}

void Repository::writeDatabase(const Strings &entries, StringRef folder) const {
  std::vector<DatabaseEntry> database;
  for (const std::string &entry : entries) {
    Strings words = wordsOf(entry);
    const std::string file = sandbox.path(std::exchange(words.front(), "nvcc"));
    llvm::append_values(words, "-arch=sm_90", "-c", file, "-o",
                        formatted("{0}.o", database.size()));
    database.push_back({sandbox.path(folder), file, words});
  }
  sandbox.write(joinPath(folder, databaseName), printDatabase(database));
}

void Repository::accept(StringRef arguments) const {
  sandbox.commit();
  const Result result =
      sandbox.cuspill(formatted("baseline -o ../kernels.yaml {0} {1}", options, arguments));
  ASSERT_EQ(result.status, 0) << result.err;
}

Result Repository::hook(StringRef arguments) const {
  sandbox.shell("git add -A");
  return sandbox.cuspill(formatted("hook --format json {0} {1}", options, arguments));
}

Result Repository::against(StringRef arguments) const {
  sandbox.shell("git add -A");
  return sandbox.check(formatted("--against HEAD {0} {1}", options, arguments));
}

Result Repository::baseline(StringRef arguments) const {
  sandbox.shell("git add -A");
  return sandbox.check(formatted("--baseline ../kernels.yaml {0} {1}", options, arguments));
}

std::vector<int> Repository::statuses(StringRef arguments) const {
  std::vector<int> all;
  for (const Result &result : {hook(arguments), against(arguments), baseline(arguments)}) {
    // A pass counts only if nothing was left out of the comparison.
    EXPECT_THAT(result.err, Not(HasSubstr("cannot")));
    all.push_back(result.status);
  }
  return all;
}

Strings Repository::changesIn(const Result &result) {
  Strings changes;
  for (const Json &change : result.json()["baseline"]["changes"].items())
    changes.push_back(change["status"].text() + " " + change["kernel"].text());
  return changes;
}

Strings Repository::omissionsIn(const Result &result) {
  Strings omissions;
  for (const Json &omission : result.json()["baseline"]["not_compared"].items())
    omissions.push_back(omission["reason"].text() + " " + omission["source"].text());
  return omissions;
}

} // namespace cuspill::test
