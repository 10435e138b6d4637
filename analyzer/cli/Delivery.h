#pragma once

#include "cli/Commands.h"
#include "cli/Progress.h"

namespace cuspill {

// What the commands share to hand a report to the user.

ExitStatus complain(Error error);

/// An estimate never fails a run, whatever its level.
ExitStatus statusOf(const Report &report, Level failOn);

/// So that a long run does not end in a report that has nowhere to go, or that takes an input's
/// place.
Error checkOutputs(const Arguments &arguments);

/// Prints the notices and problems of a run.
void remark(const Report &report, const Arguments &arguments);

/// Prints the remarks, and writes each output. `print`, if given, takes the main format's place.
ExitStatus deliver(const Report &report, const Arguments &arguments,
                   decltype(Format::print) print = nullptr);

template <class Work> auto withProgress(RunOptions options, Work work) {
  Progress progress;
  options.progress = [&](size_t done, size_t total, const std::string &step) {
    progress.update(done, total, step);
  };
  return work(options);
}

} // namespace cuspill
