// Measures time and memory for the speed benchmarks. Start at Stopwatch.
#pragma once

#include "commands/Request.h"
#include "model/Location.h"

namespace cuspill::bench {

/// Runs things for their time. After a failure it runs nothing more, and keeps the reason.
class Stopwatch {
public:
  /// Estimates use the cache in that folder.
  Stopwatch(const Settings &settings, const std::string &cacheFolder)
      : context(withCache(settings, cacheFolder)) {}

  /// All at once, as far as the settings' jobs allow. In seconds, as the others.
  double run(llvm::ArrayRef<Process> processes);
  /// `cuspill check` with that cache, whatever it finds.
  double check(const std::string &folder, const std::string &cache, Strings arguments);
  /// An estimate for a buffer, as the language server makes it.
  double estimate(CheckRequest editor, const std::string &file, std::string text,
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

/// The text with a statement put in at the place, which differs with the number.
std::string withEdit(StringRef text, const Location &place, unsigned number);

/// The memory of a process and its descendants that no file backs. A shared page counts once.
double megabytesOf(const std::string &process);

/// The most of that while the command runs.
double peakMegabytes(const Strings &arguments);

} // namespace cuspill::bench
