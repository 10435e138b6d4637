#include "support/FileKinds.h"

#include "support/Files.h"
#include "support/Log.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <array>
#include <unistd.h>

namespace cuspill {

bool isHeader(StringRef path) {
  return llvm::is_contained({".cuh", ".h", ".hpp", ".hh", ".hxx", ".inl", ".inc", ".ipp", ".tcc"},
                            llvm::sys::path::extension(path).lower());
}

bool isSource(StringRef path) {
  return path.ends_with(".C") || llvm::is_contained({".cu", ".cpp", ".cc", ".cxx", ".c++"},
                                                    llvm::sys::path::extension(path).lower());
}

bool isCudaSource(StringRef path) {
  return path.ends_with(".cu") || path.ends_with(".cu.cc") || path.ends_with(".cu.cpp");
}

bool mayHaveDeviceCode(StringRef text) {
  return llvm::any_of(std::array{"__global__", "__device__", "_LAMBDA", "_DEVICE", "KOKKOS_"},
                      [&](StringRef word) { return text.contains(word); });
}

bool isSurelyNotCode(StringRef path) {
  const StringRef name = llvm::sys::path::filename(path);
  return name.starts_with(".") || name == "CMakeLists.txt" || name == "Makefile" ||
         llvm::is_contained({".md", ".rst", ".py", ".ipynb", ".sh", ".yml", ".yaml", ".toml",
                             ".json", ".cmake", ".lock", ".png", ".jpg", ".svg", ".pdf"},
                            llvm::sys::path::extension(name).lower());
}

std::string nameGeneratedFrom(StringRef path) {
  StringRef name = llvm::sys::path::filename(path);
  for (const StringRef suffix : {".in", ".cmake", ".cmakein", ".template"})
    if (name.consume_back(suffix))
      return isHeader(name) || isSource(name) ? name.str() : "";
  return "";
}

bool isBuildScript(StringRef path) {
  const StringRef name = llvm::sys::path::filename(path);
  return llvm::is_contained({"CMakeLists.txt", "CMakePresets.json", "Makefile", "meson.build",
                             "BUILD", "BUILD.bazel", "setup.py"},
                            name) ||
         (name.ends_with(".cmake") && nameGeneratedFrom(name).empty());
}

FolderListing filesUnder(const std::string &folder, bool (*wanted)(StringRef)) {
  const auto isClosed = [](const std::string &path) {
    return access(path.c_str(), R_OK | X_OK) != 0;
  };
  if (isClosed(folder))
    return {.closed = {folder}};
  FolderListing listing;
  std::error_code error;
  for (llvm::sys::fs::recursive_directory_iterator entry(folder, error, /*follow_symlinks=*/false),
       end;
       entry != end; entry.increment(error)) {
    logIfError(error, "cannot list all of " + folder);
    const std::string &path = entry->path();
    if (entry->type() == llvm::sys::fs::file_type::regular_file || !isFolder(path)) {
      if (wanted(path))
        listing.files.push_back(path);
    } else if (fileNameOf(path).starts_with(".") ||
               llvm::any_of(std::array{"CMakeCache.txt", "meson-info", "conda-meta", "pyvenv.cfg"},
                            [&](StringRef mark) { return exists(joinPath(path, mark)); })) {
      entry.no_push();
    } else if (!isWithin(resolvePath(path), folder)) {
      listing.links.push_back(path);
    } else if (isClosed(path)) {
      listing.closed.push_back(path);
      entry.no_push();
    }
  }
  llvm::sort(listing.files);
  llvm::sort(listing.links);
  llvm::sort(listing.closed);
  return listing;
}

} // namespace cuspill
