#include "project/SelectUnits.h"

#include "project/Includers.h"
#include "support/FileKinds.h"
#include "support/Log.h"
#include "support/Parallel.h"

#include <algorithm>

namespace cuspill {
namespace {

bool sameCompile(const Unit &a, const Unit &b) {
  return llvm::equal(a.jobs, b.jobs, [](const Job &x, const Job &y) {
    CompileCommand other = y.command;
    other.output = x.command.output;
    other.folder = x.command.folder;
    return x.target == y.target && x.command == other;
  });
}

class Selector {
public:
  Selector(const ProjectContext &context, const Selection &selection, const Snapshot &snapshot,
           const Inputs &inputs, ListIncludes listIncludes)
      : context(context), selection(selection), snapshot(snapshot), inputs(inputs),
        listIncludes(listIncludes), planner(context, selection, inputs) {}

  SelectedUnits select() {
    if (!inputs.databaseFailure.empty()) {
      complain(inputs.databasePath, inputs.databaseFailure);
      return {{}, remarks};
    }
    if (inputs.paths.empty() && inputs.database.empty())
      complain(inputs.databasePath, "it has no CUDA compile; is CUDA enabled in this build?");
    if (inputs.paths.empty())
      addAll(inputs.database);
    for (const std::string &path : inputs.paths) {
      if (!snapshot.has(path))
        complain(path, "there is no such file or folder");
      else if (isFolder(path))
        addFolder(path);
      else
        addFile(path);
    }
    addIncluders();
    if (!excluded.empty())
      remarks.addNotice(
          formatted("{0} excludes {1}", configFileName, counted(excluded.size(), "file")));
    if (selection.database.path.empty() && !inputs.database.empty() && !fromChangedFiles())
      remarks.addNotice("the compile commands come from " + databaseName());
    std::ranges::stable_sort(units, {}, &Unit::source);
    return {numbered(std::move(units)), remarks};
  }

private:
  /// A file or folder that is checked through the sources that include it.
  struct Header {
    std::string path;
    /// If set, it is an error that no source includes it.
    bool needed = true;
  };

  bool fromChangedFiles() const { return selection.mode == SelectionMode::ChangedFiles; }
  /// Whether the user named the database, in which case a file missing from it is an error.
  bool databaseIsBinding() const {
    return selection.mode == SelectionMode::Explicit && !selection.database.path.empty();
  }
  std::string databaseName() const {
    return inputs.databaseOrigin == DatabaseOrigin::Recorded
               ? "the record of 'cuspill launch'"
               : relativeTo(inputs.databasePath, inputs.workTree);
  }

  void complain(StringRef path, std::string message) {
    remarks.addProblem(path, Problem::Step::Input, std::move(message));
  }

  bool skipIfExcluded(const std::string &file) {
    return configs.excludes(file, file) && (excluded.insert(file), true);
  }

  std::optional<Unit> plan(const DatabaseEntry &entry) {
    const auto config = configs.configFor(entry.file);
    if (config == nullptr || skipIfExcluded(entry.file))
      return std::nullopt;
    if (!snapshot.has(entry.file)) {
      complain(entry.file, "the compile database lists it, but it does not exist; if it is "
                           "generated, build first, and else configure again");
      return std::nullopt;
    }
    auto unit = planner.plan(entry, config);
    if (unit)
      return std::move(*unit);
    complain(entry.file, llvm::toString(unit.takeError()));
    return std::nullopt;
  }

  /// Whether an identical compile is already selected, as when a static and a shared library share
  /// a source.
  bool isSelected(const Unit &unit) {
    return llvm::any_of(bySource[unit.source],
                        [&](size_t at) { return sameCompile(units[at], unit); });
  }

  void add(Unit unit) {
    if (isSelected(unit))
      return;
    bySource[unit.source].push_back(units.size());
    units.push_back(std::move(unit));
  }

  bool addAll(llvm::ArrayRef<DatabaseEntry> entries) {
    for (const DatabaseEntry &entry : entries)
      if (auto unit = plan(entry))
        add(std::move(*unit));
    return !entries.empty();
  }

  DatabaseEntry standInFor(const std::string &file) {
    if (const DatabaseEntry *neighbour = inputs.neighbourOf(file))
      remarks.addNotice(formatted("{0} is not in {1}, so it is checked with the flags of {2}",
                                  inputs.relative(file), databaseName(),
                                  inputs.relative(neighbour->file)));
    return inputs.standInFor(file);
  }

  void addFile(const std::string &path) {
    const bool built = addAll(inputs.entriesFor(path));
    if (fromChangedFiles()) { // a source may be included, too, and so may an excluded header
      headers.push_back({path, /*needed=*/!built});
    } else if (built || skipIfExcluded(path)) {
      return;
    } else if (isHeader(path) || (databaseIsBinding() && isSource(path))) {
      headers.push_back({path});
    } else if (isSource(path)) {
      addAll(standInFor(path));
    } else {
      complain(path, "it is neither a CUDA source nor a header; name a build folder with -p");
    }
  }

