#include "pressure/LlvmOptions.h"
#include "pressure/Pipeline.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/SourceMgr.h>

namespace cuspill::test {
namespace {

using testing::HasSubstr;

/// The error's message, which is empty for success.
std::string errorFromSetting(StringRef name, StringRef value) {
  return llvm::toString(setLlvmOptions({{name, value}}));
}

TEST(PipelineOptions, AnOptionThatLlvmLacksIsNamed) {
  EXPECT_THAT(errorFromSetting("no-such-threshold", "1"),
              HasSubstr("has no option -no-such-threshold"));
}

TEST(PipelineOptions, AValueIsSetOrItsRejectionIsNamed) {
  static llvm::cl::opt<unsigned> option("cuspill-test-threshold");
  EXPECT_EQ(errorFromSetting("cuspill-test-threshold", "7"), "");
  EXPECT_EQ(option.getValue(), 7U);
  EXPECT_THAT(errorFromSetting("cuspill-test-threshold", "many"),
              HasSubstr("rejects -cuspill-test-threshold=many"));
}

/// Optimises a kernel that calls a large function twice, and returns whether the function is left.
bool keepsLargeCallee(StringRef attributes) {
  std::string ir = R"(
    target triple = "nvptx64-nvidia-cuda"
    define ptx_kernel void @k(ptr %p, ptr %q) "target-cpu"="sm_90" "target-features"="+ptx80" {
      call void @large(ptr %p)
      call void @large(ptr %q)
      ret void
    }
    define void @large(ptr %p) "target-cpu"="sm_90" "target-features"="+ptx80" )" +
                   attributes.str() + "{\n";
  for (int count = 0; count < 2000; ++count)
    ir += "store volatile i32 0, ptr %p\n";
  ir += "ret void }";
  llvm::LLVMContext context;
  llvm::SMDiagnostic problem;
  const auto module = llvm::parseAssemblyString(ir, problem, context);
  if (!module) {
    ADD_FAILURE() << "invalid IR: " << problem.getMessage().str();
    return false;
  }
  // An empty file is a valid module, and stands in for libdevice.
  EXPECT_EQ(llvm::toString(optimise(*module, "/dev/null", {})), "");
  return module->getFunction("large") != nullptr;
}

// The threshold is a string attribute, which LLVM would ignore in silence if it were renamed.
TEST(PipelineOptions, ThisLlvmTakesEveryOptionAndTheInlineThreshold) {
  EXPECT_FALSE(keepsLargeCallee(""));
  EXPECT_TRUE(keepsLargeCallee("noinline"));
}

} // namespace
} // namespace cuspill::test
