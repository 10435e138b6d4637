#include "commands/ClangCompileDatabase.h"

#include "commands/FileCheck.h"
#include "project/Planner.h"
#include "project/Recognition.h"
#include "support/FileKinds.h"
#include "support/Log.h"
#include "worker/ClangArguments.h"

namespace cuspill {
namespace {

/// The user's clang-diagnostic-* checks depend on them.
Strings warningFlagsOf(const DatabaseEntry &entry, const CompileCommand &command) {
  Strings flags;
  for (StringRef word : command.kind == Compiler::Nvcc ? command.arguments : entry.arguments)
    if (word.consume_front("-Xcompiler=");
        word.starts_with("-W") && !word.contains(',') && !word.starts_with("-Werror"))
      flags.push_back(word.str());
  flags.insert(flags.end(), {"-Wno-unknown-warning-option", "-Wno-unused-command-line-argument",
                             "-Wno-unknown-cuda-version"});
  return flags;
}

class Translator {
public:
  Translator(const Context &context, const Selection &selection)
      : inputs(readInputs(context, selection)), installation(context.settings.installation),
        planner(context, selection, inputs) {}

  /// The file is the compile's source, or a header of that.
  void add(const DatabaseEntry &compile, const std::string &file) {
    if (dialectOf(compile) == Dialect::Other && !isCudaSource(compile.file))
      return; // Clang's tools may well read its command as it is.
    translated.insert(file);
    const auto config = planner.configs.configFor(compile.file);
    if (config == nullptr)
      return;
    auto unit = planner.plan(compile, config);
    if (!unit) {
      planner.remarks.addProblem(file, Problem::Step::Input, llvm::toString(unit.takeError()));
      return;
    }
    const Job &job =
        *llvm::find_if(llvm::reverse(unit->jobs), [](const Job &each) { return !each.target.jit; });
    Strings arguments = clangCommandFor(job, installation);
    if (StringRef(job.toolchain.version).starts_with("12.0."))
      arguments.insert(arguments.begin() + 1,
                       {"-isystem", joinPath(installation.shims, "cuda-12.0")});
    llvm::append_range(arguments, warningFlagsOf(compile, job.command));
    const std::string origin = inputs.databasePath.empty() ? "" : resolvePath(inputs.databasePath);
    arguments.insert(arguments.end(),
                     {formatted("-D{0}=\"{1}\"", originMacro, origin), "-c", file});
    entries.push_back({job.command.folder, file, std::move(arguments)});
  }

  ClangCompileDatabase finish() {
    if (!inputs.databaseFailure.empty())
      planner.remarks.addProblem(inputs.databasePath, Problem::Step::Input, inputs.databaseFailure);
    else if (!inputs.databasePath.empty())
      for (DatabaseEntry &entry : valueOrLog(readAllEntries(inputs.databasePath),
                                             "leaving out the entries that are not CUDA")
                                      .value_or(std::vector<DatabaseEntry>()))
        if (!translated.contains(entry.file) && !compilesCuda(entry))
          entries.push_back(std::move(entry));
    return {std::move(entries),
            {.root = inputs.root,
             .problems = {planner.remarks.problems.begin(), planner.remarks.problems.end()},
             .notices = planner.remarks.notices}};
  }

  const Inputs inputs;
  std::set<std::string> translated;

private:
  const Installation &installation;
  Planner planner;
  std::vector<DatabaseEntry> entries;
};

} // namespace

ClangCompileDatabase translateDatabase(const Context &context, const Selection &selection) {
  Translator translator(context, selection);
  const Inputs &inputs = translator.inputs;
  for (const DatabaseEntry &entry : inputs.database())
    translator.add(entry, entry.file);
  if (inputs.databasePath.empty())
    for (const std::string &path : inputs.paths)
      for (const std::string &file :
           isFolder(path) ? filesUnder(path, isCudaSource).files : Strings{path})
        translator.add(inputs.standInFor(file), file);
  return translator.finish();
}

ClangCompileDatabase translateFiles(const Context &context, const Selection &selection) {
  Translator translator(context, selection);
  for (const std::string &file : translator.inputs.paths)
    if (const auto compiles = compilesFor(context, selection, translator.inputs, file);
        !compiles.empty())
      translator.add(compiles.front(), file);
  return translator.translated.empty() ? ClangCompileDatabase{} : translator.finish();
}

} // namespace cuspill
