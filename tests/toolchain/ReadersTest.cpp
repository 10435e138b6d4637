// Our readers and writers, against what the real tools write and read.

#include "binary/PtxModule.h"
#include "binary/SpillMarks.h"
#include "gpu/Architecture.h"
#include "project/NvccQuoting.h"
#include "project/Toolchain.h"
#include "tests/support/Snippets.h"

#include <llvm/ADT/StringExtras.h>

#include <random>

namespace cuspill::test {
namespace {

TEST(Architectures, TheTableCoversBothToolkits) {
  for (const std::string &nvcc : {must(defaultNvcc()), toolFrom("CUSPILL_TEST_NVCC")}) {
    const Toolchain toolchain = must(probeToolchain({.compiler = nvcc, .folder = currentFolder()}));
    ASSERT_THAT(toolchain.archs, Not(IsEmpty()));
    for (const Arch &arch : toolchain.archs)
      EXPECT_NE(findArchitecture(arch), nullptr) << arch.name();
  }
}

TEST(Nvcc, AnyWordReachesTheHostCompilerThroughNvccAndItsShell) {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): the test is to be repeatable
  const auto text = [&](StringRef alphabet, size_t longest) {
    std::string result;
    for (size_t left = 1 + random() % longest; left > 0; --left)
      result += alphabet[random() % alphabet.size()];
    return result;
  };
  Strings words;
  Strings command{"nvcc", "-E", "k.cu", "-ccbin", "./g++"};
  for (int round = 0; round < 200; ++round) {
    words.push_back("--word=" + text(" \t\n!\"#$%&'()*+,;<=>?@[\\]^`{|}~a\xE9", 8));
    command.push_back(nvccHostFlag(words.back()));
    ASSERT_THAT(forwardedWords(StringRef(command.back()).split('=').second),
                ElementsAre(words.back()));
  }
  const Sandbox sandbox;
  sandbox.write("k.cu", "");
  sandbox.write("g++", R"(#!/bin/sh
    case "$*" in *k.cu*) for word; do case $word in --word=*) printf '%s|' "$word" ;; esac; done ;;
    *) exec g++ "$@" ;; esac)");
  sandbox.shell("chmod +x g++");
  for (const std::string &nvcc : {must(defaultNvcc()), toolFrom("CUSPILL_TEST_OLDEST_NVCC")}) {
    command.front() = nvcc;
    const ProcessOutput output = runIn(sandbox, command);
    EXPECT_EQ(output.out, llvm::join(words, "|") + "|") << nvcc << output.err;
  }
}

TEST(Readers, DamageNeverInventsFigures) {
  const Sandbox sandbox;
  sandbox.write(
      "k.cu",
      caseText("call.cu") +
          withChurn("__global__ void __maxnreg__(24) k(float *d, int n) { churn<32>(d, n); }"));
  sandbox.shell(
      R"("$NVCC" -arch=sm_90 -lineinfo -cubin k.cu; "$NVCC" -arch=sm_90 -lineinfo -ptx k.cu)");
  const std::string cubin = sandbox.read("k.cubin");
  const std::string ptx = sandbox.read("k.ptx");
  const PathContext paths{sandbox.path()};
  const size_t functions = readPtx(ptx, paths).functions.size();
  ASSERT_THAT(readSpillLines(cubin, paths), SizeIs(1));
  EXPECT_THAT(readSpillLines("not a cubin", paths), IsEmpty());

  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): the test is to be repeatable
  for (int round = 0; round < 200; ++round) {
    EXPECT_THAT(readSpillLines(StringRef(cubin).take_front(random() % (cubin.size() / 2)), paths),
                IsEmpty());
    std::string damaged = ptx;
    damaged.erase(random() % ptx.size(), random() % 200);
    damaged[random() % damaged.size()] = "[]{};,%"[random() % 7];
    EXPECT_LE(readPtx(damaged, paths).functions.size(), functions);
  }
  for (size_t at = 0; at < cubin.size();
       at += 4) { // This reaches the first byte of each aligned field.
    std::string damaged = cubin;
    damaged[at] = static_cast<char>(random());
    EXPECT_LE(readSpillLines(damaged, paths).size(), 1U) << at;
  }
}

} // namespace
} // namespace cuspill::test
