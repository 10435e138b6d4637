#include "frontend/ErrorCollector.h"

#include "frontend/Locations.h"

#include <clang/Basic/DiagnosticAST.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/LexDiagnostic.h>

namespace cuspill {
namespace {

std::optional<FixupKind> fixupFor(unsigned diagnostic) {
  switch (diagnostic) {
  case clang::diag::err_shared_var_init:
    return FixupKind::SharedInitialiser;
  case clang::diag::err_pragma_loop_precedes_nonloop:
  case clang::diag::err_pragma_loop_compatibility:
  case clang::diag::err_pragma_loop_invalid_argument_type:
  case clang::diag::err_requires_positive_value:
    return FixupKind::UnrollPragma;
  case clang::diag::err_pp_file_not_found:
  case clang::diag::err_pp_hash_error:
    return FixupKind::NvccMacro;
  case clang::diag::err_deduction_guide_target_attr:
    return FixupKind::DeductionGuide;
  case clang::diag::err_asm_invalid_escape:
    return FixupKind::AssemblyRegister;
  case clang::diag::err_asm_invalid_operand_number:
    return FixupKind::AssemblyOperand;
  case clang::diag::err_param_default_argument_references_param:
    return FixupKind::ShadowedDefault;
  case clang::diag::err_expected:
    return FixupKind::AssemblyComma;
  default:
    return std::nullopt;
  }
}

} // namespace

void ErrorCollector::HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                                      const clang::Diagnostic &info) {
  constexpr unsigned maxErrorsShown = 3;
  if (level < clang::DiagnosticsEngine::Error)
    return;
  DiagnosticConsumer::HandleDiagnostic(level, info);
  places.push_back(info.getLocation());
  refused |= info.getID() == clang::diag::err_pp_hash_error;

  llvm::SmallString<128> message;
  info.FormatDiagnostic(message);
  std::string place;
  if (info.getLocation().isValid() && info.hasSourceManager()) {
    const clang::SourceManager &sources = info.getSourceManager();
    const Location at = locationOf(info.getLocation(), sources, paths);
    place = formatted("{0}:{1}:{2}: ", at.file, at.line, at.column);
    const auto fixup = fixupFor(info.getID());
    // The text of an asm often comes from a macro, and must be fixed up where it is spelt.
    const bool inAssembly = fixup == FixupKind::AssemblyRegister ||
                            fixup == FixupKind::AssemblyComma ||
                            fixup == FixupKind::AssemblyOperand;
    const clang::SourceLocation inFile = inAssembly ? sources.getSpellingLoc(info.getLocation())
                                                    : sources.getFileLoc(info.getLocation());
    // Each instantiation repeats the error, and the fixup must not move on to another line.
    if (fixup && fixupLocations.insert(inFile).second)
      fixedUp |= files.fixUp(*fixup, sources.getFilename(inFile), sources.getFileOffset(inFile));
  }
  if (getNumErrors() <= maxErrorsShown)
    text += formatted("\n  {0}error: {1}", place, message.str().take_front(400));
}

} // namespace cuspill
