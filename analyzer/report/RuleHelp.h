// Turns a check's manual page into stand-alone help text. Start at helpFor().
#pragma once

#include "checks/Rules.h"

namespace cuspill {

/// A check's page in the manual, for a reader who does not have the other pages.
struct RuleHelp {
  std::string title;
  /// Plain text: the title, and the page's first paragraph.
  std::string description;
  std::string markdown;
};

RuleHelp helpFor(const Rule &rule);

} // namespace cuspill
