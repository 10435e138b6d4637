// DeviceFunction: a function as the front end hands it to code that reads the AST.
#pragma once

#include <string>
#include <vector>

namespace clang {
class FunctionDecl;
} // namespace clang

namespace cuspill {

/// A kernel or a __noinline__ function for which Clang has generated code.
struct DeviceFunction {
  const clang::FunctionDecl *declaration = nullptr;
  std::string symbol;
  bool isKernel = false;
  bool callsItself = false;
  /// The positions, from 1, of the parameters that the IR passes `byval`. It is empty if the IR's
  /// parameters do not correspond to the declaration's.
  std::vector<unsigned> byValParameters;
};

} // namespace cuspill
