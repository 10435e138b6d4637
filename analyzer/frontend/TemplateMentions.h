// What the template arguments of an instantiation are made of, at any depth. Start at mentionsOf().
#pragma once

#include "model/KernelOrigin.h"

#include <llvm/ADT/SetVector.h>

namespace clang {
class Decl;
} // namespace clang

namespace cuspill {

struct TemplateMentions {
  /// The canonical declarations of the classes and functions.
  llvm::SetVector<const clang::Decl *> declarations;
  TemplateNames names;
};

/// It takes in the arguments of the classes and functions around the declaration, and around each
/// class that it finds, with its bases.
TemplateMentions mentionsOf(const clang::Decl &declaration);

} // namespace cuspill
