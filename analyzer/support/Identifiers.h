// What an ASCII identifier of C++ or of the shell is made of.
#pragma once

#include <llvm/ADT/StringExtras.h>

namespace cuspill {

inline bool isIdentifierCharacter(char c) { return llvm::isAlnum(c) || c == '_'; }

} // namespace cuspill
