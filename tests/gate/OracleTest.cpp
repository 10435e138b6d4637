// Random edits in random layouts: the hook, --against and --baseline must all agree with plain
// nvcc.

#include "tests/support/Oracle.h"
#include "tests/gate/Repository.h"

#include <llvm/ADT/StringExtras.h>

#include <random>

namespace cuspill::test {

namespace {

/// How a.cu reaches the header that has the sizes.
enum class Layout : uint8_t {
  Beside,
  IncludePath,
  LinkInBuild,
  AbsoluteInclude,
  PathVariable,
  Subfolder,
  Count
};
enum class Edit : uint8_t {
  Resize,
  Uncover,
  Reconfigure,
  Rename,
  Reorder,
  MoveSource,
  AddKernel,
  Comment,
  Count
};

class RandomEdits : public Repository, public testing::WithParamInterface<unsigned> {
protected:
  template <class Choice> Choice any() {
    return static_cast<Choice>(random() % static_cast<unsigned>(Choice::Count));
  }
  unsigned anySize() { return std::array{6U, 10U, 36U, 44U}.at(random() % 4); }

  /// The oracle knows no names, so each kernel is marked by the size of its shared array.
  static std::string marked(StringRef name, StringRef size, unsigned mark) {
    return formatted("__global__ void __launch_bounds__(1024, 2) {0}(float *d, int n) {{ "
                     "__shared__ volatile float s[{2}]; "
                     "s[n] = {2}; d[n] = s[0]; churn<{1}>(d, n); }\n",
                     name, size, mark);
  }

  void writeSizes(StringRef folder) {
    sandbox.write(joinPath(folder, header), formatted("#define FIRST {0}\n", anySize()));
  }

  void writeProject() {
    const std::array includes{"\"sizes/" + header + "\"", "<" + header + ">",
                              "<proj/" + header + ">",    std::string("<generated.h>"),
                              "<" + header + ">",         "<" + header + ">"};
    sandbox.write(file,
                  formatted("#include {0}\n#include <churn.cuh>\n{1}",
                            includes.at(static_cast<size_t>(layout)), llvm::join(kernels, "")));
    sandbox.write(".cuspill.yaml", formatted("flags: -DSECOND={0}\n", second));
    const std::string root = sandbox.path();
    flags = "-I" + root;
    if (layout == Layout::IncludePath || layout == Layout::Subfolder)
      flags += formatted(" -I{0}/sizes -I{0}/fallback", root);
    if (layout == Layout::LinkInBuild || layout == Layout::AbsoluteInclude)
      flags += formatted(" -I{0}/build/include -I{0}/fallback", root);
    writeDatabase({file + " " + flags}, layout == Layout::Subfolder ? "gpu/build" : "build");
  }

  void setUpLayout() {
    file = layout == Layout::Subfolder ? "gpu/a.cu" : "a.cu";
    writeSizes("sizes");
    writeSizes("fallback");
    sandbox.shell(
        "mkdir -p build/include; ln -s \"$PWD/sizes\" build/include/proj; ln -s . fallback/proj");
    sandbox.write("build/include/generated.h",
                  "#include \"" + sandbox.path("sizes/" + header) + "\"\n");
    if (layout == Layout::PathVariable)
      sandbox.environment["CPATH"] = sandbox.path("sizes") + ":" + sandbox.path("fallback");
  }

  void apply(Edit edit) {
    const bool hasFallback = layout != Layout::Beside && layout != Layout::AbsoluteInclude;
    if (edit == Edit::Resize || (edit == Edit::Uncover && !hasFallback))
      writeSizes("sizes");
    else if (edit == Edit::Uncover)
      sandbox.shell("rm -f sizes/" + header);
    else if (edit == Edit::Reconfigure)
      second = anySize();
    else if (edit == Edit::Rename)
      kernels.front() = replaceAll(kernels.front(), "(float", "_renamed(float");
    else if (edit == Edit::Reorder)
      std::ranges::reverse(kernels);
    else if (edit == Edit::MoveSource)
      sandbox.shell("rm -f " + std::exchange(file, file + ".cu"));
    else if (edit == Edit::AddKernel)
      kernels.push_back(marked(formatted("added{0}", kernels.size()), std::to_string(anySize()),
                               10 + kernels.size()));
    else
      kernels.back() += "// a comment\n";
  }

  /// By mark.
  std::map<int, Row> buildWithNvcc() const {
    std::map<int, Row> rows;
    for (const Row &row :
         ptxasRows(sandbox, formatted("-arch=sm_90 {0} -DSECOND={1} {2}", flags, second, file)))
      rows[row.back()] = row;
    EXPECT_EQ(rows.size(), kernels.size());
    return rows;
  }

  std::mt19937 random{GetParam()};
  const Layout layout = static_cast<Layout>(GetParam() % static_cast<unsigned>(Layout::Count));
  const std::string header =
      std::string("sizes") + std::array{".h", ".def", ".tpp", ""}.at(random() % 4);
  unsigned second = anySize();
  Strings kernels{marked("first", "FIRST", 1), marked("second", "SECOND", 2)};
  std::string file;
  std::string flags;
};

TEST_P(RandomEdits, EachWayOfComparingAgreesWithNvcc) {
  setUpLayout();
  writeProject();
  const std::map<int, Row> before = buildWithNvcc();
  accept();
  std::string edits;
  for (int count = 0; count < 3; ++count) {
    const auto edit = any<Edit>();
    edits += formatted(" {0}", static_cast<int>(edit));
    apply(edit);
  }
  writeProject();

  size_t regressions = 0;
  for (const auto &[mark, now] : buildWithNvcc()) {
    const auto then = before.find(mark);
    regressions += then == before.end() ? now[2] > 0
                                        : now[1] > then->second[1] || now[2] > then->second[2] ||
                                              now[3] > then->second[3];
  }
  SCOPED_TRACE("edits" + edits);
  for (const Result &result : {hook(), against(), baseline()}) {
    EXPECT_EQ(result.status, regressions > 0 ? 1 : 0) << result.err;
    if (result.out.empty()) // The edits have changed nothing that the compile reads.
      continue;
    EXPECT_THAT(omissionsIn(result), IsEmpty());
    EXPECT_THAT(result.json()["findings"].all("check", "cuspill-regression"), SizeIs(regressions));
  }
}

/// CUSPILL_TEST_SEEDS asks for more than the usual few.
unsigned seedCount() {
  unsigned count = 0;
  return llvm::to_integer(StringRef(std::getenv("CUSPILL_TEST_SEEDS")), count) ? count : 12;
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomEdits, testing::Range(0U, seedCount()));

} // namespace

} // namespace cuspill::test
