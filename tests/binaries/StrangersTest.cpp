// Compiled files that are empty of kernels, damaged, or made to do harm.

#include "tests/binaries/Built.h"
#include "tests/support/CompiledFiles.h"

#include <random>

namespace cuspill::test {
namespace {

TEST(StrangeBinaries, AFileWithNoDeviceCodeSaysSoAndSuchAFolderIsAnError) {
  const Sandbox sandbox;
  sandbox.shell("mkdir host empty; cp /bin/sh host");
  const Result file = sandbox.cuspill("check host/sh");
  EXPECT_EQ(file.status, 0);
  EXPECT_THAT(file.err, HasSubstr("it has no device code"));
  EXPECT_THAT(file.out, Not(HasSubstr("no findings")));
  for (const char *folder : {"host", "empty", "missing"})
    EXPECT_EQ(sandbox.check(std::string("--binaries ") + folder).status, 2) << folder;
}

TEST(StrangeBinaries, EachBadFileIsNamedAndTheOthersAreReported) {
  const RingProject project;
  project.nvcc("-c -arch=sm_90 ring.cu");
  project.nvcc("-cubin -arch=sm_90 ring.cu");
  project.pack("k.whl", "ring.o ring.cubin");
  project.shell(
      "mkdir in; cp ring.o in; touch in/stamp; head -c 2000 ring.cubin > in/cut.cubin; "
      "head -c 2000 k.whl > in/cut.whl; ar rcT in/thin.a ring.o; "
      "gzip -c ring.o > 1; for i in 1 2 3 4; do tar czf $((i + 1)) $i; done; mv 5 in/nested; "
      "truncate -s 1G zeros");
  project.pack("in/bomb.tar.zst", "zeros", "cf", "gnutar --zstd");
  project.shell("rm zeros");
  const std::string before = project.listing();
  const Result result = project.check("--binaries in");
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.json()["kernels"].texts("name"), UnorderedElementsAre("ring", "tile"));
  for (const auto &[file, reason] : {std::pair("in/cut.cubin", "cut off"),
                                     {"in/cut.whl", "cut off"},
                                     {"in/thin.a", "thin archive"},
                                     {"in/nested", "nested more than"},
                                     {"in/bomb.tar.zst", "unpacks to more than"}})
    EXPECT_THAT(result.json()["problems"].the("file", file)["message"].text(), HasSubstr(reason));
  EXPECT_EQ(project.listing(), before);
}

TEST(StrangeBinaries, NothingBesideOneIsRunAndOnlyCodeIsQuoted) {
  const RingProject project;
  project.write("secret.txt", "one\ntwo\nthree\nthe password\n");
  project.write("named.cu", "#line 1 \"secret.txt\"\n" + std::string(ringSource));
  project.nvcc("-cubin -lineinfo -arch=sm_90 named.cu");
  project.nvcc("-c -lineinfo -arch=sm_90 ring.cu");
  for (const char *program : {"nvdisasm", "ptxas", "nvcc"})
    project.write(program, "#!/bin/sh\ntouch \"$(dirname \"$0\")/ran\"\n");
  project.shell("chmod +x nvdisasm ptxas nvcc");
  project.write(
      "compile_commands.json",
      formatted(R"([{{"directory": "{0}", "file": "ring.cu", "command": "./nvcc -c ring.cu"}])",
                project.path()));
  for (const char *format : {"text", "html"})
    EXPECT_THAT(
        project.cuspill(std::string("check --binaries . --jit sm_120 --format ") + format).out,
        AllOf(HasSubstr("secret.txt"), Not(HasSubstr("the password"))));
  EXPECT_FALSE(exists(project.path("ran")));
}

TEST(StrangeBinaries, NoDamageCrashesAReaderAndNoCutFilePassesForWhole) {
  const RingProject project;
  project.nvcc("-cubin -lineinfo -arch=sm_90 -DELEMENTS=32 ring.cu");
  project.nvcc("-fatbin -arch=sm_90 -Xfatbin -compress-all ring.cu");
  project.nvcc("-c -arch=sm_90 -DELEMENTS=4 ring.cu");
  project.shell("ar rcs ring.a ring.o");
  project.pack("ring.whl", "ring.o");
  project.pack("ring.tgz", "ring.o", "czf", "gnutar");
  std::mt19937 random(18); // NOLINT(bugprone-random-generator-seed): the test must repeat
  for (const char *file :
       {"ring.cubin", "ring.fatbin", "ring.o", "ring.a", "ring.whl", "ring.tgz"}) {
    const std::string whole = project.read(file);
    ASSERT_THAT(readCompiledFile(whole).kernels, SizeIs(2)) << file;
    for (unsigned round = 0; round < 300; ++round) {
      const size_t length = 300 + random() % (whole.size() - 300);
      const CompiledFile cut = readCompiledFile(whole.substr(0, length));
      EXPECT_TRUE(cut.kernels.size() == 2 || !cut.problems.empty()) << file << " cut to " << length;
      std::string damaged = whole;
      for (unsigned changes = 1 + random() % 8; changes > 0; --changes)
        damaged[random() % damaged.size()] = static_cast<char>(random());
      for (const CubinKernel &kernel : readCompiledFile(damaged).kernels)
        EXPECT_LE(kernel.figures.registers, 255U) << file << " in round " << round;
    }
  }
}

} // namespace
} // namespace cuspill::test
