// Finds, reads and prints compile databases. Start at readDatabase().
#pragma once

#include "support/Error.h"

#include <map>
#include <mutex>
#include <optional>

namespace cuspill {

constexpr const char *databaseName = "compile_commands.json";

/// One entry of a compile database, with its arguments not yet parsed.
struct DatabaseEntry {
  std::string folder;
  /// Absolute.
  std::string file;
  Strings arguments;
  /// Its program has another name, but has been found to hand its arguments to nvcc.
  bool standsForNvcc = false;
};

/// Reads compile_commands.json, the folder that holds it, or a folder with only a build.ninja.
Expected<std::vector<DatabaseEntry>> readAllEntries(const std::string &path);

/// A command that is translated for Clang's tools defines this macro as the quoted path of the
/// database that it came from.
constexpr StringRef originMacro = "CUSPILL_DATABASE";

/// Like readAllEntries, but keeps only the CUDA compiles, without their shell syntax. For GPU code
/// that only other compilers build, it keeps the first entry, so that the file can be named.
Expected<std::vector<DatabaseEntry>> readDatabase(const std::string &path);

/// Keeps the last few databases that were read, so that a language server parses one again only
/// after it has changed. It is safe to share between threads.
class DatabaseCache {
public:
  /// As readDatabase.
  Expected<std::vector<DatabaseEntry>> read(const std::string &path);

private:
  struct Parsed {
    std::string digest;
    std::vector<DatabaseEntry> entries;
  };
  std::mutex mutex;
  std::map<std::string, Parsed> byFile;
};

/// If the database at `path` was translated for Clang's tools, returns the original's path, which
/// is empty if there was no original. Otherwise returns `path`.
std::string untranslated(const std::string &path);

std::string printDatabase(llvm::ArrayRef<DatabaseEntry> entries);

/// The compile_commands.json in the folder or in its `build` folder, or else the newest of the
/// build/temp.* folders in which PyTorch's setup.py leaves a build.ninja.
std::optional<std::string> databaseIn(const std::string &folder);

} // namespace cuspill
