// Measures time and memory for the speed benchmarks. Start at Stopwatch.
#pragma once

#include "commands/Request.h"
#include "model/Location.h"

namespace cuspill::bench {

/// Times commands and estimates. After a failure it runs nothing more, and keeps the reason.
class Stopwatch {
public:
  /// Estimates use the cache in that folder.
  Stopwatch(const Settings &settings, const std::string &cacheFolder)
      : context(withCache(settings, cacheFolder)) {}

  /// Runs the processes in parallel, up to the settings' job count. Like check(), it
  /// returns seconds.
  double run(llvm::ArrayRef<Process> processes);
  /// Times `cuspill check` with that cache. Findings are not a failure.
  double check(const std::string &folder, const std::string &cache, Strings arguments);
  /// The seconds after an edit at which the language server has each of its results.
  struct EditTimes {
    double immediate = 0;
    double assembled = 0;
    double settled = 0;
  };
  EditTimes estimate(CheckRequest editor, const std::string &file, std::string text,
                     const std::string &source);
  void expect(Error error);

  void addRow(StringRef work, StringRef baseline, double ours, double theirs, StringRef unit = "s");
  Expected<std::string> table() const;

  const Context context;

private:
  static Settings withCache(Settings settings, const std::string &cacheFolder) {
    settings.cacheFolder = cacheFolder;
    return settings;
  }

  std::string rows;
  std::string reason;
};

/// Inserts a statement at the location. Each `number` gives a different statement.
std::string withEdit(StringRef text, const Location &place, unsigned number);

/// The anonymous memory of a process and its descendants. A shared page counts once.
double megabytesOf(const std::string &process);

/// The peak of megabytesOf while the command runs.
double peakMegabytes(const Strings &arguments);

} // namespace cuspill::bench
