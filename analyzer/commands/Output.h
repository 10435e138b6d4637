// Hands a report to the user, and turns it into an exit status. See render().
#pragma once

#include "commands/Request.h"

namespace cuspill {

enum ExitStatus : uint8_t { Clean = 0, FindingsAtLevel = 1, Trouble = 2 };

/// Prints the error.
ExitStatus complain(Error error);

/// An estimate never fails a run, whatever its level.
ExitStatus statusOf(const Report &report, Level failOn);

/// What a command writes to its output file, and so may write over.
enum class OutputKind : uint8_t { Report, Baseline, Database };

/// Fails if an output has no folder or would destroy one of the user's inputs. It is called before
/// a run, which may be long.
Error checkOutputs(const OutputOptions &options, OutputKind kind);

/// Says so if a run's work could not be cached. This is no notice, because a report must not depend
/// on the cache.
void warnIfUncached(const Context &context, const Report &report);

/// Prints the notices and problems, and writes each output. `print`, if given, takes the place of
/// the main format.
ExitStatus render(const Report &report, const OutputOptions &options,
                  decltype(Format::print) print = nullptr);

} // namespace cuspill
