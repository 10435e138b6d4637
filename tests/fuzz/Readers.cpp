// libFuzzer's entry to the readers. An input's first byte chooses one; the rest is its file.

#include "artifacts/TritonMetadata.h"
#include "baseline/BaselineFile.h"
#include "binary/CompilerMessages.h"
#include "binary/KernelTrace.h"
#include "binary/PtxModule.h"
#include "binary/PtxasLog.h"
#include "binary/SpillMarks.h"
#include "checks/Rules.h"
#include "commands/StoredKernels.h"
#include "project/CompileCommand.h"
#include "project/ConfigFile.h"
#include "support/Files.h"
#include "tests/support/CompiledFiles.h"

#include <fstream>

namespace cuspill {
namespace {

std::string fileWith(StringRef contents) {
  static const ScratchFolder scratch = llvm::cantFail(ScratchFolder::create());
  std::string path = scratch.file(databaseName);
  std::ofstream(path, std::ios::binary) << std::string_view(contents);
  return path;
}

void translate(const DatabaseEntry &entry) { llvm::consumeError(parseCommand(entry).takeError()); }

void readBaselineTwice(StringRef text) {
  const auto first = llvm::expectedToOptional(readBaseline(fileWith(text)));
  if (first && !llvm::expectedToOptional(readBaseline(fileWith(printBaseline(*first)))))
    llvm::report_fatal_error("a baseline that was written does not open");
}

void read(char reader, StringRef text) {
  const PathContext paths{"/", "/"};
  switch (reader) {
  case 'a':
    test::readCompiledFile(text);
    return;
  case 'b':
    readBaselineTwice(text);
    return;
  case 'c':
    translate({"/", "/k.cu", wordsOf(text)});
    return;
  case 'd':
    for (const DatabaseEntry &entry : llvm::expectedToOptional(readDatabase(fileWith(text)))
                                          .value_or(std::vector<DatabaseEntry>()))
      translate(entry);
    return;
  case 'e':
    readSpillLines(text.str(), paths); // a copy, to be aligned as a file's bytes are
    return;
  case 'j':
    llvm::consumeError(parseStoredKernels(text.str(), "old.json").takeError());
    llvm::consumeError(parseTritonMetadata(text).takeError());
    return;
  case 'l':
    llvm::consumeError(readPtxasLog(text).takeError());
    llvm::consumeError(readNvlinkLog(text).takeError());
    readPerformanceLosses(text);
    readHostCalls(text, paths);
    return;
  case 'p':
    readPtx(text, paths, [](const PtxFunction &function, llvm::ArrayRef<PtxInstruction> code) {
      const PtxDefinitions definitions(function.symbol, code);
    });
    return;
  case 's':
    if (const auto sass = llvm::expectedToOptional(readSass(text)))
      traceKernels({sass->front().symbol}, {}, *sass);
    return;
  default:
    llvm::consumeError(readConfig(fileWith(text), ruleNames()).takeError());
  }
}

} // namespace
} // namespace cuspill

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls it by this name
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  if (size > 0)
    cuspill::read(data[0], {data + 1, size - 1});
  return 0;
}
