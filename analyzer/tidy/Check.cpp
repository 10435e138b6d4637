#include "tidy/Check.h"

#include "commands/FileCheck.h"

#include <clang/ASTMatchers/ASTMatchFinder.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>

namespace cuspill::tidy {
namespace {

/// Loads the location's file if necessary. When clang-tidy checks a header alone, it has not read
/// the source through which cuspill analysed that header.
clang::SourceLocation placeOf(const Location &location, const Report &report,
                              clang::SourceManager &sources) {
  const auto file =
      sources.getFileManager().getOptionalFileRef(joinPath(report.root, location.file));
  if (!file || !location.known())
    return sources.getLocForStartOfFile(sources.getMainFileID());
  return sources.translateLineCol(sources.getOrCreateFileID(*file, clang::SrcMgr::C_User),
                                  location.line, std::max(location.column, 1U));
}

/// Editors read one line of each message.
std::string oneLine(StringRef text) {
  return printable(replaceAll(replaceAll(text, "\n  ", " "), "\n", " "));
}

} // namespace

/// The reports for one translation unit, keyed by the options that they were made with.
struct Check::Analyses {
  std::map<OptionValues, Report> reports;
  std::set<std::string> told;
};

/// clang-tidy makes its checks anew for each translation unit, after it has destroyed the last.
std::shared_ptr<Check::Analyses> Check::sharedAnalyses() {
  static std::weak_ptr<Analyses> current;
  std::shared_ptr<Analyses> analyses = current.lock();
  if (!analyses)
    current = analyses = std::make_shared<Analyses>();
  return analyses;
}

Check::Check(StringRef name, clang::tidy::ClangTidyContext *context)
    : ClangTidyCheck(name, context), name(name) {
  const clang::tidy::ClangTidyOptions &configured = context->getOptions();
  adjustments = {configured.ExtraArgsBefore.value_or(Strings()),
                 configured.ExtraArgs.value_or(Strings()),
                 configured.RemovedArgs.value_or(Strings())};
  const OptionsView shared(sharedPrefix, configured.CheckOptions, context);
  for (auto &[option, value] : values)
    value = Options.get(option, shared.get(option, value)).str();
}

void Check::storeOptions(clang::tidy::ClangTidyOptions::OptionMap &options) {
  for (const auto &[option, value] : values) {
    Options.store(options, option, value);
    options.try_emplace(formatted("{0}.{1}", sharedPrefix, option), value);
  }
}

void Check::registerPPCallbacks(const clang::SourceManager & /*sources*/,
                                clang::Preprocessor *preprocessor,
                                clang::Preprocessor * /*expander*/) {
  for (const StringRef definition :
       llvm::make_first_range(preprocessor->getPreprocessorOpts().Macros))
    if (const auto [macro, value] = definition.split('='); macro == originMacro)
      origin = value.trim('"');
}

void Check::registerMatchers(clang::ast_matchers::MatchFinder *finder) {
  finder->addMatcher(clang::ast_matchers::translationUnitDecl(), this);
}

Expected<Report> Check::analyse(const clang::SourceManager &sources) const {
  auto request = requestFor(values, origin, adjustments);
  if (!request)
    return request.takeError();
  Snapshot snapshot;
  llvm::SmallString<256> file(
      sources.getBufferName(sources.getLocForStartOfFile(sources.getMainFileID())));
  sources.getFileManager().makeAbsolutePath(file);
  // With --vfsoverlay an editor has clang-tidy read its buffer.
  if (const StringRef text = sources.getBufferData(sources.getMainFileID());
      readIfPresent(file.str().str()) != text)
    snapshot.buffers.push_back({resolvePath(file), text.str()});
  return checkFile(moduleContext(), *request, snapshot, file.str().str()).report;
}

void Check::check(const clang::ast_matchers::MatchFinder::MatchResult &match) {
  clang::SourceManager &sources = *match.SourceManager;
  const auto [entry, added] = analyses->reports.try_emplace(values);
  Report &report = entry->second;
  if (added) {
    if (auto made = analyse(sources))
      report = std::move(*made);
    else
      report.problems = {{.message = llvm::toString(made.takeError())}};
  }
  for (const Problem &problem : report.problems)
    if (analyses->told.insert(problem.message).second)
      diag(placeOf({}, report, sources), "%0",
           problem.fatal ? clang::DiagnosticIDs::Error : clang::DiagnosticIDs::Warning)
          << oneLine(formatted("{0}{1}{2}", problem.file, problem.file.empty() ? "" : ": ",
                               problem.message));
  for (const Finding &finding : report.findings)
    if (finding.check == name)
      tell(finding, report, sources);
}

void Check::tell(const Finding &finding, const Report &report, clang::SourceManager &sources) {
  std::vector<clang::FixItHint> hints;
  const Fix fix = report.fixesConfirmed ? finding.fix : Fix();
  for (const Fix::Edit &edit : fix.edits) {
    const clang::SourceLocation start = placeOf(edit.location, report, sources);
    hints.push_back(clang::FixItHint::CreateReplacement(
        clang::CharSourceRange::getCharRange(start,
                                             start.getLocWithOffset(static_cast<int>(edit.length))),
        edit.text));
  }
  diag(placeOf(finding.location, report, sources), "%0")
      << oneLine(finding.message) << llvm::ArrayRef(hints);
  for (const Note &note : finding.notes)
    diag(placeOf(note.location, report, sources), "%0", clang::DiagnosticIDs::Note)
        << oneLine(note.message);
}

} // namespace cuspill::tidy
