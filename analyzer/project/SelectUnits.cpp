#include "project/SelectUnits.h"

#include "project/Includers.h"
#include "project/Recognition.h"
#include "project/ShellCommand.h"
#include "support/FileKinds.h"
#include "support/Log.h"
#include "support/SourceSummary.h"

#include <algorithm>

namespace cuspill {
namespace {

class Selector {
public:
  Selector(const ProjectContext &context, const Selection &selection, const Snapshot &snapshot,
           const Inputs &inputs, FindExposures findExposures)
      : selection(selection), snapshot(snapshot), inputs(inputs), findExposures(findExposures),
        planner(context, selection, inputs, snapshot) {}

  SelectedUnits select() {
    if (!inputs.databaseFailure.empty()) {
      reportUnusableDatabase();
      return {{}, remarks};
    }
    if (inputs.paths.empty() && inputs.database().empty())
      complain(inputs.databasePath, "it has no CUDA compile; is CUDA enabled in this build?");
    if (inputs.paths.empty())
      addAll(inputs.database());
    for (const std::string &path : inputs.paths) {
      if (fromChangedFiles())
        addChanged(path);
      else if (!snapshot.has(path))
        complain(path, "there is no such file or folder");
      else if (isFolder(path))
        addFolder(path);
      else
        addFile(path);
    }
    addIncluders();
    keepWhatTheMergeChanges();
    noteOtherCompilers();
    if (!excluded.empty())
      remarks.addNotice(
          formatted("{0} excludes {1}", configFileName, counted(excluded.size(), "file")));
    if (selection.database.path.empty() && !inputs.database().empty() && !fromChangedFiles())
      remarks.addNotice("the compile commands come from " + databaseName());
    std::ranges::stable_sort(units, {}, &Unit::source);
    return {numbered(std::move(units)), remarks, std::move(omissions), std::move(missing)};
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
               : relativeTo(inputs.databasePath, inputs.root);
  }

  void complain(StringRef path, std::string message) {
    remarks.addProblem(path, Problem::Step::Input, std::move(message));
  }

  /// A build that is not configured yet must not block a commit that has no code in it.
  void reportUnusableDatabase() {
    if (!fromChangedFiles() ||
        llvm::any_of(inputs.paths, [](StringRef path) { return isSource(path) || isHeader(path); }))
      complain(inputs.databasePath, inputs.databaseFailure);
    else if (!llvm::all_of(inputs.paths, isSurelyNotCode))
      remarks.addNotice("nothing is checked: " + inputs.databaseFailure);
  }

  void omit(Omission::Reason reason, StringRef file) {
    omissions.insert({reason, inputs.relative(file)});
  }

  bool skipIfExcluded(const std::string &file) {
    if (!configs.excludes(file, file))
      return false;
    excluded.insert(file);
    omit(Omission::Reason::Excluded, file);
    return true;
  }

  std::optional<Unit> plan(const DatabaseEntry &entry) {
    const auto config = configs.configFor(entry.file);
    if (config == nullptr || skipIfExcluded(entry.file))
      return std::nullopt;
    if (!snapshot.has(entry.file)) {
      missing.insert(inputs.relative(entry.file));
      return std::nullopt;
    }
    auto unit = planner.plan(entry, config);
    if (unit)
      return std::move(*unit);
    // A build that also has HIP or nvc++ sources must not block the commits to its CUDA ones.
    if (selection.mode != SelectionMode::Explicit && dialectOf(entry) == Dialect::Other &&
        !(isCudaSource(entry.file) && llvm::is_contained(inputs.paths, entry.file))) {
      logIfError(unit.takeError(), entry.file + " is not checked");
      byOtherCompiler[fileNameOf(findCompiler(entry.arguments).words.front())].insert(
          inputs.relative(entry.file));
    } else {
      complain(entry.file, llvm::toString(unit.takeError()));
    }
    omit(Omission::Reason::FailsNow, entry.file);
    return std::nullopt;
  }

