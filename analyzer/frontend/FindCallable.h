// Chooses the author's lambda or functor among those that a generic kernel is instantiated with and
// calls. docs/labels.md has the rule. Start at findCallable().
#pragma once

#include "frontend/Authorship.h"
#include "frontend/References.h"
#include "frontend/TemplateMentions.h"

#include <optional>

namespace cuspill {

struct FoundCallable {
  /// The operator, method or function that has the code.
  const clang::FunctionDecl *body = nullptr;
  /// What the template arguments have of it: its class, or the function itself.
  const clang::Decl *argument = nullptr;
  /// As in Callable.
  bool incidental = false;
};

std::optional<FoundCallable> findCallable(const clang::FunctionDecl &kernel,
                                          const TemplateMentions &mentions, References &references,
                                          const Authorship &authorship);

} // namespace cuspill
