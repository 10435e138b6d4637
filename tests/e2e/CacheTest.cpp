#include "tests/support/Snippets.h"

namespace cuspill::test {
namespace {

TEST(Cache, ASecondRunCompilesNothing) {
  const Sandbox sandbox;
  sandbox.write("k.cu", caseText("call.cu"));
  const std::string arguments =
      "k.cu --arch 90 --nvcc " +
      sandbox.wrapNvcc(R"(case "$*" in *--dryrun*) ;; *-ptx*) echo compiled >> log ;; esac)");
  const std::string first = sandbox.check(arguments).out;
  EXPECT_EQ(sandbox.check(arguments).out, first);
  EXPECT_EQ(sandbox.read("log"), "compiled\n");
  EXPECT_EQ(sandbox.check(arguments + " --no-cache").out, first);
  EXPECT_EQ(sandbox.check(arguments + " --cache-dir /proc/not-writable").out, first);
  EXPECT_EQ(sandbox.read("log"), "compiled\ncompiled\ncompiled\n");
}

TEST(Cache, NoChangeOfInputGetsAStaleAnswer) {
  Sandbox sandbox;
  sandbox.write("k.cu", R"(#include <size.h>
#if __has_include("extra.h")
#define EXTRA 8
#else
#define EXTRA 0
#endif
__global__ void k(int *p) { int bins[SIZE + EXTRA + MORE] = {}; ++bins[p[0]]; p[1] = bins[p[2]]; })");
  sandbox.shell("mkdir first");
  const auto expectBytes = [&](int bytes, const std::string &flags = "-DMORE=0") {
    const Json target = sandbox.check("k.cu --arch 90 -- -Ifirst -Isecond " + flags).target("k");
    EXPECT_EQ(target["measured"]["stack_bytes"].number(), bytes);
    EXPECT_EQ(target["estimate"]["stack_bytes"].number(), bytes);
  };
  sandbox.write("second/size.h", "#define SIZE 16");
  expectBytes(64);
  sandbox.shell(
      "cp -p second/size.h was; sed -i s/16/32/ second/size.h; touch -r was second/size.h");
  expectBytes(128);
  sandbox.write("first/size.h", "#define SIZE 20");
  expectBytes(80);
  sandbox.write("extra.h", "");
  expectBytes(112);
  expectBytes(128, "-DMORE=4");
  sandbox.environment["NVCC_APPEND_FLAGS"] = "-DMORE=8";
  expectBytes(144, "");
}

} // namespace
} // namespace cuspill::test
