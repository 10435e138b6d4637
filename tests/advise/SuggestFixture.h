// The fixture for tests of `cuspill suggest`.
#pragma once

#include "tests/support/Oracle.h"
#include "tests/support/Snippets.h"

namespace cuspill::test {

using testing::StartsWith;

/// A kernel whose array is in local memory until it is indexed through selects.
constexpr const char *histogram =
    "__global__ void k(int *p) { int n[8] = {}; ++n[p[0] & 7]; p[1] = n[p[2] & 7]; }\n";

class SuggestFixture : public testing::Test {
protected:
  /// The whole JSON for the source, as k.cu.
  Json advice(StringRef source, const std::string &arguments = "--arch 90") const {
    sandbox.write("k.cu", source);
    const std::string files = sandbox.listing();
    const Result result = sandbox.cuspill("suggest k.cu --format json " + arguments);
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_EQ(sandbox.listing(), files);
    return result.json();
  }
  Json suggestions(StringRef source, const std::string &arguments = "--arch 90") const {
    return advice(source, arguments)["suggestions"];
  }

  /// The real `patch` takes it, and a plain nvcc then prints the promised figures.
  void expectFigures(const Json &patch, const std::string &arch, const Json &figures) const {
    sandbox.write("change.diff", patch.text());
    sandbox.shell("patch -p1 --binary < change.diff");
    EXPECT_THAT(ptxasRows(sandbox, "k.cu -arch=" + arch), Contains(rowOf(figures)));
    sandbox.shell("patch -R -p1 --binary < change.diff; rm change.diff");
  }
  void expectTrue(const Json &suggestion) const {
    expectFigures(suggestion["patch"], suggestion["arch"].text(), suggestion["after"]);
  }

  static Json titled(const Json &list, StringRef words) {
    for (const Json &suggestion : list.items())
      if (StringRef(suggestion["title"].text()).contains(words))
        return suggestion;
    throw std::runtime_error(formatted("no '{0}' among: {1}", words, listed(list.texts("title"))));
  }

  /// Each entry is a source and its flags.
  void writeDatabase(const Strings &entries) const {
    llvm::json::Array database;
    for (const StringRef entry : entries)
      database.push_back(llvm::json::Object{{"directory", sandbox.path()},
                                            {"file", entry.split(' ').first},
                                            {"command", "nvcc -c " + entry.str()}});
    sandbox.write("compile_commands.json",
                  formatted("{0}", llvm::json::Value(std::move(database))));
  }

  Sandbox sandbox;
};

} // namespace cuspill::test
