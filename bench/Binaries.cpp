#include "bench/Speed.h"

#include "bench/Timing.h"

#include <llvm/Support/Program.h>

namespace cuspill::bench {

Expected<std::string> binariesTable(const Context &context, const Strings &files) {
  const auto cuobjdump = llvm::sys::findProgramByName("cuobjdump");
  if (!cuobjdump)
    return failure("there is no cuobjdump on PATH");
  Stopwatch watch(context.settings, "");
  constexpr StringRef baseline = "`cuobjdump -res-usage`";
  for (const std::string &file : files) {
    const auto onCores = [&](unsigned cores) {
      return Strings{context.settings.installation.executable,
                     "check",
                     "--measure-only",
                     "--no-cache",
                     "--fail-on=never",
                     formatted("-j{0}", cores),
                     file};
    };
    const Strings theirs{*cuobjdump, "-res-usage", file};
    const double megabytes = peakMegabytes(theirs); // This also brings the file into memory.
    const double alone = watch.run(Process{onCores(1)});
    const std::string name = fileNameOf(file);
    watch.addRow("one core, " + name, baseline, alone, watch.run(Process{theirs}));
    watch.addRow("two cores, " + name, "one core", watch.run(Process{onCores(2)}), alone);
    watch.addRow("memory, " + name, baseline, peakMegabytes(onCores(1)), megabytes, "MB");
  }
  return watch.table();
}

} // namespace cuspill::bench
