// The clang-tidy check class. The module registers it once for each of cuspill's rules.
#pragma once

#include "tidy/Options.h"

#include <clang-tidy/ClangTidyCheck.h>

namespace cuspill {
struct Finding;
struct Report;
} // namespace cuspill

namespace cuspill::tidy {

/// Reports one rule's findings. They come from the same analysis as the command line's, which the
/// checks of a translation unit share.
class Check : public clang::tidy::ClangTidyCheck {
public:
  Check(StringRef name, clang::tidy::ClangTidyContext *context);

  bool isLanguageVersionSupported(const clang::LangOptions &language) const override {
    return language.CUDA;
  }
  void storeOptions(clang::tidy::ClangTidyOptions::OptionMap &options) override;
  void registerPPCallbacks(const clang::SourceManager &sources, clang::Preprocessor *preprocessor,
                           clang::Preprocessor *expander) override;
  void registerMatchers(clang::ast_matchers::MatchFinder *finder) override;
  void check(const clang::ast_matchers::MatchFinder::MatchResult &match) override;

private:
  struct Analyses;
  static std::shared_ptr<Analyses> sharedAnalyses();

  Expected<Report> analyse(const clang::SourceManager &sources) const;
  void tell(const Finding &finding, const Report &report, clang::SourceManager &sources);

  std::string name;
  OptionValues values = defaultOptions();
  std::optional<std::string> origin;
  TidyAdjustments adjustments;
  std::shared_ptr<Analyses> analyses = sharedAnalyses();
};

} // namespace cuspill::tidy
