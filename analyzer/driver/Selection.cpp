#include "driver/Selection.h"

#include "measure/Compile.h"
#include "support/Files.h"
#include "support/Parallel.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace cuspill {
namespace {

bool isHeader(StringRef path) {
  return llvm::is_contained({".cuh", ".h", ".hpp", ".hh", ".hxx", ".inl", ".inc", ".ipp", ".tcc"},
                            llvm::sys::path::extension(path).lower());
}

bool isSource(StringRef path) {
  return llvm::is_contained({".cu", ".cpp", ".cc", ".cxx"},
                            llvm::sys::path::extension(path).lower());
}

/// Sorted. Hidden folders, build folders and conda environments hold nothing of the author's.
Strings filesUnder(const std::string &folder, bool (*wanted)(StringRef)) {
  Strings files;
  std::error_code error;
  for (llvm::sys::fs::recursive_directory_iterator entry(folder, error, /*follow_symlinks=*/false),
       end;
       entry != end; entry.increment(error)) {
    const std::string &path = entry->path();
    if (!isFolder(path)) {
      if (wanted(path))
        files.push_back(path);
    } else if (fileNameOf(path).starts_with(".") ||
               llvm::any_of(std::array{"CMakeCache.txt", "meson-info", "conda-meta", "pyvenv.cfg"},
                            [&](StringRef mark) { return exists(joinPath(path, mark)); })) {
      entry.no_push();
    }
  }
  llvm::sort(files);
  return files;
}

Strings cudaFilesUnder(const std::string &folder) {
  return filesUnder(folder, [](StringRef path) { return path.ends_with(".cu"); });
}

DatabaseEntry undescribed(const std::string &file) {
  return {.folder = currentFolder(), .file = file};
}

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
  Selector(const Inputs &inputs, const RunOptions &options, Project &project, Planner &planner)
      : inputs(inputs), options(options), project(project), planner(planner) {}

  std::vector<Unit> select() {
    if (!inputs.databaseFailure.empty()) {
      complain(inputs.databasePath, inputs.databaseFailure);
      return {};
    }
    if (inputs.paths.empty() && inputs.database.empty())
      complain(inputs.databasePath, "it has no CUDA compile; is CUDA enabled in this build?");
    if (inputs.paths.empty())
      llvm::for_each(inputs.database, [&](const DatabaseEntry &entry) { add(entry); });
    for (const std::string &path : inputs.paths) {
      if (!exists(path))
        complain(path, "there is no such file or folder");
      else if (isFolder(path))
        addFolder(path);
      else
        addFile(path);
    }
    addIncluders();
    if (!excluded.empty())
      project.addNotice(
          formatted("{0} excludes {1}", configFileName, counted(excluded.size(), "file")));
    std::ranges::stable_sort(units, {}, &Unit::source);
    return std::move(units);
  }

private:
  void complain(StringRef path, std::string message) {
    project.addProblem(path, Problem::Step::Input, std::move(message));
  }

  bool skipIfExcluded(const std::string &file) {
    return project.excludes(file, file) && (excluded.insert(file), true);
  }

  std::optional<Unit> plan(const DatabaseEntry &entry) {
    const Config *config = project.configFor(entry.file);
    if (config == nullptr || skipIfExcluded(entry.file))
      return std::nullopt;
    if (!exists(entry.file)) {
      complain(entry.file, "the compile database lists it, but it does not exist; if it is "
                           "generated, build first, and else configure again");
      return std::nullopt;
    }
    auto unit = planner.plan(entry, *config);
    if (unit)
      return std::move(*unit);
    complain(entry.file, llvm::toString(unit.takeError()));
    return std::nullopt;
  }

  /// A static and a shared library often compile one file alike.
  void add(Unit unit) {
    std::vector<size_t> &positions = bySource[unit.source];
    if (llvm::any_of(positions, [&](size_t at) { return sameCompile(units[at], unit); }))
      return;
    positions.push_back(units.size());
    units.push_back(std::move(unit));
  }

  void add(const DatabaseEntry &entry) {
    if (auto unit = plan(entry))
      add(std::move(*unit));
  }

  bool addFromDatabase(const std::string &path) {
    const std::string resolved = resolvePath(path);
    bool found = false;
    for (const DatabaseEntry &entry : inputs.database)
      if (isWithin(entry.file, path) || resolvePath(entry.file) == resolved) {
        add(entry);
        found = true;
      }
    return found;
  }

  void addFile(const std::string &path) {
    if (addFromDatabase(path) || skipIfExcluded(path))
      return;
    if (isHeader(path) || (inputs.databaseNamed && isSource(path))) {
      headers.push_back(path); // a .cu file may be included, too
    } else if (isSource(path)) {
      if (!inputs.databasePath.empty())
        project.addNotice(formatted("{0} is not in {1}, so it is checked without the build's flags",
                                    project.relative(path), project.relative(inputs.databasePath)));
      add(undescribed(path));
    } else {
      complain(path, "it is neither a CUDA source nor a header; name a build folder with -p");
    }
  }

  void addFolder(const std::string &folder) {
    const Strings sources = cudaFilesUnder(folder);
    if (addFromDatabase(folder)) {
      const auto unbuilt = llvm::count_if(sources, [&](const std::string &file) {
        return !llvm::is_contained(llvm::map_range(inputs.database, [](auto &e) { return e.file; }),
                                   file) &&
               !project.excludes(file, file);
      });
      if (unbuilt > 0)
        project.addNotice(formatted("not checked, because {0} does not build them: {1}",
                                    project.relative(inputs.databasePath),
                                    counted(unbuilt, ".cu file")));
    } else if (!sources.empty()) {
      llvm::for_each(sources, [&](const std::string &file) { addFile(file); });
    } else if (!filesUnder(folder, isHeader).empty()) {
      headers.push_back(folder);
    } else {
      complain(folder, "it has no .cu file and no header");
    }
  }

