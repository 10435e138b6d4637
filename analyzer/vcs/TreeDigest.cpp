#include "vcs/TreeDigest.h"

#include "support/Cache.h"
#include "support/FileKinds.h"
#include "support/Files.h"
#include "support/Log.h"
#include "support/Parallel.h"
#include "vcs/Git.h"

#include <llvm/Support/FileSystem.h>

namespace cuspill {
namespace {

bool isCode(StringRef path) { return isHeader(path) || isSource(path); }

/// A tracked file may be included under any name. One that is not tracked is no part of the commit.
Strings codeFilesUnder(const std::string &root) {
  auto tracked = valueOrLog(gitRecords(root, {"ls-files", "--recurse-submodules", "-z"}),
                            "hashing the files on disk");
  if (!tracked) {
    Strings files = filesUnder(root, isCode).files;
    for (std::string &file : files)
      file = relativeTo(file, root);
    return files;
  }
  llvm::erase_if(*tracked, isSurelyNotCode);
  llvm::sort(*tracked);
  return *tracked;
}

} // namespace

std::string digestOfCode(const std::string &root) {
  constexpr uint64_t largestCode = 16 << 20;
  Strings parts = codeFilesUnder(root);
  forEachRangeInParallel(parts.size(), 0, [&](size_t first, size_t end) {
    for (std::string &part : llvm::MutableArrayRef(parts).slice(first, end - first)) {
      const std::string path = joinPath(root, part);
      uint64_t size = 0;
      const bool isData = llvm::sys::fs::file_size(path, size) || size > largestCode;
      part = digest({part, isData ? "" : readIfPresent(path).value_or("")});
    }
  });
  return digest(parts);
}

} // namespace cuspill
