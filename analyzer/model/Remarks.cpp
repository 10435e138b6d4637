#include "model/Remarks.h"

#include "support/Files.h"

#include <array>

namespace cuspill {

StringRef nameOf(Problem::Step step) {
  constexpr std::array names{"input", "estimate", "measure", "baseline"};
  return names.at(static_cast<size_t>(step));
}

void Remarks::addProblem(StringRef file, Problem::Step step, std::string message, bool fatal) {
  if (root.size() > 1)
    message = replaceAll(message, root + "/", "");
  problems.insert(
      {root.empty() ? file.str() : relativeTo(file, root), step, std::move(message), fatal});
}

void Remarks::addNotice(const std::string &notice) {
  if (!llvm::is_contained(notices, notice))
    notices.push_back(notice);
}

void Remarks::add(const Remarks &other) {
  problems.insert(other.problems.begin(), other.problems.end());
  for (const std::string &notice : other.notices)
    addNotice(notice);
}

} // namespace cuspill
