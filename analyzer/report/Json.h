// Prints a report as JSON. Start at printJson().
#pragma once

#include "model/Report.h"

#include <llvm/Support/JSON.h>

namespace cuspill {

/// The format that docs/output.md describes.
void printJson(const Report &report, llvm::raw_ostream &out);

/// Prints only the version, suggestions, problems and notices of that format.
void printSuggestionsJson(const Report &report, llvm::raw_ostream &out);

/// `problems` and `notices`, as members of an open object.
void printProblems(const Report &report, llvm::json::OStream &json);

/// A target's numbers under the names that they have in that format, as members of an open object.
/// What is not known is left out, and `before` has the baseline's.
void printFigures(const Report &report, const Kernel &kernel, const TargetFacts &facts,
                  llvm::json::OStream &json);

/// An element of `baseline.changes`, as members of an open object.
void printChange(const Change &change, llvm::json::OStream &json);

/// Its name, role, file and line. Those that are not known are null.
void printValue(const SourceValue &value, llvm::json::OStream &json);

/// The members "label" and "body" of a kernel.
void printLabel(const Kernel &kernel, llvm::json::OStream &json);

} // namespace cuspill
