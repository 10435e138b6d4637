#include "commands/Commands.h"
#include "model/Config.h"
#include "project/Inputs.h"
#include "project/Recognition.h"
#include "support/Log.h"
#include "support/SourceSummary.h"
#include "support/Yaml.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

#include <filesystem>

namespace cuspill {
namespace {

/// The file that a build folder's commands come from; empty if it has none.
std::string commandsFileIn(const std::string &folder) {
  for (const char *name : {databaseName, "build.ninja"})
    if (exists(joinPath(folder, name)))
      return joinPath(folder, name);
  return "";
}

/// The newest with a CUDA compile, in the folder or up to two below it. A build in which only
/// other compilers have GPU code is chosen last, so that a check can name them.
std::string findBuild(const std::string &folder) {
  constexpr int deepest = 1;
  std::set<std::string> places{folder};
  std::error_code error;
  for (llvm::sys::fs::recursive_directory_iterator entry(folder, error, /*follow_symlinks=*/false),
       end;
       entry != end; entry.increment(error)) {
    if (entry.level() == deepest || fileNameOf(entry->path()).starts_with("."))
      entry.no_push();
    places.insert(entry->path());
    if (const auto database = databaseIn(entry->path()); database && isFolder(*database))
      places.insert(*database);
  }
  std::map<std::pair<bool, int64_t>, std::string> ranked;
  for (const std::string &place : places)
    if (const std::string file = commandsFileIn(place); !file.empty())
      if (const auto entries = valueOrLog(readDatabase(place), "ignoring a build");
          entries && !entries->empty())
        ranked.try_emplace({llvm::any_of(*entries, compilesCuda), changeTimeOf(file)}, place);
  return ranked.empty() ? "" : ranked.rbegin()->second;
}

/// Says where the commands will come from if the file names no build.
std::string withoutBuild(const Context &context, const std::string &folder) {
  const Inputs inputs = readInputs(context, {.paths = {folder}});
  if (inputs.databaseOrigin == DatabaseOrigin::Recorded)
    return "The compile commands come from the record of 'cuspill launch'.";
  if (!inputs.databaseFailure.empty())
    return "A build was found, but is not usable: " + inputs.databaseFailure;
  return "No build with a compile database was found: set 'flags' there, or\nconfigure with "
         "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON and set 'build'. For Make, build once\nwith "
         "'cuspill launch' in front of the compiler.";
}

std::string line(StringRef key, const auto &value) {
  YAML::Emitter out;
  out << YAML::Flow << value;
  return formatted("{0}: {1}\n", key, out.c_str());
}

} // namespace

ExitStatus runInit(const Context &context, const Invocation &invocation) {
  const Selection &selection = invocation.request.selection;
  const std::string folder = resolvePath(selection.paths.empty() ? "." : selection.paths.front());
  const std::string file = joinPath(folder, configFileName);
  if (!isFolder(folder))
    return complain(failure("{0} is no folder", folder));
  if (exists(file))
    return complain(failure("{0} is there already; edit it, or remove it first",
                            relativeTo(file, currentFolder())));
  if (!selection.database.path.empty())
    if (Error error = readDatabase(selection.database.path).takeError())
      return complain(std::move(error));
  const std::string build =
      selection.database.path.empty() ? findBuild(folder) : resolvePath(selection.database.path);
  const std::string shown = std::filesystem::path(build).lexically_relative(folder);

  std::string text = "# cuspill's settings. Its docs/configuration.md describes each key.\n\n";
  text += build.empty() ? "# build: build\n" : line("build", shown);
  text += selection.overrides.archs.empty()
              ? "# architectures: [sm_80, sm_90, sm_120]\n"
              : line("architectures", namesOf(selection.overrides.archs));
  text += selection.overrides.flags ? line("flags", *selection.overrides.flags)
                                    : "# flags: -Iinclude --use_fast_math\n";
  text += R"(# exclude: [third_party]
# baseline: kernels.yaml

checks:
  cuspill-register-spill: warning # 'error' makes any spill fail the run
)";
  if (Error error = writeAtomically(file, text))
    return complain(std::move(error));
  llvm::outs() << printable(
      formatted("Wrote {0}. {1}\nNext: cuspill check\n", relativeTo(file, currentFolder()),
                build.empty() ? withoutBuild(context, folder)
                              : "The compile commands come from " + shown + "."));
  return Clean;
}

} // namespace cuspill
