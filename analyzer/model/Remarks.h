// What a stage has to tell the user besides its result: problems and notices.
#pragma once

#include "support/Text.h"

#include <set>

namespace cuspill {

/// A file that could not be read, estimated, measured or compared.
struct Problem {
  enum class Step : uint8_t { Input, Estimate, Measure, Baseline };
  std::string file;
  Step step = Step::Input;
  std::string message;
  /// False if the file was still measured, and only its causes are missing.
  bool fatal = true;

  auto operator<=>(const Problem &) const = default;
};

StringRef nameOf(Problem::Step step);

class Remarks {
public:
  Remarks() = default;
  /// Paths under the root become relative, so that a report is the same in every checkout.
  explicit Remarks(std::string root) : root(std::move(root)) {}

  void addProblem(StringRef file, Problem::Step step, std::string message, bool fatal = true);
  /// Adds a notice about a choice that cuspill made, or a limitation of the results. Duplicates are
  /// dropped.
  void addNotice(const std::string &notice);
  void add(const Remarks &other);

  std::set<Problem> problems;
  Strings notices;

private:
  std::string root;
};

} // namespace cuspill