  std::vector<Unit> possibleIncluders() {
    std::vector<DatabaseEntry> entries = inputs.database;
    if (inputs.databasePath.empty())
      for (const std::string &file : cudaFilesUnder(project.root()))
        entries.push_back(undescribed(file));
    std::vector<Unit> candidates;
    for (const DatabaseEntry &entry : entries)
      if (auto unit = plan(entry))
        candidates.push_back(std::move(*unit));
    return candidates;
  }

  /// An include may depend on the architecture, so each target is asked.
  std::set<std::string> includesOf(const Unit &unit, std::string &failure) const {
    std::set<std::string> files;
    for (const Job &job : unit.jobs) {
      if (auto included = includedFiles(job))
        files.insert(included->begin(), included->end());
      else
        failure = llvm::toString(included.takeError());
    }
    return files;
  }

  void addIncluders() {
    if (headers.empty())
      return;
    std::vector<Unit> candidates = possibleIncluders();
    Strings failures(candidates.size());
    forEachInParallel(candidates.size(), options.jobs, [&](size_t at) {
      const std::set<std::string> included = includesOf(candidates[at], failures[at]);
      for (const std::string &header : headers)
        if (llvm::any_of(included, [resolved = resolvePath(header)](StringRef file) {
              return isWithin(file, resolved);
            }))
          candidates[at].headers.push_back(project.relative(header));
    });
    std::set<std::string> reached;
    for (auto [unit, failure] : llvm::zip(candidates, failures)) {
      reached.insert(unit.headers.begin(), unit.headers.end());
      if (!unit.headers.empty())
        add(std::move(unit));
      else if (!failure.empty() && mayInclude(unit))
        complain(unit.source, "cannot tell which headers it includes: " + failure);
    }
    for (const std::string &header : headers)
      if (!reached.contains(project.relative(header)))
        addOrphan(header);
  }

  /// Without a build, many a stray file fails to compile; only one that names a header matters.
  bool mayInclude(const Unit &unit) const {
    const std::string text = llvm::expectedToOptional(readBytes(unit.command().file)).value_or("");
    return !inputs.databasePath.empty() || llvm::any_of(headers, [&](StringRef header) {
      return StringRef(text).contains(fileNameOf(header));
    });
  }

  void addOrphan(const std::string &header) {
    if (inputs.databaseNamed) {
      complain(header,
               formatted("{0} neither compiles it nor has a file that includes it; configure "
                         "the build again, or check it without -p",
                         inputs.databasePath));
    } else if (isFolder(header)) {
      complain(header, "it has no .cu file, and none includes its headers; name the build with -p");
    } else if (auto unit = plan(undescribed(header))) {
      project.addNotice(
          formatted("no .cu file includes {0}, so it is compiled alone", unit->source));
      unit->headers = {unit->source};
      add(std::move(*unit));
    }
  }

  const Inputs &inputs;
  const RunOptions &options;
  Project &project;
  Planner &planner;
  std::vector<Unit> units;
  std::map<std::string, std::vector<size_t>> bySource;
  /// Files and folders that are checked through the sources that include them.
  Strings headers;
  std::set<std::string> excluded;
};

} // namespace

bool Inputs::covers(StringRef path) const {
  return paths.empty() ||
         llvm::any_of(paths, [&](StringRef named) { return isWithin(path, named); });
}

Inputs readInputs(const RunOptions &options) {
  Inputs inputs{.databasePath = options.database, .databaseNamed = !options.database.empty()};
  for (const std::string &path : options.paths)
    inputs.paths.push_back(resolveFolderOf(path));
  if (inputs.paths.empty() && !inputs.databaseNamed)
    inputs.paths.push_back(currentFolder());
  inputs.root = Project::rootFor(inputs.paths);
  if (!inputs.databaseNamed && !options.flags) {
    const std::string &first = inputs.paths.front();
    inputs.databasePath =
        findDatabase(isFolder(first) ? first : parentOf(first), inputs.root).value_or("");
  }
  if (inputs.databasePath.empty())
    return inputs;
  if (auto entries = readDatabase(inputs.databasePath))
    inputs.database = std::move(*entries);
  else
    inputs.databaseFailure = llvm::toString(entries.takeError());

  // Sources that the build generates say nothing of where the project is.
  Strings files = inputs.paths;
  for (const DatabaseEntry &entry : inputs.database)
    if (inputs.paths.empty() && !isWithin(entry.file, resolvePath(inputs.databasePath)))
      files.push_back(entry.file);
  if (!files.empty())
    inputs.root = Project::rootFor(files);
  return inputs;
}

std::vector<Unit> selectUnits(const Inputs &inputs, const RunOptions &options, Project &project,
                              Planner &planner) {
  if (!inputs.databaseNamed && !inputs.databasePath.empty())
    project.addNotice("the compile commands come from " + project.relative(inputs.databasePath));
  return Selector(inputs, options, project, planner).select();
}

std::vector<Unit> otherRelocatableUnits(const Inputs &inputs, llvm::ArrayRef<Unit> selected,
                                        const RunOptions &options) {
  Project project(inputs.root); // what is wrong with these files is not this run's to report
  Planner planner(options, project);
  std::vector<Unit> units;
  for (const DatabaseEntry &entry : inputs.database) {
    const Config *config = project.configFor(entry.file);
    auto unit = config ? llvm::expectedToOptional(planner.plan(entry, *config)) : std::nullopt;
    if (unit && unit->command().options.relocatable &&
        llvm::none_of(selected, [&](const Unit &other) { return sameCompile(other, *unit); }))
      units.push_back(std::move(*unit));
  }
  return units;
}

} // namespace cuspill
