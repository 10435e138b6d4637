// Finds the edits that may have made a kernel worse. Start at EditFinder::addTo().
#pragma once

#include "baseline/Definitions.h"
#include "baseline/Reference.h"
#include "model/Sources.h"

namespace cuspill {

class EditFinder {
public:
  EditFinder(const Reference &reference, const Sources &sources)
      : reference(reference), sources(sources) {}

  /// Sets the comparison's changedLines, newArguments, editedNames and otherEdits.
  void addTo(Comparison &comparison, const Kernel &kernel, const TargetFacts &facts);

private:
  using Passage = std::pair<std::string, LineRange>;

  llvm::ArrayRef<unsigned> editedIn(const std::string &file) const;
  const FileDefinitions &definitionsOf(const std::string &file);
  /// The kernel's source and file, and the edited files that its compile reads.
  Strings filesOf(const Kernel &kernel) const;

  Location instantiatingLineOf(const Kernel &kernel) const;
  std::vector<Passage> passagesOf(const Kernel &kernel, const TargetFacts &facts);
  std::vector<EditedName> editedNamesOf(const Kernel &kernel, const TargetFacts &facts);

  const Reference &reference;
  const Sources &sources;
  std::map<std::string, FileDefinitions> files;
};

} // namespace cuspill
