// A JSON wrapper with which tests read cuspill's output.
#pragma once

#include "support/Text.h"

#include <llvm/Support/JSON.h>

namespace cuspill::test {

/// A JSON value whose accessors throw, and so fail the test, where the shape is not the expected.
class Json {
public:
  static Json parse(StringRef text);

  Json operator[](StringRef key) const;
  Json operator[](size_t position) const;
  std::vector<Json> items() const;
  /// all() returns the elements whose key has that text, and the() requires exactly one.
  std::vector<Json> all(StringRef key, StringRef text) const;
  Json the(StringRef key, StringRef text) const;
  /// Each element's text under the key, or with no key the elements themselves.
  Strings texts(StringRef key = "") const;

  std::string text() const;
  int number() const;
  bool boolean() const;
  bool has(StringRef key) const { return value.getAsObject() && value.getAsObject()->get(key); }
  bool isNull() const { return value.getAsNull().has_value(); }

private:
  explicit Json(llvm::json::Value value) : value(std::move(value)) {}
  [[noreturn]] void fail(const std::string &expected) const;

  llvm::json::Value value;
};

} // namespace cuspill::test
