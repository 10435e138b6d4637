// Runs every reader of compiled files on some bytes, for the fuzzer and the property tests.
#pragma once

#include "artifacts/DeviceModules.h"
#include "binary/Cubin.h"
#include "binary/CubinFigures.h"
#include "binary/SpillMarks.h"

namespace cuspill::test {

struct CompiledFile {
  std::vector<CubinKernel> kernels;
  Strings problems;
};

inline Error readImage(const Image &image, UnpackBudget &budget, CompiledFile &file) {
  if (image.kind == Image::Kind::LtoIr)
    return Error::success();
  auto contents = unpackImage(image, budget);
  if (!contents || image.kind == Image::Kind::Ptx)
    return contents.takeError();
  const StringRef bytes = (*contents)->getBuffer();
  auto figures = readCubinFigures(bytes, /*withFingerprints=*/true);
  if (!figures)
    return figures.takeError();
  if (const auto lines = Cubin::read(bytes).sourceLines()) {
    lines->paths();
    readSpillLines(bytes, {"/", "/"});
    isAssembledFrom(*figures, bytes);
  }
  llvm::append_range(file.kernels, figures->kernels);
  return Error::success();
}

inline CompiledFile readCompiledFile(StringRef bytes) {
  UnpackBudget budget(bytes.size());
  CompiledFile file;
  const Strings problems =
      forEachDeviceModule(bytes, budget, [&](llvm::ArrayRef<DeviceModule> modules) {
        for (const DeviceModule &module : modules)
          for (const Image &image : module.images)
            if (Error error = readImage(image, budget, file))
              file.problems.push_back(describeInMember(module.member, std::move(error)));
      });
  llvm::append_range(file.problems, problems);
  return file;
}

} // namespace cuspill::test