  void addFolder(const std::string &folder) {
    const auto [sources, links, closed] = filesUnder(folder, isCudaSource);
    const bool built = addAll(inputs.entriesFor(folder));
    const bool hasHeaders = !filesUnder(folder, isHeader).files.empty();
    if (hasHeaders && !isWithin(inputs.root, folder))
      headers.push_back({folder, /*needed=*/!built && sources.empty() && !fromChangedFiles()});
    if (fromChangedFiles())
      return;
    if (built) {
      const auto unbuilt = llvm::count_if(sources, [&](const std::string &file) {
        return std::ranges::count(inputs.database, file, &DatabaseEntry::file) == 0 &&
               !configs.excludes(file, file);
      });
      if (unbuilt > 0)
        remarks.addNotice(formatted("not checked, because {0} does not build them: {1}",
                                    databaseName(), counted(unbuilt, ".cu file")));
      return;
    }
    llvm::for_each(sources, [&](const std::string &file) { addFile(file); });
    for (const std::string &link : links)
      remarks.addNotice(
          formatted("{0} is a link to a folder elsewhere, and is checked only if it is named",
                    inputs.relative(link)));
    if (llvm::is_contained(closed, folder)) {
      complain(folder, "there is no permission to read this folder");
      return;
    }
    for (const std::string &path : closed)
      if (!configs.excludes(path, path))
        remarks.addNotice(formatted("{0} is not checked, because there is no permission to read it",
                                    inputs.relative(path)));
    if (sources.empty() && hasHeaders && isWithin(inputs.root, folder))
      headers.push_back({folder});
    else if (sources.empty() && !hasHeaders)
      complain(folder, "it has no .cu file and no header");
  }

  /// The likely includers that could add a unit, or show that a header has an includer.
  std::vector<Unit> candidates(const Strings &paths) {
    const bool anyNeeded = llvm::any_of(headers, std::mem_fn(&Header::needed));
    std::vector<Unit> found;
    for (const Includer &includer : likelyIncluders(paths, selection.mode, snapshot, planner))
      if (auto unit = plan(includer.entry); unit && (anyNeeded || !isSelected(*unit)))
        found.push_back(std::move(*unit));
    return found;
  }

  void addIncluders() {
    Strings paths;
    for (const Header &header : headers)
      paths.push_back(header.path);
    if (paths.empty())
      return;
    auto likely = candidates(paths);
    Strings failures(likely.size());
    forEachInParallel(likely.size(), context.settings.jobs, [&](size_t at) {
      Unit &unit = likely[at];
      auto included = listIncludes(unit);
      if (!included) {
        failures[at] = llvm::toString(included.takeError());
        return;
      }
      included->erase(resolvePath(unit.command().file));
      for (const std::string &path : paths)
        if (llvm::any_of(*included, [resolved = resolvePath(path)](StringRef file) {
              return isWithin(file, resolved);
            }))
          unit.headers.push_back(inputs.relative(path));
    });
    std::set<std::string> reached;
    for (auto [unit, failure] : llvm::zip(likely, failures)) {
      reached.insert(unit.headers.begin(), unit.headers.end());
      if (!unit.headers.empty())
        add(std::move(unit));
      else if (!failure.empty() && !isSelected(unit) &&
               !llvm::is_contained(paths, unit.command().file))
        complain(unit.source, "cannot tell which headers it includes: " + failure);
    }
    for (const Header &header : headers)
      if (header.needed && !reached.contains(inputs.relative(header.path)))
        addOrphan(header.path);
  }

  void addOrphan(const std::string &header) {
    if (fromChangedFiles()) {
      if (isCudaSource(header) && !skipIfExcluded(header))
        addAll(standInFor(header));
      else if (header.ends_with(".cuh") && !skipIfExcluded(header))
        remarks.addNotice(formatted("{0} is not checked, because no CUDA source includes it",
                                    inputs.relative(header)));
    } else if (databaseIsBinding()) {
      complain(header,
               formatted("{0} neither compiles it nor has a file that includes it; configure "
                         "the build again, or check it without -p",
                         inputs.databasePath));
    } else if (isFolder(header)) {
      complain(header, "it has no .cu file, and none includes its headers; name the build with -p");
    } else if (auto unit = plan(inputs.standInFor(header))) {
      remarks.addNotice(
          formatted("no .cu file includes {0}, so it is compiled alone", unit->source));
      unit->headers = {unit->source};
      add(std::move(*unit));
    }
  }

  const ProjectContext &context;
  const Selection &selection;
  const Snapshot &snapshot;
  const Inputs &inputs;
  ListIncludes listIncludes;
  Planner planner;
  Remarks &remarks = planner.remarks;
  ConfigTree &configs = planner.configs;
  std::vector<Unit> units;
  std::map<std::string, std::vector<size_t>> bySource;
  std::vector<Header> headers;
  std::set<std::string> excluded;
};

} // namespace

SelectedUnits selectUnits(const ProjectContext &context, const Selection &selection,
                          const Snapshot &snapshot, const Inputs &inputs,
                          ListIncludes listIncludes) {
  return Selector(context, selection, snapshot, inputs, listIncludes).select();
}

std::vector<Unit> otherRelocatableUnits(const ProjectContext &context, const Selection &selection,
                                        const Inputs &inputs, llvm::ArrayRef<Unit> selected) {
  // The user did not ask about these files, so what is wrong with them is only logged.
  Planner planner(context, selection, inputs);
  std::vector<Unit> units;
  for (const DatabaseEntry &entry : inputs.database) {
    const auto config = planner.configs.configFor(entry.file);
    auto unit = config ? valueOrLog(planner.plan(entry, config),
                                    entry.file + " is left out of device links")
                       : std::nullopt;
    if (unit && unit->command().options.relocatable &&
        llvm::none_of(selected, [&](const Unit &other) { return sameCompile(other, *unit); }))
      units.push_back(std::move(*unit));
  }
  return units;
}

} // namespace cuspill
