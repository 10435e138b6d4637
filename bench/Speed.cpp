#include "bench/Speed.h"

#include "bench/Projects.h"
#include "bench/Timing.h"
#include "commands/Check.h"
#include "project/NvccOptions.h"
#include "worker/ClangArguments.h"

#include <filesystem>

namespace cuspill::bench {
namespace {

/// The entry's own command with another output. For a cubin, only that one target is compiled.
Process compileOf(const DatabaseEntry &entry, const std::string &output,
                  std::optional<Arch> cubin = {}) {
  Process process{.folder = entry.folder};
  for (size_t at = 0; at < entry.arguments.size(); ++at) {
    const auto [option, value] = matchNvccOption(entry.arguments[at]);
    const StringRef name = option ? option->shortName : "";
    if (!llvm::is_contained({"-o", "-MF", "-MT", "-c", "-MD", "-MMD"}, name) &&
        !(cubin && llvm::is_contained({"-arch", "-code", "-gencode"}, name)))
      process.arguments.push_back(entry.arguments[at]);
    else if (option->arity != Arity::None && !value)
      ++at;
  }
  llvm::append_values(process.arguments, cubin ? "-cubin" : "-c", "-o", output);
  if (cubin)
    process.arguments.push_back("-arch=" + cubin->name());
  return process;
}

class Race {
public:
  Race(const Settings &settings, CheckRequest given, const ScratchFolder &scratch)
      : request(std::move(given)), scratch(scratch), watch(settings, scratch.file("cache")),
        root(scratch.file("project")) {
    request.selection.database.path = scratch.file(databaseName);
  }

  /// Copies the project into a new repository, so that the edits do not touch the user's files.
  void copy(const Inputs &inputs) {
    watch.run(Process{{"cp", "-a", inputs.root, root}});
    std::error_code error;
    std::filesystem::remove_all(joinPath(root, ".git"), error);
    watch.expect(llvm::errorCodeToError(error));
    for (const Strings &step : {Strings{"init"},
                                {"add", "-A"},
                                {"-c", "user.name=bench", "-c", "user.email=bench@example.invalid",
                                 "commit", "-m", "copy"}}) {
      Process git{{"git"}, root};
      llvm::append_range(git.arguments, step);
      watch.run(git);
    }
    for (DatabaseEntry entry : inputs.database()) {
      entry.folder = rebased(entry.folder, inputs.root, root);
      entry.file = rebased(entry.file, inputs.root, root);
      for (std::string &word : entry.arguments)
        word = replaceAll(word, inputs.root + "/", root + "/");
      entries.push_back(std::move(entry));
    }
    watch.expect(writeAtomically(request.selection.database.path, printDatabase(entries)));
  }

  void whole(bool coldOnly) {
    std::vector<Process> builds;
    for (const DatabaseEntry &entry : entries)
      builds.push_back(compileOf(entry, scratch.file(formatted("{0}.o", builds.size()))));
    const double build = watch.run(builds);
    const std::string baseline = formatted("`nvcc -c`, {0}", counted(entries.size(), "file"));
    watch.addRow("cold check", baseline, check(scratch.file("whole")), build);
    watch.addRow("cold `--measure-only`", baseline,
                 check(scratch.file("other"), {"--measure-only"}), build);
    if (coldOnly)
      return;
    watch.addRow("nothing changed", baseline, check(scratch.file("whole")), build);
    for (Process &process : builds)
      process.arguments.insert(
          process.arguments.begin(),
          {settings.installation.executable, "launch", "--cache-dir=" + scratch.file("recorded")});
    watch.addRow("the build under `launch`", baseline, watch.run(builds), build);
    watch.addRow("`--measure-only` after it", baseline,
                 check(scratch.file("recorded"), {"--measure-only"}), build);
  }

