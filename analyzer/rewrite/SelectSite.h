// Decides whether one access of a local array can become selects, and finds the parts of its text.
// Start at selectSiteOf().
#pragma once

#include "rewrite/IndexedArrays.h"

namespace cuspill {

/// The texts all point into the file's buffer, and lie within `replaced`.
struct SelectSite {
  /// A load's element, or an update's whole statement with its semicolon.
  TextSpan replaced;
  /// The element, and its parts on either side of the subscript: "m[j]", "i" and ".x".
  StringRef element;
  StringRef head;
  StringRef index;
  StringRef tail;
  /// As extentOf() gives it.
  std::string extent;
  bool isUpdate = false;
  /// The right side of an assignment.
  StringRef operand;
  /// It, or the index, has an effect, so it must be evaluated first, as C++17 has it.
  bool operandFirst = false;
  bool indexHasComma = false;
};

/// Returns nothing unless the access is a load, or an update that is a whole statement, and selects
/// on a copy of the element would do the same.
std::optional<SelectSite> selectSiteOf(const IndexedArray &array, const ArrayAccess &access,
                                       const SourceEditor &editor);

} // namespace cuspill
