#include "project/RecordedBuild.h"
#include "tests/support/Sandbox.h"

#include <llvm/Support/FileSystem.h>

namespace cuspill::test {

namespace {

TEST(RecordedBuild, KeepsEachCompilesLastCommandAndIsSeldomRewritten) {
  const Sandbox sandbox;
  std::optional<llvm::sys::fs::UniqueID> file;
  unsigned rewrites = 0;
  for (int compile = 0; compile < 200; ++compile) {
    const std::string source = sandbox.path(formatted("{0}.cu", compile % 50));
    sandbox.write(source, "");
    ASSERT_EQ(
        llvm::toString(addToRecordedDatabase(
            {sandbox.path(), source, {"nvcc", formatted("-DRUN={0}", compile / 50), "-c", source}},
            sandbox.cacheFolder())),
        "");
    llvm::sys::fs::UniqueID now{};
    ASSERT_FALSE(llvm::sys::fs::getUniqueID(
        findRecordedDatabase(source, sandbox.cacheFolder()).value_or(""), now));
    rewrites += std::exchange(file, now) == now ? 0 : 1;
  }
  EXPECT_LT(rewrites, 15U);
  DatabaseCache databases;
  const auto entries = must(readRecordedDatabase(
      findRecordedDatabase(sandbox.path(), sandbox.cacheFolder()).value_or(""), databases));
  EXPECT_THAT(entries, AllOf(SizeIs(50),
                             Each(testing::Field(&DatabaseEntry::arguments, Contains("-DRUN=3")))));
}

} // namespace

} // namespace cuspill::test
