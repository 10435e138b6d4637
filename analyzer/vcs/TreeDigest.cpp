#include "vcs/TreeDigest.h"

#include "support/Cache.h"
#include "support/FileKinds.h"
#include "support/Files.h"
#include "support/Log.h"
#include "support/Parallel.h"
#include "vcs/Git.h"

#include <llvm/Support/FileSystem.h>

#include <set>

namespace cuspill {
namespace {

bool isCode(StringRef path) { return isHeader(path) || isSource(path); }

} // namespace

/// A tracked file may be included under any name. One that is not tracked is no part of the commit.
CodeTree codeTreeOf(const std::string &root) {
  auto tracked = valueOrLog(gitRecords(root, {"ls-files", "--recurse-submodules", "-z"}),
                            "hashing the files on disk");
  std::set<std::string> paths;
  if (tracked)
    llvm::copy_if(*tracked, std::inserter(paths, paths.end()), std::not_fn(isSurelyNotCode));
  else
    for (const std::string &file : filesUnder(root, isCode).files)
      paths.insert(relativeTo(file, root));
  CodeTree tree{.tracked = tracked.has_value()};
  for (const std::string &path : paths)
    tree.files.push_back({path});
  return asFoundUnder(root, std::move(tree));
}

CodeTree asFoundUnder(const std::string &root, CodeTree tree) {
  constexpr uint64_t largestCode = 16 << 20;
  constexpr size_t digits = 12;
  forEachRangeInParallel(tree.files.size(), 0, [&](size_t first, size_t end) {
    for (CodeTree::File &file : llvm::MutableArrayRef(tree.files).slice(first, end - first)) {
      const std::string path = joinPath(root, file.path);
      uint64_t size = 0;
      const bool isData = llvm::sys::fs::file_size(path, size) || size > largestCode;
      const auto text = isData ? std::nullopt : readIfPresent(path);
      file.digest = text ? digest({*text}).substr(0, digits) : "";
    }
  });
  return tree;
}

std::optional<std::string> firstDifference(const CodeTree &a, const CodeTree &b) {
  if (a.files == b.files)
    return std::nullopt;
  for (const auto [one, other] : {std::pair(&a, &b), std::pair(&b, &a)})
    for (const CodeTree::File &file : one->files) {
      const auto same =
          std::ranges::lower_bound(other->files, file.path, {}, &CodeTree::File::path);
      if (same == other->files.end() || same->path != file.path
              ? a.tracked && b.tracked
              : !file.digest.empty() && !same->digest.empty() && file.digest != same->digest)
        return file.path;
    }
  return std::nullopt;
}

} // namespace cuspill