  void noteOtherCompilers() {
    constexpr size_t mostNamed = 3;
    for (const auto &[compiler, sources] : byOtherCompiler) {
      Strings names(sources.begin(), sources.end());
      if (names.size() > mostNamed + 1) {
        names.resize(mostNamed);
        names.push_back(formatted("{0} more", sources.size() - mostNamed));
      }
      remarks.addNotice(formatted("not checked, because '{0}' is neither nvcc nor Clang compiling "
                                  "CUDA: {1}",
                                  compiler, listed(names)));
    }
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

  /// Unlike Snapshot::has(), it does not bring a file that is only in the work tree into the
  /// mirror, where that could hide a staged one.
  bool isInCommit(const std::string &path) const {
    return snapshot.mirror ? snapshot.mirror->provide(path, Mirror::Reach::Certain).has_value()
                           : snapshot.has(path);
  }

  /// Whatever its name, a compile may read it or may have relied on its absence. A source may be
  /// included too, and so may an excluded header.
  void addChanged(const std::string &path) {
    const bool present =
        (inputs.lists(path) || isSource(path) || path.ends_with(".cuh")) && isInCommit(path);
    std::vector<DatabaseEntry> entries =
        present ? inputs.entriesFor(path) : std::vector<DatabaseEntry>();
    llvm::erase_if(entries, [&](const DatabaseEntry &entry) { return !isInCommit(entry.file); });
    const bool built = addAll(entries);
    headers.push_back({path, /*needed=*/present && !built && !isFolder(path)});
  }

  void addFile(const std::string &path) {
    if (addAll(inputs.entriesFor(path)) || skipIfExcluded(path))
      return;
    if (isSource(path) && !databaseIsBinding())
      addAll(standInFor(path));
    else
      headers.push_back({path});
  }

  void addFolder(const std::string &folder) {
    const auto [sources, links, closed] = filesUnder(folder, isCudaSource);
    const bool built = addAll(inputs.entriesFor(folder));
    const bool wholeProject = isWithin(inputs.root, folder);
    const bool hasHeaders =
        (!wholeProject || sources.empty()) && !filesUnder(folder, isHeader).files.empty();
    if (hasHeaders && !wholeProject)
      headers.push_back({folder, /*needed=*/!built && sources.empty()});
    if (built) {
      size_t unbuilt = 0;
      for (const std::string &file : sources)
        if (!inputs.hasBuildFor(file) && !inputs.lists(file))
          addFile(file);
        else if (!inputs.lists(file) && !configs.excludes(file, file))
          ++unbuilt;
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
    if (sources.empty() && hasHeaders && wholeProject)
      headers.push_back({folder});
    else if (sources.empty() && !hasHeaders)
      complain(folder, "it has no .cu file and no header; for compiled files, give --binaries");
  }

  struct Candidates {
    std::vector<Unit> units;
    /// For each unit, as in Includer.
    std::vector<bool> certain;
  };

  /// The scan reads the work tree, so it must not trust a file whose staged version may include
  /// others.
  Strings unstagedThatMislead() const {
    const auto includedBy = [](const std::string &file) {
      const auto summary = summaryOfSource(file);
      Strings names = summary ? summary->probed : Strings{"(no file)"};
      for (const IncludeLine &include : summary ? summary->includes : std::vector<IncludeLine>())
        names.push_back((include.quoted ? "\"" : "<") + include.name);
      return names;
    };
    Strings paths = selection.unstaged;
    llvm::erase_if(paths, [&](const std::string &path) {
      if (!isSource(path) && !isHeader(path))
        return isSurelyNotCode(path); // The planner reads the staged configuration.
      return !isInCommit(path) ||
             (!linkTargetOf(path) && includedBy(path) == includedBy(snapshot.pathTo(path)));
    });
    return paths;
  }

  /// The likely includers that could add a unit, or show that a header has an includer.
  Candidates candidates(Strings paths) {
    llvm::append_range(paths, unstagedThatMislead());
    const bool anyNeeded = llvm::any_of(headers, std::mem_fn(&Header::needed));
    Candidates found;
    for (const Includer &includer : likelyIncluders(paths, selection, snapshot.buffers, planner)) {
      const std::string &file = includer.entry.file;
      if (configs.excludes(file, file)) {
        if (includer.depth || includer.certain)
          omit(Omission::Reason::Excluded, file);
      } else if (!fromChangedFiles() || isInCommit(file)) { // The commit may have deleted it.
        if (auto unit = plan(includer.entry); unit && (anyNeeded || !isSelected(*unit))) {
          found.units.push_back(std::move(*unit));
          found.certain.push_back(includer.certain);
        }
      }
    }
    return found;
  }

  void addIncluders() {
    Strings paths;
    for (const Header &header : headers)
      paths.push_back(header.path);
    if (paths.empty())
      return;
    auto [likely, certain] = candidates(paths);
    std::set<std::string> reached;
    std::map<std::string, std::string> failures;
    const std::vector<Exposure> exposures = findExposures(likely, paths);
    const std::set<StringRef> named(paths.begin(), paths.end());
    for (auto [at, unit, exposure] : llvm::enumerate(likely, exposures)) {
      for (const unsigned position : exposure.paths)
        unit.headers.push_back(inputs.relative(paths[position]));
      reached.insert(unit.headers.begin(), unit.headers.end());
      const bool isNamed = named.contains(unit.entry.file);
      if (!unit.headers.empty() || certain[at] ||
          (exposure.source && fromChangedFiles() && !isNamed))
        add(std::move(unit));
      else if (!exposure.failure.empty() && !isSelected(unit) && !isNamed)
        failures[unit.entry.file] = exposure.failure;
    }
    reportUnknownIncludes(failures, paths);
    for (const Header &header : headers)
      if (header.needed && !reached.contains(inputs.relative(header.path)))
        addOrphan(header.path);
  }

  /// A commit is blocked only by a source whose #include lines lead to one of its files.
  void reportUnknownIncludes(const std::map<std::string, std::string> &failures,
                             const Strings &paths) {
    std::set<std::string> includers;
    if (fromChangedFiles() && !failures.empty())
      for (const Includer &includer : likelyIncluders(paths, selection, snapshot.buffers, planner))
        if (includer.depth || includer.byName)
          includers.insert(includer.entry.file);
    for (const auto &[file, reason] : failures) {
      omit(Omission::Reason::FailsNow, file);
      if (!fromChangedFiles() || includers.contains(file))
        complain(file, "cannot tell which headers it includes: " + reason);
      else
        remarks.addNotice(formatted("cannot tell which headers {0} includes: {1}",
                                    inputs.relative(file), reason));
    }
  }

  void keepWhatTheMergeChanges() {
    for (Strings changed : selection.changedInOtherParents) {
      std::set<std::string> differing(changed.begin(), changed.end());
      llvm::append_range(changed, unstagedThatMislead());
      for (const Includer &includer :
           likelyIncluders(changed, selection, snapshot.buffers, planner))
        differing.insert(includer.entry.file);
      llvm::erase_if(units, [&](const Unit &unit) { return !differing.contains(unit.entry.file); });
    }
  }

  /// Only its command tells whether a .cpp file is CUDA, so one that has none is not guessed at.
  /// Empty if the file seems to be host code.
  std::string whyUnchecked(const std::string &source) {
    const std::string text = snapshot.read(source).value_or("");
    if (!mayHaveDeviceCode(text))
      return "";
    if (!inputs.hasBuildFor(source))
      return "no compile database was found; run 'cuspill init'";
    const DatabaseEntry *entry = listedEntryFor(source);
    if (entry == nullptr)
      return inputs.mayBeCuda(source)
                 ? databaseName() + " has no command for it; configure or build again"
                 : "";
    const DatabaseEntry step = compileStepOf(*entry);
    const CompilerCall call = findCompiler(step.arguments);
    // A framework's macros are host code too, so they count only if a wrapper may hide nvcc.
    const bool suspect = StringRef(text).contains("__device__") ||
                         StringRef(text).contains("__global__") ||
                         (llvm::is_contained({DriverKind::Unknown, DriverKind::Mpi}, call.driver) &&
                          StringRef(text).contains("_LAMBDA"));
    if (!suspect || call.words.empty())
      return "";
    return formatted("its command with '{0}' seems to compile it for the host alone; if so, "
                     "exclude it in {1}",
                     fileNameOf(call.words.front()), configFileName);
  }

  const DatabaseEntry *listedEntryFor(const std::string &source) {
    if (!listedEntries)
      listedEntries =
          valueOrLog(readAllEntries(inputs.databasePath), "cannot list the host's sources")
              .value_or(std::vector<DatabaseEntry>());
    const auto entry = std::ranges::find(*listedEntries, source, &DatabaseEntry::file);
    return entry == listedEntries->end() ? nullptr : &*entry;
  }

  void addOrphan(const std::string &header) {
    if (fromChangedFiles()) {
      if (isCudaSource(header) && !skipIfExcluded(header))
        addAll(standInFor(header));
      else if (header.ends_with(".cuh") && !skipIfExcluded(header))
        remarks.addNotice(formatted("{0} is not checked, because no CUDA source includes it",
                                    inputs.relative(header)));
      else if (const std::string reason = isSource(header) ? whyUnchecked(header) : "";
               !reason.empty() && !skipIfExcluded(header))
        remarks.addNotice(formatted("{0} may have device code, but is not checked, because {1}",
                                    inputs.relative(header), reason));
    } else if (!isSource(header) && !isHeader(header) && !isFolder(header)) {
      complain(
          header,
          "it is neither a CUDA source, a header nor a compiled file; name a build folder with -p");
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

  const Selection &selection;
  const Snapshot &snapshot;
  const Inputs &inputs;
  FindExposures findExposures;
  Planner planner;
  Remarks &remarks = planner.remarks;
  ConfigTree &configs = planner.configs;
  std::vector<Unit> units;
  std::map<std::string, std::vector<size_t>> bySource;
  std::vector<Header> headers;
  std::set<std::string> excluded;
  std::set<Omission> omissions;
  std::set<std::string> missing;
  std::map<std::string, std::set<std::string>> byOtherCompiler;
  /// With those for the host alone. It is filled on first use.
  std::optional<std::vector<DatabaseEntry>> listedEntries;
};

} // namespace

SelectedUnits selectUnits(const ProjectContext &context, const Selection &selection,
                          const Snapshot &snapshot, const Inputs &inputs,
                          FindExposures findExposures) {
  return Selector(context, selection, snapshot, inputs, findExposures).select();
}

std::vector<Unit> otherRelocatableUnits(const ProjectContext &context, const Selection &selection,
                                        const Snapshot &snapshot, const Inputs &inputs,
                                        llvm::ArrayRef<Unit> selected) {
  // The user did not ask about these files, so what is wrong with them is only logged.
  Planner planner(context, selection, inputs, snapshot);
  std::multimap<StringRef, const Unit *> bySource;
  for (const Unit &unit : selected)
    bySource.emplace(unit.source, &unit);
  std::vector<Unit> units;
  for (const DatabaseEntry &entry : inputs.database()) {
    const auto config = planner.configs.configFor(entry.file);
    const std::string leftOut = entry.file + " is left out of device links";
    const auto command =
        config ? valueOrLog(planner.sharedCommandFor(entry, config), leftOut) : std::nullopt;
    if (!command || !(*command)->options.relocatable || !snapshot.has(entry.file))
      continue;
    auto unit = valueOrLog(planner.plan(entry, config), leftOut);
    if (unit &&
        llvm::none_of(llvm::make_range(bySource.equal_range(unit->source)), [&](const auto &other) {
          return other.second->entry.arguments == entry.arguments ||
                 sameCompile(*other.second, *unit);
        }))
      units.push_back(std::move(*unit));
  }
  return units;
}

} // namespace cuspill
