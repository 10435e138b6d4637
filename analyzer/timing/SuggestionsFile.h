// The JSON of `cuspill suggest`, as cuspill-time reads it and writes it back with the times.
#pragma once

#include "timing/TimeChanges.h"

namespace cuspill {

class SuggestionsFile {
public:
  static Expected<SuggestionsFile> read(const std::string &path);

  /// The nearest of the folder and its ancestors that has the changes' files.
  Expected<std::string> rootFrom(const std::string &folder) const;

  /// These two take one timing for each change.
  void printText(llvm::ArrayRef<Timing> timings, llvm::raw_ostream &out) const;
  void printJson(llvm::ArrayRef<Timing> timings, llvm::raw_ostream &out);

  /// The suggestions, or if there are none, the points of the sweeps that nothing beats.
  std::vector<TimedChange> changes;

private:
  Error add(llvm::json::Object &object, const llvm::json::Object &owner);

  /// It is on the heap, so that a move keeps the pointers into it valid.
  std::unique_ptr<llvm::json::Value> document;
  /// Each change's own object in the document.
  std::vector<llvm::json::Object *> objects;
};

} // namespace cuspill
