#include "baseline/BaselineFile.h"
#include "bench/Speed.h"
#include "bench/Timing.h"
#include "project/RecordedBuild.h"

#include <filesystem>

namespace cuspill::bench {

namespace {

constexpr unsigned filesPerFolder = 100;

std::string sourceName(unsigned number) {
  return formatted("src/lib{0}/k{1}.cu", number / filesPerFolder, number);
}

/// A repository in which each source has one kernel, and each folder is a library with its own
/// flags.
class LargeProject {
public:
  LargeProject(Stopwatch &watch, std::string folder, unsigned files)
      : watch(watch), root(std::move(folder)), files(files) {
    write("include/common.h", "#define SCALE 2\n");
    write(".gitignore", "build\n");
    std::vector<DatabaseEntry> entries;
    for (unsigned number = 0; number < files; ++number) {
      const std::string file = joinPath(root, sourceName(number));
      if (number % filesPerFolder == 0)
        write(joinPath(parentOf(file), "library.h"), "#include <common.h>\n");
      write(file,
            formatted("#include \"library.h\"\n__global__ void k{0}(float *p) {{ *p *= SCALE; }\n",
                      number));
      entries.push_back({joinPath(root, "build"),
                         file,
                         {"nvcc", formatted("-Dlib{0}_EXPORTS", number / filesPerFolder),
                          "-I" + root + "/include", "-I" + parentOf(file), "-O3", "-std=c++17",
                          "-arch=sm_90", "-c", file, "-o", formatted("k{0}.o", number)}});
    }
    write("build/compile_commands.json", printDatabase(entries));
    git({"init", "-q"});
    git({"add", "-A"});
    git({"-c", "user.name=cuspill", "-c", "user.email=cuspill@example.invalid", "-c", "gc.auto=0",
         "commit", "-qm", "all"});
    writeBaseline();
    write(sourceName(0),
          "#include \"library.h\"\n__global__ void k0(float *p) { *p *= SCALE + 1; }\n");
    git({"add", "-A"});
  }

  /// The median of three runs, each with an empty cache.
  double time(Strings arguments) {
    arguments.insert(arguments.begin(), watch.context.settings.installation.executable);
    arguments.insert(arguments.begin() + 2, "");
    std::array<double, 3> times{};
    for (double &seconds : times) {
      arguments[2] = formatted("--cache-dir={0}.cache{1}", root, ++runs);
      seconds = watch.run(Process{arguments, root});
    }
    llvm::sort(times);
    return times[1];
  }

  /// The time to record each compile of a build, as `cuspill launch` does.
  double timeRecording() {
    const auto start = std::chrono::steady_clock::now();
    for (unsigned number = 0; number < files; ++number) {
      const std::string file = joinPath(root, sourceName(number));
      watch.expect(addToRecordedDatabase({root, file, {"nvcc", "-c", file}}, root + ".recorded"));
    }
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

private:
  void write(StringRef file, StringRef text) {
    std::filesystem::create_directories(parentOf(joinPath(root, file)));
    watch.expect(writeAtomically(joinPath(root, file), text));
  }

  void git(Strings arguments) {
    arguments.insert(arguments.begin(), "git");
    watch.run(Process{arguments, root});
  }

  /// One real record, repeated for every source.
  void writeBaseline() {
    const std::string path = joinPath(root, "build/kernels.yaml");
    watch.run(Process{{watch.context.settings.installation.executable, "baseline", "--no-cache",
                       sourceName(0), "-o", path},
                      root});
    auto baseline = readBaseline(path);
    watch.expect(baseline.takeError());
    for (unsigned number = 1; baseline && !baseline->empty() && number < files; ++number) {
      UnitRecord unit = baseline->front();
      KernelRecord &kernel = unit.kernels.front();
      kernel.file = unit.source = sourceName(number);
      kernel.id = {formatted("k{0}", number), formatted("k{0}(float*)", number)};
      baseline->push_back(std::move(unit));
    }
    if (baseline)
      write(path, printBaseline(*baseline));
  }

  Stopwatch &watch;
  const std::string root;
  const unsigned files;
  unsigned runs = 0;
};

} // namespace

Expected<std::string> largeProjectTable(const Context &context) {
  auto scratch = ScratchFolder::create();
  if (!scratch)
    return scratch.takeError();
  Stopwatch watch(context.settings, scratch->file("cache"));
  const std::string file = sourceName(0);
  const double alone = LargeProject(watch, scratch->file("one"), 1).time({"check", file});
  for (const unsigned files : {5'000U, 50'000U}) {
    LargeProject project(watch, scratch->file(std::to_string(files)), files);
    const auto addRow = [&](StringRef work, const Strings &arguments) {
      watch.addRow(formatted("{0}, of {1:N} sources", work, files),
                   "a cold check of that file alone", project.time(arguments), alone);
    };
    addRow("selecting the whole tree, and checking one",
           {"check", ".", formatted("--shard=1/{0}", files)});
    addRow("the hook with one staged", {"hook"});
    addRow("`--baseline` for one", {"check", file, "--baseline=build/kernels.yaml"});
    addRow("`--against HEAD` for one", {"check", file, "--against=HEAD"});
    watch.addRow(formatted("`launch` recording one, of {0:N} sources", files),
                 "a cold check of that file alone", 1000 * project.timeRecording() / files,
                 1000 * alone, "ms");
  }
  return watch.table();
}

} // namespace cuspill::bench