  void edits(const std::string &name) {
    const auto entry = llvm::find_if(
        entries, [&](const DatabaseEntry &each) { return each.file.ends_with("/" + name); });
    const auto [place, kernels] =
        entry == entries.end() ? std::pair(Location{}, size_t{0}) : placeForEdit(*entry);
    if (!place.known()) {
      watch.expect(
          failure("{0} is no source of the build with a kernel of the project's own", name));
      return;
    }
    const std::string file = joinPath(root, place.file);
    const std::string text = readIfPresent(file).value_or("");
    const std::string label = formatted("{0} ({1})", name, counted(kernels, "kernel"));

    constexpr unsigned keystrokes = 5;
    std::vector<Stopwatch::EditTimes> times;
    for (unsigned edit = 0; edit <= keystrokes; ++edit)
      times.push_back(watch.estimate(request, file, withEdit(text, place, edit), entry->file));
    const double cubin =
        watch.run(compileOf(*entry, scratch.file("k.cubin"), jobOf(*entry).target.arch));
    for (const auto &[result, time] : {std::pair("immediate", &Stopwatch::EditTimes::immediate),
                                       {"assembled", &Stopwatch::EditTimes::assembled},
                                       {"settled", &Stopwatch::EditTimes::settled}}) {
      std::ranges::sort(llvm::drop_begin(times), {}, time); // the first one opens the file
      watch.addRow(formatted("editor, {0}, {1}", result, label), "`nvcc -cubin`",
                   times[1 + keystrokes / 2].*time, cubin);
    }

    check(settings.cacheFolder, {"--against=HEAD", entry->file});
    watch.expect(writeAtomically(file, withEdit(text, place, keystrokes + 1)));
    watch.addRow("`--against HEAD`, " + label, "`nvcc -c`",
                 check(settings.cacheFolder, {"--against=HEAD", entry->file}),
                 watch.run(compileOf(*entry, scratch.file("k.o"))));
    watch.expect(writeAtomically(file, text));
    memory(*entry, label);
  }

  Expected<std::string> table() const { return watch.table(); }

private:
  double check(const std::string &cache, Strings arguments = {}) {
    llvm::append_values(arguments, "-p", request.selection.database.path);
    return watch.check(root, cache, arguments);
  }

  /// The body of the definition with the fewest instantiations, and how many kernels the source
  /// has.
  std::pair<Location, size_t> placeForEdit(const DatabaseEntry &entry) const {
    CheckRequest one = request;
    one.selection.paths = {entry.file};
    one.depth = {.estimating = Estimating::Model,
                 .measuring = Measuring::None,
                 .detail = EstimateDetail::Profile};
    const Report report = cuspill::check(watch.context, one);
    std::map<Location, unsigned> bodies;
    for (const Kernel &kernel : report.kernels)
      if (const Location &body = kernel.targets.front().estimate->profile.rewrites.body;
          body.known())
        ++bodies[body];
    const auto fewest =
        std::ranges::min_element(bodies, {}, [](const auto &body) { return body.second; });
    return {fewest == bodies.end() ? Location{} : fewest->first, report.kernels.size()};
  }

  Job jobOf(const DatabaseEntry &entry) const {
    Selection one = request.selection;
    one.paths = {entry.file};
    return select(watch.context, one).units.front().jobs.front();
  }

  void memory(const DatabaseEntry &entry, const std::string &label) {
    Strings clang = clangCommandFor(jobOf(entry), settings.installation);
    clang.front() = CUSPILL_CLANG;
    llvm::append_values(clang, "-O3", "-w", "-S", "-o", scratch.file("k.ptx"), entry.file);
    watch.addRow("memory of an estimate, " + label, "`clang++ -S`",
                 peakMegabytes({settings.installation.executable, "check", "--estimate-only",
                                "--estimate-method=model", "--no-cache", "-p",
                                request.selection.database.path, entry.file}),
                 peakMegabytes(clang), "MB");
  }

  CheckRequest request;
  const ScratchFolder &scratch;
  Stopwatch watch;
  const Settings &settings = watch.context.settings;
  std::string root;
  std::vector<DatabaseEntry> entries;
};

} // namespace

Expected<std::string> speedTable(const std::string &path, const Strings &sources,
                                 const Context &context, const CheckRequest &request,
                                 bool coldOnly) {
  const Inputs inputs = readInputs(context, selectionFor(path, request.selection));
  if (inputs.database().empty())
    return failure("{0} is no compile database with a CUDA compile. {1}", path,
                   inputs.databaseFailure);
  auto scratch = ScratchFolder::create();
  if (!scratch)
    return scratch.takeError();
  Race race(context.settings, request, *scratch);
  race.copy(inputs);
  for (const std::string &source : sources) // first, since a wrong name is then found at once
    race.edits(source);
  race.whole(coldOnly);
  return race.table();
}

} // namespace cuspill::bench
